package boundary

import (
	"math"
	"math/cmplx"
	"slices"
)

// Lengths are in units of a cell.
const (
	// firstStep is taken straight into the cell, before the direction of the line is known.
	firstStep = 1.0 / 64
	// longestStep reaches across a cell.
	longestStep = 1.5
	// stepInErrors is the shortest step in units of the line's error, which still gives a direction.
	stepInErrors = 4
	// coarsestEnd is the furthest from its end that a line is left.
	coarsestEnd = 1.0 / 16
	// junctionPrecision is the share of the range to which a change of phase is followed. It is
	// coarser than endPrecision because three such lines end at each triple point.
	junctionPrecision = 1e-3
	// pointSpacing is the least distance between the points that a path keeps, but for its last.
	pointSpacing = 1.0 / 8
	// maxSteps bounds the steps in one cell, for a line that is rough at every scale.
	maxSteps = 100
)

// Probes lie on both sides of the predicted place, at these multiples of the step. The inner ones hit a thin phase.
var (
	firstSpread = []float64{16, 2, 1.0 / 4}
	laterSpread = []float64{1.0 / 2, 1.0 / 16, 1.0 / 256}
)

// tracer follows one line by prediction and correction. It extrapolates the line by a step, and
// searches a short row across it there. A miss shortens the step, until the line has ended.
type tracer struct {
	*plan
	region *region
	family *classifier
	// left and right are the sides, as the tracer goes.
	left, right int
	cell        [2]int
	// inward points into the cell from where the tracer entered it.
	inward complex128
	// recent holds the last three points at most, and error is the error of the last.
	recent [][2]float64
	error  float64
	path   *path
	step   float64
	// steps and misses count within the cell, and missed is about the last step.
	steps, misses int
	missed        bool

	// The present step searches row, which runs along edge unless it is offGrid, within reach of
	// guess. It goes up the other axis if rising, and known are the crossings that the edge had.
	row          *row
	edge         edge
	guess, reach float64
	rising       bool
	known        []*crossing
}

// local returns a place as a complex number, on the scales that run from 0 to 1 across a cell.
func (p *plan) local(place [2]float64, cell [2]int) complex128 {
	return complex(p.directions[0].local(place[0], cell[0]), p.directions[1].local(place[1], cell[1]))
}

func parts(z complex128) [2]float64 { return [2]float64{real(z), imag(z)} }

// lowOnLeft reports whether the lower end of a row is on the left of one who crosses it.
func lowOnLeft(along int, rising bool) bool { return (along == 0) == rising }

// entry returns the cell that a start leads into, and whether that is up the other axis.
func (s start) entry() (cell [2]int, rising bool) {
	rising = lowOnLeft(s.along, true) == ((s.low < s.high) == (s.way == ahead))
	if cell[s.along], cell[1-s.along] = s.cell, s.node; !rising {
		cell[1-s.along]--
	}
	return cell, rising
}

// canTrace is false for a way that has been followed, leaves the plane, runs along its frame, or
// starts from a point too uncertain to step from.
func (p *plan) canTrace(s start) bool {
	cell, _ := s.entry()
	across := cell[1-s.along]
	return s.paths[s.way] == nil && across >= 0 && across < p.directions[1-s.along].cells &&
		!p.besideFrame(s.crossing) && stepInErrors*p.errorInCells(s.crossing) < 0.25
}

// besideFrame reports whether a line has all but merged with the frame of the plane at x.
// It may never reach the frame, as the de Almeida–Thouless line never reaches T = 0.
func (p *plan) besideFrame(x *crossing) bool {
	d := p.directions[x.along]
	cells := min(d.inCells(x.at), float64(d.cells)-d.inCells(x.at))
	return cells < min(coarsestEnd, d.width(junctionPrecision, x.at)/d.spacing(x.at))
}

func (p *plan) newTracer(g *region, s start) *tracer {
	t := &tracer{plan: p, region: g, family: s.family, left: min(s.low, s.high), right: max(s.low, s.high)}
	if s.way == behind {
		t.left, t.right = t.right, t.left
	}
	t.record(s.crossing)
	t.enter(s)
	t.step = max(firstStep, 2*stepInErrors*t.error)
	return t
}

func (t *tracer) record(x *crossing) {
	t.recent, t.error = append(t.recent[max(len(t.recent)-2, 0):], x.place()), t.errorInCells(x)
}

// enter starts a path into the next cell.
func (t *tracer) enter(s start) {
	var rising bool
	t.cell, rising = s.entry()
	if t.inward = [2]complex128{1i, 1}[s.along]; !rising {
		t.inward = -t.inward
	}
	t.path, t.steps, t.misses = &path{}, 0, 0
	s.paths[s.way] = t.path
	t.region.allowance--
}

// heading returns the direction of the next chord, along the circle through the last three points,
// and the angle by which the errors of those points could turn it.
func (t *tracer) heading() (direction complex128, doubt float64) {
	if len(t.recent) == 1 {
		return t.inward, 0
	}
	chord := func(n int) complex128 { return t.local(t.recent[n], t.cell) - t.local(t.recent[n-1], t.cell) }
	last := chord(len(t.recent) - 1)
	length, angle := cmplx.Polar(last)
	if len(t.recent) == 3 {
		const mostTurn = 0.5
		earlier := chord(1)
		turn := cmplx.Phase(last/earlier) * (length + t.step) / (length + cmplx.Abs(earlier))
		angle += min(max(turn, -mostTurn), mostTurn)
	}
	return cmplx.Rect(1, angle), 2 * t.error / length
}

// aim chooses the row of the next step. It is false if the tracer has arrived at a known crossing.
func (t *tracer) aim() bool {
	direction, doubt := t.heading()
	here, heading := parts(t.local(t.recent[len(t.recent)-1], t.cell)), parts(direction)
	major := 0
	if math.Abs(heading[1]) > math.Abs(heading[0]) {
		major = 1
	}
	// The row lies across the major axis, unless the step meets an edge of the cell first.
	across, length, node := major, t.step, offGrid
	for axis, speed := range heading {
		side := 0
		if speed > 0 {
			side = 1
		}
		distance := max((float64(side)-here[axis])/speed, 0)
		// A line that runs along an edge must not seem to cross it through its errors.
		clearly := axis == major || math.Abs(speed)*(t.step-distance) > 2*(t.error+doubt*t.step)
		if speed != 0 && distance <= length && clearly {
			across, length, node = axis, distance, t.cell[axis]+side
		}
	}
	along, spread := 1-across, laterSpread
	if len(t.recent) == 1 {
		spread = firstSpread
	}
	// An oblique line meets the row further from where it is expected.
	const mostOblique = 4
	scale := max(length*min(1/math.Abs(heading[across]), mostOblique), 2*stepInErrors*t.error)
	t.edge, t.rising, t.known = edge{along, node, t.cell[along]}, heading[across] > 0, nil
	t.guess, t.reach = here[along]+length*heading[along], spread[0]*scale
	d := t.directions[along]
	if node == offGrid {
		t.row = &row{direction: d, plane: t.region.plane, node: offGrid, across: t.directions[across].value(here[across]+length*heading[across], t.cell[across])}
	} else {
		t.known = slices.Clone(t.onEdge())
		if t.path.reached = t.nearest(t.known, t.reach/2); t.path.reached != nil {
			t.thin()
			return false
		}
		t.row = t.edgeRow(t.region, t.edge)
	}
	for _, multiple := range spread {
		if offset := multiple * scale; offset > t.error {
			t.row.want(d.value(t.guess-offset, t.edge.cell), d.value(t.guess+offset, t.edge.cell))
		}
	}
	return true
}

func (t *tracer) onEdge() []*crossing {
	first, end := t.region.on(t.edge)
	return t.region.crossings[first:end]
}

func (t *tracer) deviation(x *crossing) float64 {
	return math.Abs(t.directions[x.along].local(x.at, t.edge.cell) - t.guess)
}

// nearest returns the crossing of the tracer's line that is nearest to the guess, if one is within reach.
func (t *tracer) nearest(crossings []*crossing, reach float64) (best *crossing) {
	low, high := t.left, t.right
	if !lowOnLeft(t.edge.along, t.rising) {
		low, high = high, low
	}
	for _, x := range crossings {
		if x.family == t.family && x.low == low && x.high == high && x.cell == t.edge.cell && t.deviation(x) <= reach {
			best, reach = x, t.deviation(x)
		}
	}
	return best
}

// move takes the step whose row has been searched, or shortens it. It is false once the tracer is done.
func (t *tracer) move() bool {
	found := t.onEdge()
	if t.edge.node == offGrid {
		found = t.crossings(t.row)
	}
	x := t.nearest(found, t.reach+t.error)
	if t.steps++; x == nil {
		t.step, t.misses, t.missed = t.step/4, t.misses+1, true
	} else {
		t.lengthen(x)
		if t.record(x); x.node != offGrid {
			return t.leave(x)
		}
		t.path.points = append(t.path.points, x)
	}
	if t.steps < maxSteps && (x != nil || t.step >= t.shortestStep()) {
		return true
	}
	t.thin()
	return false
}

// lengthen grows the step after a good prediction, and slowly in a cell where one has missed.
func (t *tracer) lengthen(x *crossing) {
	switch good := len(t.recent) == 1 || t.deviation(x) < t.reach/4; {
	case t.missed || !good:
	case t.misses > 0:
		t.step *= 2
	default:
		t.step *= 6
	}
	t.step, t.missed = min(t.step, longestStep), false
}

// shortestStep is the step at which the line is taken to have ended.
func (t *tracer) shortestStep() float64 {
	shortest, precision := coarsestEnd, endPrecision
	if len(t.recent) == 1 {
		// Only a very short first step stays inside a very thin phase.
		precision = Precision
	} else if t.family.labels != nil {
		precision = junctionPrecision
	}
	for axis, d := range t.directions {
		lo, hi := d.node(t.cell[axis]), d.node(t.cell[axis]+1)
		shortest = min(shortest, d.endWidth(precision, lo)/(hi-lo))
	}
	return max(shortest, stepInErrors*t.error)
}

// leave ends the path at a crossing on an edge. If that is new, the tracer goes on into the next cell.
func (t *tracer) leave(x *crossing) bool {
	t.path.reached = x
	t.thin()
	next := start{x, ahead}
	if t.left > t.right {
		next.way = behind
	}
	if slices.Contains(t.known, x) || !t.canTrace(next) || t.region.allowance <= 0 {
		return false
	}
	t.enter(next)
	return true
}

// thin drops the points of a finished path that lie close to the next, which would add nothing to the curve.
func (t *tracer) thin() {
	var kept []*crossing
	next := t.path.reached
	for _, x := range slices.Backward(t.path.points) {
		if next == nil || cmplx.Abs(t.local(x.place(), t.cell)-t.local(next.place(), t.cell)) >= pointSpacing {
			kept, next = append(kept, x), x
		}
	}
	t.path.points = reversed(kept)
}
