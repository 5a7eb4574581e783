// Package contour turns the places where labels change along the edges of a
// rectangular grid into curves and regions. It is marching squares for any number
// of labels, and any number of changes on an edge. X runs right and Y up.
package contour

import (
	"cmp"
	"math"
	"slices"
)

// Point is a place in the plane. The two coordinates should have like scales.
type Point struct{ X, Y float64 }

// Distance returns the distance from p to q.
func (p Point) Distance(q Point) float64 { return math.Hypot(p.X-q.X, p.Y-q.Y) }

// Crossing is a change of label on the edge from node (I, J) to (I+1, J), or to (I, J+1) if it is Vertical.
type Crossing struct {
	I, J     int
	Vertical bool
	At       Point
	// Low is the label on the side of node (I, J).
	Low, High int
}

// Curve separates two labels. Left, the lesser, is on the left as Crossings are followed.
type Curve struct {
	Left, Right int
	// Crossings are positions in the slice given to Link.
	Crossings []int
	Closed    bool
	// Head and Tail are the junctions with other curves before the first crossing and after the last, or nil.
	Head, Tail *Junction
}

// Junction is where curves meet, in the cell whose lower left node is (I, J).
type Junction struct {
	I, J int
	// At is the centre of the crossings that lead to it.
	At Point
}

// The sides of a cell, anticlockwise.
const (
	bottom = iota
	right
	top
	left
)

// end is a crossing as one of its two cells sees it.
type end struct {
	i, j, side, crossing int
	enters               bool
}

// anticlockwise orders the crossings on the sides of a rectangle.
func anticlockwise(a, b end) int {
	if a.side == b.side && a.side >= top {
		return b.crossing - a.crossing
	}
	return cmp.Or(a.side-b.side, a.crossing-b.crossing)
}

func (c *Crossing) labels() [2]int { return [2]int{min(c.Low, c.High), max(c.Low, c.High)} }

type linker struct {
	crossings      []Crossing
	next, previous []int
	heads, tails   []*Junction
	gap            Gap
}

// Gap says how far a curve that enters a cell at the crossing from is from leaving it at the crossing to.
// Where a cell's crossings can be joined in several ways, the smallest gaps are closed first.
type Gap func(from, to int) float64

// Connected is the gap between two crossings that are known to follow each other.
const Connected = -1

// Link joins the crossings of a grid of nx by ny nodes into curves. Those on one edge must be in
// ascending order. A nil gap is the distance between the crossings.
func Link(crossings []Crossing, nx, ny int, gap Gap) []Curve {
	if gap == nil {
		gap = func(from, to int) float64 { return crossings[from].At.Distance(crossings[to].At) }
	}
	n := len(crossings)
	l := linker{crossings, slices.Repeat([]int{-1}, n), slices.Repeat([]int{-1}, n), make([]*Junction, n), make([]*Junction, n), gap}
	ends := make([]end, 0, 2*n)
	for k, c := range crossings {
		if rising := c.Low < c.High; c.Vertical {
			ends = append(ends, end{c.I, c.J, left, k, !rising}, end{c.I - 1, c.J, right, k, rising})
		} else {
			ends = append(ends, end{c.I, c.J, bottom, k, rising}, end{c.I, c.J - 1, top, k, !rising})
		}
	}
	ends = slices.DeleteFunc(ends, func(e end) bool { return e.i < 0 || e.j < 0 || e.i >= nx-1 || e.j >= ny-1 })
	slices.SortFunc(ends, func(a, b end) int { return cmp.Or(a.i-b.i, a.j-b.j, anticlockwise(a, b)) })
	for len(ends) > 0 {
		count := 1
		for count < len(ends) && ends[count].i == ends[0].i && ends[count].j == ends[0].j {
			count++
		}
		l.cell(ends[:count])
		ends = ends[count:]
	}
	return l.curves()
}

// cell joins neighbouring ends that separate the same labels, the closest first. The rest meet at a junction.
func (l *linker) cell(ends []end) {
	for {
		var in, out end
		shortest := math.Inf(1)
		for k, a := range ends {
			b := ends[(k+1)%len(ends)]
			if b.enters {
				a, b = b, a
			}
			if a.enters == b.enters || l.crossings[a.crossing].labels() != l.crossings[b.crossing].labels() {
				continue
			}
			if d := l.gap(a.crossing, b.crossing); d < shortest {
				in, out, shortest = a, b, d
			}
		}
		if !in.enters {
			break
		}
		l.next[in.crossing], l.previous[out.crossing] = out.crossing, in.crossing
		ends = slices.DeleteFunc(ends, func(e end) bool { return e == in || e == out })
	}
	if len(ends) < 2 {
		return
	}
	j := &Junction{I: ends[0].i, J: ends[0].j}
	for _, e := range ends {
		at := l.crossings[e.crossing].At
		j.At.X += at.X / float64(len(ends))
		j.At.Y += at.Y / float64(len(ends))
		if e.enters {
			l.tails[e.crossing] = j
		} else {
			l.heads[e.crossing] = j
		}
	}
}

func (l *linker) curves() []Curve {
	var curves []Curve
	seen := make([]bool, len(l.crossings))
	for _, closed := range []bool{false, true} {
		for first := range l.crossings {
			if seen[first] || !closed && l.previous[first] >= 0 {
				continue
			}
			labels := l.crossings[first].labels()
			c := Curve{Left: labels[0], Right: labels[1], Closed: closed, Head: l.heads[first]}
			for k := first; k >= 0 && !seen[k]; k = l.next[k] {
				seen[k], c.Crossings, c.Tail = true, append(c.Crossings, k), l.tails[k]
			}
			curves = append(curves, c)
		}
	}
	return curves
}

// Points returns the vertices of c, from junction to junction. A closed curve ends where it starts.
// If inside is not nil, it gives further points between two crossings, with -1 for a junction.
func (c *Curve) Points(crossings []Crossing, inside func(from, to int) []Point) []Point {
	var points []Point
	add := func(from, to int, at Point) {
		if inside != nil && len(points) > 0 {
			points = append(points, inside(from, to)...)
		}
		points = append(points, at)
	}
	if c.Head != nil {
		points = append(points, c.Head.At)
	}
	last := -1
	for _, k := range c.Crossings {
		add(last, k, crossings[k].At)
		last = k
	}
	if c.Tail != nil {
		add(last, -1, c.Tail.At)
	}
	if c.Closed {
		add(last, c.Crossings[0], points[0])
	}
	return points
}
