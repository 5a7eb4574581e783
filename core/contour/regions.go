package contour

import (
	"math"
	"slices"
)

// Grid holds the ascending coordinates of the nodes.
type Grid struct{ X, Y []float64 }

// Trace returns the crossings of every edge. edge appends those of the one that it is given, whose At is its first node.
func (g Grid) Trace(edge func(dst []Crossing, c Crossing) []Crossing) []Crossing {
	var crossings []Crossing
	for j, y := range g.Y {
		for i, x := range g.X {
			if i+1 < len(g.X) {
				crossings = edge(crossings, Crossing{I: i, J: j, At: Point{x, y}})
			}
			if j+1 < len(g.Y) {
				crossings = edge(crossings, Crossing{I: i, J: j, Vertical: true, At: Point{x, y}})
			}
		}
	}
	return crossings
}

// Far returns the node at the other end of the crossing's edge.
func (c *Crossing) Far() (i, j int) {
	if c.Vertical {
		return c.I, c.J + 1
	}
	return c.I + 1, c.J
}

// Level returns the curves on which the values, linear along each edge, equal level. They stop where values are not finite.
func (g Grid) Level(value func(i, j int) float64, level float64) [][]Point {
	crossings := g.Trace(func(dst []Crossing, c Crossing) []Crossing {
		i, j := c.Far()
		a, b := value(c.I, c.J)-level, value(i, j)-level
		if a > 0 == (b > 0) || math.IsNaN(a-b) || math.IsInf(a-b, 0) {
			return dst
		}
		t := a / (a - b)
		c.At = Point{c.At.X + t*(g.X[i]-c.At.X), c.At.Y + t*(g.Y[j]-c.At.Y)}
		if a > 0 {
			c.Low = 1
		} else {
			c.High = 1
		}
		return append(dst, c)
	})
	var lines [][]Point
	for _, c := range Link(crossings, len(g.X), len(g.Y), nil) {
		lines = append(lines, c.Points(crossings, nil))
	}
	return lines
}

// Sharpen moves each junction to where its curves would meet if they went on straight, within its cell.
func (g Grid) Sharpen(curves []Curve, crossings []Crossing) {
	// The sums of the normal equations for the point nearest to all the tangents.
	type sums struct{ xx, xy, yy, x, y float64 }
	all := map[*Junction]sums{}
	pull := func(j *Junction, near []int, step int) {
		if j == nil {
			return
		}
		if step < 0 {
			near = slices.Clone(near)
			slices.Reverse(near)
		}
		p, cell := crossings[near[0]].At, min(g.X[j.I+1]-g.X[j.I], g.Y[j.J+1]-g.Y[j.J])
		k := slices.IndexFunc(near, func(k int) bool { return crossings[k].At.Distance(p) > cell/4 })
		if k < 0 {
			return
		}
		q := crossings[near[k]].At
		nx, ny := (q.Y-p.Y)/p.Distance(q), (p.X-q.X)/p.Distance(q)
		offset, s := nx*(p.X-j.At.X)+ny*(p.Y-j.At.Y), all[j]
		all[j] = sums{s.xx + nx*nx, s.xy + nx*ny, s.yy + ny*ny, s.x + nx*offset, s.y + ny*offset}
	}
	for _, c := range curves {
		pull(c.Head, c.Crossings, 1)
		pull(c.Tail, c.Crossings, -1)
	}
	const toCentre = 1e-3 // decides when the tangents are parallel
	for j, s := range all {
		s.xx, s.yy = s.xx+toCentre, s.yy+toCentre
		det := s.xx*s.yy - s.xy*s.xy
		j.At.X = inside(j.At.X+(s.yy*s.x-s.xy*s.y)/det, g.X[j.I], g.X[j.I+1])
		j.At.Y = inside(j.At.Y+(s.xx*s.y-s.xy*s.x)/det, g.Y[j.J], g.Y[j.J+1])
	}
}

// inside clamps x to just within an interval, so that a junction never lands on a node of another label.
func inside(x, lo, hi float64) float64 {
	gap := 1e-4 * (hi - lo)
	return min(max(x, lo+gap), hi-gap)
}

// Border is a path with a label on each side.
type Border struct {
	Left, Right int
	Points      []Point
}

// Regions returns the loops around each label, to be filled by the non-zero winding
// rule. The crossings must account for every change of label, borders must follow
// their curves, and origin is the label of node (0, 0).
func (g Grid) Regions(crossings []Crossing, borders []Border, origin int) map[int][][]Point {
	pieces := g.rim(crossings, origin)
	for _, b := range borders {
		back := slices.Clone(b.Points)
		slices.Reverse(back)
		pieces[b.Left], pieces[b.Right] = append(pieces[b.Left], b.Points), append(pieces[b.Right], back)
	}
	for label := range pieces {
		pieces[label] = loops(pieces[label])
	}
	return pieces
}

// rim cuts the outline of the grid, anticlockwise, into the pieces of each label.
func (g Grid) rim(crossings []Crossing, label int) map[int][][]Point {
	nx, ny := len(g.X), len(g.Y)
	corners := [4]Point{{g.X[nx-1], g.Y[0]}, {g.X[nx-1], g.Y[ny-1]}, {g.X[0], g.Y[ny-1]}, {g.X[0], g.Y[0]}}
	var sides [4][]Crossing
	for _, c := range crossings {
		for side, on := range [4]bool{!c.Vertical && c.J == 0, c.Vertical && c.I == nx-1, !c.Vertical && c.J == ny-1, c.Vertical && c.I == 0} {
			if on {
				sides[side] = append(sides[side], c)
			}
		}
	}
	pieces, path := map[int][][]Point{}, []Point{corners[left]}
	for side, along := range sides {
		if side >= top {
			slices.Reverse(along)
		}
		for _, c := range along {
			pieces[label] = append(pieces[label], append(path, c.At))
			path, label = []Point{c.At}, c.Low+c.High-label
		}
		path = append(path, corners[side])
	}
	pieces[label] = append(pieces[label], path)
	return pieces
}

// loops chains pieces end to start.
func loops(pieces [][]Point) [][]Point {
	starts := map[Point][]int{}
	for k, piece := range pieces {
		starts[piece[0]] = append(starts[piece[0]], k)
	}
	var all [][]Point
	for _, first := range pieces {
		var loop []Point
		for at := first[0]; len(starts[at]) > 0; at = loop[len(loop)-1] {
			loop, starts[at] = append(loop, pieces[starts[at][0]]...), starts[at][1:]
		}
		if loop != nil {
			all = append(all, loop)
		}
	}
	return all
}
