package boundary

import (
	"context"
	"math"
	"math/cmplx"
	"slices"
)

// Marching squares joins the crossings on a cell's edges as if nothing finer than the grid existed.
// That is wrong where a line ends inside a cell, or a thin phase slips between the grid's points.
// This file picks the cells in which the joining is in doubt, and sends a tracer through each.

// The two ways from a crossing. Ahead, the lesser side is on the left.
const (
	ahead = iota
	behind
)

// path is the way of a line from a crossing through one cell.
type path struct {
	points []*crossing
	// reached is the crossing at which the line leaves the cell, or nil if it ends inside.
	reached *crossing
}

func (p *path) reaches(x *crossing) bool { return p != nil && p.reached == x }

// deadEnd returns the points of a path that ends inside its cell.
func (p *path) deadEnd() []*crossing {
	if p == nil || p.reached != nil {
		return nil
	}
	return p.points
}

func connected(from, to *crossing) bool {
	return from.paths[ahead].reaches(to) || to.paths[behind].reaches(from)
}

// pathsPerNode bounds the paths in a plane, for each value of either axis. A thin phase across the
// whole plane takes at most eight. More come from noise or a fractal, which no following resolves.
const pathsPerNode = 16

// region is a plane in which lines are being followed.
type region struct {
	*plane
	// edges holds the rows that tracers have laid along edges of the grid.
	edges map[edge]*row
	// allowance is how many more paths may start.
	allowance int
}

// follow traces the lines of these planes through doubtful cells, until none is left.
func (p *plan) follow(ctx context.Context, planes []*plane) error {
	if p.solve == nil || len(p.directions) < 2 || p.directions[0].integer || p.directions[1].integer || anyStated(p.phaseLines) || anyStated(p.otherLines) {
		return nil
	}
	var regions []*region
	for _, pl := range planes {
		regions = append(regions, &region{pl, map[edge]*row{}, pathsPerNode * (p.directions[0].cells + p.directions[1].cells + 2)})
	}
	for len(regions) > 0 {
		var tracers []*tracer
		regions = slices.DeleteFunc(regions, func(g *region) bool {
			started := p.startTracers(g)
			tracers = append(tracers, started...)
			return len(started) == 0
		})
		for len(tracers) > 0 {
			var err error
			if tracers, err = p.advance(ctx, tracers); err != nil {
				return err
			}
		}
	}
	return nil
}

// start is a crossing, and the way to go from it.
type start struct {
	*crossing
	way int
}

// startTracers returns a tracer for each doubtful way from a crossing that has not been followed.
func (p *plan) startTracers(g *region) []*tracer {
	var starts []start
	for _, family := range p.families() {
		for _, c := range p.link(g.plane, family) {
			starts = append(starts, slices.DeleteFunc(p.doubtful(&c), func(s start) bool { return !p.canTrace(s) })...)
			if len(starts) > g.allowance {
				p.omitted.unfollowedPlanes++
				return nil
			}
		}
	}
	tracers := make([]*tracer, len(starts))
	for i, s := range starts {
		tracers[i] = p.newTracer(g, s)
	}
	return tracers
}

// doubtful returns the ends of a curve, and both ends of each step beside a sharp turn.
func (p *plan) doubtful(c *curve) []start {
	// A curve that turns back round one point of the grid turns by 45° or more at some crossing.
	const sharp = 35 * math.Pi / 180
	// An open curve this short may be such a turn, cut off by the frame.
	const short = 3
	var (
		starts   []start
		count    = len(c.crossings)
		vertices = c.vertices()
		turns    = make([]bool, 0, count+1)
	)
	if c.closed {
		vertices = vertices[:len(vertices)-1]
	} else {
		starts = []start{{c.crossings[0], behind}, {c.crossings[count-1], ahead}}
	}
	for n, x := range vertices {
		if x.node != offGrid {
			turns = append(turns, !c.closed && count <= short || p.turn(vertices, n, c.closed) > sharp)
		}
	}
	for n, from := range c.crossings {
		next := (n + 1) % count
		if to := c.crossings[next]; (next > 0 || c.closed) && (turns[n] || turns[next]) && !connected(from, to) {
			starts = append(starts, start{from, ahead}, start{to, behind})
		}
	}
	return starts
}

// turn returns the angle by which a curve turns at vertex n, or 0 if there is too little of it on one side.
func (p *plan) turn(vertices []*crossing, n int, closed bool) float64 {
	// A nearer neighbour would not give the direction to within some 10°.
	const errorsAway = 10
	x := vertices[n]
	var cell [2]int
	cell[x.along], cell[1-x.along] = x.cell, min(x.node, p.directions[1-x.along].cells-1)
	here := p.local(x.place(), cell)
	chord := func(step int) complex128 {
		for i := n + step; max(i-n, n-i) < len(vertices) && (closed || i >= 0 && i < len(vertices)); i += step {
			o := vertices[(i+len(vertices))%len(vertices)]
			if d := p.local(o.place(), cell) - here; cmplx.Abs(d) > errorsAway*max(p.errorInCells(x), p.errorInCells(o)) {
				return d
			}
		}
		return 0
	}
	before, after := -chord(-1), chord(1)
	if before == 0 || after == 0 {
		return 0
	}
	return math.Abs(cmplx.Phase(after / before))
}

// advance moves each tracer by one step, and returns those that go on.
func (p *plan) advance(ctx context.Context, tracers []*tracer) ([]*tracer, error) {
	var rows []*row
	tracers = slices.DeleteFunc(tracers, func(t *tracer) bool { return !t.aim() })
	listed := map[*row]bool{}
	for _, t := range tracers {
		if !listed[t.row] {
			listed[t.row], rows = true, append(rows, t.row)
		}
	}
	if err := p.narrow(ctx, rows); err != nil {
		return nil, err
	}
	for _, t := range tracers {
		if t.row.node != offGrid && listed[t.row] {
			listed[t.row] = false
			t.region.update(t.edge, p.crossings(t.row))
		}
	}
	return slices.DeleteFunc(tracers, func(t *tracer) bool { return !t.move() }), nil
}

// on returns the range of g.crossings that lies on an edge.
func (g *region) on(e edge) (first, end int) {
	first, _ = slices.BinarySearchFunc(g.crossings, e, (*crossing).compare)
	for end = first; end < len(g.crossings) && g.crossings[end].edge == e; {
		end++
	}
	return first, end
}

// edgeRow returns the row along an edge. A new one first asks for the edge's ends, and for
// points on both sides of each crossing that is known on it, so that it finds those again.
func (p *plan) edgeRow(g *region, e edge) *row {
	if r := g.edges[e]; r != nil {
		return r
	}
	d := p.directions[e.along]
	r := &row{direction: d, plane: g.plane, across: p.directions[1-e.along].node(e.node), node: e.node}
	lo, hi := d.node(e.cell), d.node(e.cell+1)
	r.want(lo, hi)
	first, end := g.on(e)
	for _, x := range g.crossings[first:end] {
		r.want(max(x.at-x.error, lo), min(x.at+x.error, hi))
	}
	g.edges[e] = r
	return r
}

// want asks for samples that the row does not have.
func (r *row) want(places ...float64) {
	for _, at := range places {
		if !slices.Contains(r.wanted, probe{at, fromGrid}) && !slices.ContainsFunc(r.samples, func(s sample) bool { return s.at == at }) {
			r.wanted = append(r.wanted, probe{at, fromGrid})
		}
	}
}

// update replaces the crossings on an edge. Those that are found again keep their identity, since paths refer to them.
func (g *region) update(e edge, found []*crossing) {
	first, end := g.on(e)
	known := slices.Clone(g.crossings[first:end])
	found = slices.DeleteFunc(found, func(x *crossing) bool { return x.edge != e })
	for i, x := range found {
		if k := slices.IndexFunc(known, func(o *crossing) bool {
			return o.family == x.family && o.low == x.low && o.high == x.high && math.Abs(o.at-x.at) <= o.error+x.error
		}); k >= 0 {
			found[i] = known[k]
			known = slices.Delete(known, k, k+1)
		}
	}
	g.crossings = slices.Replace(g.crossings, first, end, found...)
}
