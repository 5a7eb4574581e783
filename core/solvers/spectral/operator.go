package spectral

import (
	"math"

	"github.com/phasescan/phasescan/core/vec"
)

const (
	// mostEvaluations ends a search that goes nowhere, within a few seconds.
	mostEvaluations = 100_000
	// sumRounding is the relative rounding error of the sums over a mesh, which have a few hundred terms.
	sumRounding = 4e-14
)

// operator is the fixed-point map on one mesh. The first side receives the state, and the last sends it.
type operator struct {
	model  *Model
	size   size
	sides  []side
	arena  *arena
	width  int
	relay  []float64 // what the second side last received
	inner  []float64 // scratch between the sides
	linear linear

	bandError, wrapError, rounding float64 // in the gain
	spectralGap                    float64
	evaluations, budget            int
}

func (o *operator) build(model *Model, m *mesh, a *arena) {
	o.model, o.size, o.arena, o.spectralGap = model, m.size, a, model.spectralGap()
	o.evaluations, o.budget = 0, mostEvaluations
	o.sides = append(o.sides[:0], make([]side, len(model.Sides))...)
	symmetric := model.symmetric()
	for i := range o.sides {
		o.sides[i].build(model, i, m, symmetric, a)
	}
	o.width = o.sides[0].width()
	o.relay, o.inner = a.take(o.width), a.take(o.width)
	o.linear.build(o.width, a)
	o.bandError, o.wrapError = bandError(m.band(), model.rarest()), wrapError(m.period, model.rarest())
	o.rounding = sumRounding * (1 + model.T*(math.Abs(model.Delta)*model.meanLabelSize()+math.Abs(model.DegreeSlope)))
}

func (o *operator) last() *side { return &o.sides[len(o.sides)-1] }

// apply sets dst to the map of a state.
func (o *operator) apply(dst, state []float64) {
	o.evaluations++
	s := &o.sides[0]
	s.receive(state)
	if len(o.sides) == 2 {
		s.send(o.relay, 1, s, s.matrix)
		s = o.last()
		s.receive(o.relay)
	}
	s.send(dst, 1, s, s.matrix)
}

// derive sets dst to the map's derivative along a direction, at the state last applied.
func (o *operator) derive(dst, direction []float64) {
	o.evaluations++
	for i := range o.sides {
		s := &o.sides[i]
		s.respond(o.inner, s.slope(direction))
		direction = o.inner
	}
	copy(dst, o.inner)
}

// transfer returns the map of a state on the mesh of another operator.
func (o *operator) transfer(state []float64, to *operator) []float64 {
	o.apply(o.inner, state)
	moved := o.arena.take(to.width)
	o.last().send(moved, 1, to.last(), o.last().tabulate(to.size, o.arena))
	return moved
}

// certainty returns the state that the side gives if it knows its labels.
func (s *side) certainty(a *arena) []float64 {
	state := a.clone(s.base)
	vec.AddScaled(state, 1, s.gap)
	s.pack(vec.ScaleTo(state, s.model.T, state))
	return state
}

// bhattacharyya is the largest Bhattacharyya coefficient χ(0) at the state last applied. It scales every error of the mesh.
func (o *operator) bhattacharyya() float64 { return max(o.sides[0].chi.Re[0], o.last().chi.Re[0]) }

// amplification is how far a relative error in the shape can move the gain, at the state last applied. The few nodes
// that are sure of a rare label add little to a state, and up to the inverse of its share times as much to the next.
func (o *operator) amplification() float64 { return max(1, o.bhattacharyya()/(2*o.model.rarest())) }

// relaxationRate is about the share of an error in the shape that one plain step removes at this strength.
func (o *operator) relaxationRate(q float64) float64 { return q + o.spectralGap }

// noise bounds the error in the gain at the state last applied.
func (o *operator) noise() float64 {
	chi := o.bhattacharyya()
	return (o.bandError+o.rounding)*min(1, 2*chi) + min(o.wrapError, chi/o.model.rarest()) + 4e-15
}

func norm(v []float64) float64 { return math.Sqrt(vec.Dot(v, v)) }

// jacobianRow sets row to row i of the map's derivative at the state last applied.
func (o *operator) jacobianRow(row []float64, i int) {
	copy(row, o.last().tabulateResponse(o.arena)[i*o.width:])
	if o.last().transposedSlope(row); len(o.sides) == 1 {
		return
	}
	response := o.sides[0].tabulateResponse(o.arena)
	copy(o.inner, row)
	clear(row)
	for j, x := range o.inner {
		vec.AddScaled(row, x, response[j*o.width:])
	}
	o.sides[0].transposedSlope(row)
}
