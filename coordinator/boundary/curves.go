package boundary

import (
	"cmp"
	"slices"

	"github.com/phasescan/phasescan/core/contour"
	"github.com/phasescan/phasescan/results/lines"
)

// curve is a sequence of crossings of the grid's rows, with the lesser side on its left.
type curve struct {
	crossings []*crossing
	closed    bool
}

// write adds the curves of a plane to the file.
func (p *plan) write(out *lines.Writer, pl *plane) {
	if len(p.directions) == 1 {
		slices.SortStableFunc(pl.crossings, func(a, b *crossing) int { return cmp.Compare(a.at, b.at) })
		for _, x := range pl.crossings {
			out.Start(x.line)
			out.Add(p.vertex(pl, x, false))
		}
		return
	}
	for _, family := range p.families() {
		for _, c := range p.link(pl, family) {
			vertices := c.vertices()
			for len(vertices) > 0 {
				end := slices.IndexFunc(vertices, func(x *crossing) bool { return x.line != vertices[0].line })
				if end < 0 {
					end = len(vertices)
				}
				p.writePiece(out, pl, vertices[:end])
				vertices = vertices[end:]
			}
		}
	}
}

// writePiece adds one curve whose vertices have the same line.
func (p *plan) writePiece(out *lines.Writer, pl *plane, vertices []*crossing) {
	// Between two stated positions, an interpolated one would add nothing.
	first, last := len(vertices), -1
	for n, x := range vertices {
		if !x.interpolated {
			first, last = min(first, n), n
		}
	}
	out.Start(vertices[0].line)
	for n, x := range vertices {
		// A line through a point of the grid is found along both axes.
		if repeated := n > 0 && x.place() == vertices[n-1].place(); !repeated && (!x.interpolated || n < first || n > last) {
			out.Add(p.vertex(pl, x, x.low > x.high))
		}
	}
}

func (p *plan) vertex(pl *plane, x *crossing, swap bool) lines.Vertex {
	v := lines.Vertex{From: x.phases[0], To: x.phases[1], Point: p.point(pl, x.along, x.at, x.across), Error: x.error, Along: p.directions[x.along].axis}
	if swap {
		v.From, v.To = v.To, v.From
	}
	return v
}

// vertices returns the crossings, with the points inside cells that following the curve has added. A closed curve ends where it starts.
func (c *curve) vertices() []*crossing {
	var all []*crossing
	order := c.crossings
	if c.closed {
		order = append(slices.Clip(order), order[0])
	} else {
		all = reversed(order[0].paths[behind].deadEnd())
	}
	for n, x := range order {
		if n > 0 {
			all = append(all, between(order[n-1], x)...)
		}
		all = append(all, x)
	}
	if !c.closed {
		all = append(all, order[len(order)-1].paths[ahead].deadEnd()...)
	}
	return all
}

// between returns the points that are known on the way from one crossing to the next.
func between(from, to *crossing) []*crossing {
	switch out, back := from.paths[ahead], to.paths[behind]; {
	case out.reaches(to):
		return out.points
	case back.reaches(from):
		return reversed(back.points)
	default:
		return slices.Concat(out.deadEnd(), reversed(back.deadEnd()))
	}
}

func reversed(points []*crossing) []*crossing {
	points = slices.Clone(points)
	slices.Reverse(points)
	return points
}

// inCells returns the place of a crossing in units of the grid's cells.
func (p *plan) inCells(x *crossing) contour.Point {
	place := x.place()
	return contour.Point{X: p.directions[0].inCells(place[0]), Y: p.directions[1].inCells(place[1])}
}

// link joins the crossings of one family into curves.
func (p *plan) link(pl *plane, family *classifier) []curve {
	found := slices.DeleteFunc(slices.Clone(pl.crossings), func(x *crossing) bool { return x.family != family })
	crossings := make([]contour.Crossing, len(found))
	for i, x := range found {
		at := float64(x.cell) + p.directions[x.along].local(x.at, x.cell)
		crossings[i] = contour.Crossing{I: x.cell, J: x.node, At: contour.Point{X: at, Y: float64(x.node)}, Low: x.low, High: x.high}
		if c := &crossings[i]; x.along == 1 {
			c.I, c.J, c.Vertical, c.At.X, c.At.Y = c.J, c.I, true, c.At.Y, c.At.X
		}
	}
	// tip is as far as a curve is known to go from a crossing.
	tip := func(i, way int) contour.Point {
		if points := found[i].paths[way].deadEnd(); len(points) > 0 {
			return p.inCells(points[len(points)-1])
		}
		return crossings[i].At
	}
	linked := contour.Link(crossings, p.directions[0].cells+1, p.directions[1].cells+1, func(from, to int) float64 {
		if connected(found[from], found[to]) {
			return contour.Connected
		}
		return tip(from, ahead).Distance(tip(to, behind))
	})
	if family.noisy {
		linked = mend(linked, crossings, func(i int) float64 {
			// A piece may stop a cell short of the next, unless it has left the plane.
			const halfDiagonal = 0.75
			if x := found[i]; x.node > 0 && x.node < p.directions[1-x.along].cells {
				return halfDiagonal + p.errorInCells(x)
			}
			return 0
		})
	}
	curves := make([]curve, len(linked))
	for n, c := range linked {
		curves[n].closed = c.Closed
		for _, i := range c.Crossings {
			curves[n].crossings = append(curves[n].crossings, found[i])
		}
	}
	return curves
}

func (p *plan) errorInCells(x *crossing) float64 {
	d := p.directions[x.along]
	return x.error / (d.node(x.cell+1) - d.node(x.cell))
}

// mend joins the pieces that noise breaks a curve into, where their ends are within each other's reach.
func mend(curves []contour.Curve, crossings []contour.Crossing, reach func(crossing int) float64) []contour.Curve {
	// More pieces than this are noise throughout, and comparing all pairs of them would be slow.
	const mostPieces = 1000
	for a := 0; a < len(curves) && len(curves) <= mostPieces; a++ {
		c := &curves[a]
		tail := c.Crossings[len(c.Crossings)-1]
		best, nearest := -1, 0.0
		for b, o := range curves {
			if b == a || c.Closed || o.Closed || o.Left != c.Left || o.Right != c.Right {
				continue
			}
			head := o.Crossings[0]
			if d := crossings[tail].At.Distance(crossings[head].At); d < reach(tail)+reach(head) && (best < 0 || d < nearest) {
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
