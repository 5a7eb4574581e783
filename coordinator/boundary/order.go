package boundary

import (
	"cmp"
	"maps"
	"slices"

	"github.com/phasescan/phasescan/core/contour"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/results/lines"
)

// curves orders the findings of all tracks, slice by slice of the other axes.
func (p *plan) curves(tracks []*track) []lines.Curve {
	bySlice := map[int64][]finding{}
	for _, k := range tracks {
		slice := k.start
		for _, axis := range p.layout.Plane {
			slice -= p.sweep.Coordinate(slice, axis) * p.sweep.Axes[axis].Stride
		}
		bySlice[slice] = append(bySlice[slice], p.findings(k)...)
	}
	var curves []lines.Curve
	for _, slice := range slices.Sorted(maps.Keys(bySlice)) {
		found := bySlice[slice]
		if len(p.layout.Plane) == 1 {
			slices.SortStableFunc(found, func(a, b finding) int { return cmp.Compare(a.at, b.at) })
			for _, f := range found {
				curves = append(curves, lines.Curve{Line: f.line, Vertices: []lines.Vertex{p.vertex(&f, false)}})
			}
			continue
		}
		for _, family := range append([]*watcher{p.phase}, p.free...) {
			curves = p.link(curves, slices.DeleteFunc(slices.Clone(found), func(f finding) bool { return f.family != family }))
		}
	}
	return curves
}

func (p *plan) vertex(f *finding, swap bool) lines.Vertex {
	v := lines.Vertex{From: f.phases[0], To: f.phases[1], Point: p.sweep.Point(f.start, nil), Error: f.error, Along: f.axis}
	v.Point[f.Param] = kernel.Num(f.at)
	if swap {
		v.From, v.To = v.To, v.From
	}
	return v
}

// link appends the curves through the findings of one family in one plane.
func (p *plan) link(curves []lines.Curve, found []finding) []lines.Curve {
	if len(found) == 0 {
		return curves
	}
	x, y := p.directions[0], p.directions[1]
	// Curves are linked in units of the grid's cells.
	crossings := make([]contour.Crossing, len(found))
	for i, f := range found {
		across := y
		if f.direction == y {
			across = x
		}
		row := across.rank(across.At(p.sweep.Coordinate(f.start, across.axis)).Number)
		c := contour.Crossing{I: int(f.interval), J: int(row), At: contour.Point{X: x.rank(f.at), Y: row}, Low: f.low, High: f.high}
		if f.direction == y {
			c.I, c.J, c.Vertical, c.At = c.J, c.I, true, contour.Point{X: row, Y: y.rank(f.at)}
		}
		crossings[i] = c
	}
	linked := contour.Link(crossings, int(x.Len()), int(y.Len()))
	if found[0].family.noisy {
		linked = mend(linked, crossings, func(k int) float64 { return found[k].error / found[k].spacing(found[k].at) })
	}
	for _, c := range linked {
		order := c.Crossings
		if c.Closed {
			order = append(order, order[0])
		}
		for n, k := range order {
			f := &found[k]
			if n == 0 || f.line != found[order[n-1]].line {
				curves = append(curves, lines.Curve{Line: f.line})
			} else if crossings[k].At == crossings[order[n-1]].At {
				continue // A line through a point of the grid is found along both axes.
			}
			curve := &curves[len(curves)-1]
			curve.Vertices = append(curve.Vertices, p.vertex(f, f.low > f.high))
		}
	}
	return curves
}

// rank extends the ranks of the grid's values to the numbers between them.
func (d *direction) rank(x float64) float64 {
	i := d.Interval(x)
	return float64(i) + (x-d.Number(i))/(d.Number(i+1)-d.Number(i))
}

// mend joins the pieces that noise breaks a curve into, where their ends are within each other's errors.
func mend(curves []contour.Curve, crossings []contour.Crossing, slack func(crossing int) float64) []contour.Curve {
	for a := 0; a < len(curves); a++ {
		c := &curves[a]
		tail := c.Crossings[len(c.Crossings)-1]
		best, nearest := -1, 0.0
		for b, o := range curves {
			head := o.Crossings[0]
			d := crossings[tail].At.Distance(crossings[head].At)
			if b != a && !c.Closed && !o.Closed && o.Left == c.Left && o.Right == c.Right && d <= 1.5+slack(tail)+slack(head) && (best < 0 || d < nearest) {
				best, nearest = b, d
			}
		}
		if best >= 0 {
			c.Crossings = append(c.Crossings, curves[best].Crossings...)
			if curves = slices.Delete(curves, best, best+1); best < a {
				a--
			}
			a--
		}
	}
	return curves
}
