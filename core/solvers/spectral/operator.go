package spectral

import (
	"math"

	"github.com/phasescan/phasescan/core/vec"
)

// operator is the fixed-point map on one mesh. The first side hears the state, and the last speaks it.
type operator struct {
	model  *Model
	size   size
	sides  []side
	arena  *arena
	width  int
	relay  []float64 // what the second side last heard
	inner  []float64 // scratch between the sides
	linear linear

	bandError, wrapError, rounding float64 // in the gain
	applications                   int
}

func (o *operator) build(model *Model, m *mesh, a *arena) {
	o.model, o.size, o.arena, o.applications = model, m.size, a, 0
	o.sides = append(o.sides[:0], make([]side, len(model.Sides))...)
	symmetric := model.symmetric()
	for i := range o.sides {
		o.sides[i].build(model, i, m, symmetric, a)
	}
	o.width = o.sides[0].width()
	o.relay, o.inner = a.take(o.width), a.take(o.width)
	o.linear.build(o.width, a)
	o.bandError, o.wrapError = bandError(m.band(), model.rarest()), wrapError(m.period, model.rarest())
	o.rounding = 4e-14 * (1 + model.T*(math.Abs(model.Delta)*model.labelSize()+math.Abs(model.DegreeSlope)))
}

func (o *operator) last() *side { return &o.sides[len(o.sides)-1] }

// apply sets dst to the map of a state.
func (o *operator) apply(dst, state []float64) {
	o.applications++
	s := &o.sides[0]
	s.hear(state)
	if len(o.sides) == 2 {
		s.speak(o.relay, 1, s, s.matrix)
		s = o.last()
		s.hear(o.relay)
	}
	s.speak(dst, 1, s, s.matrix)
}

// derive sets dst to the map's derivative along a direction, at the state last applied.
func (o *operator) derive(dst, direction []float64) {
	o.applications++
	for i := range o.sides {
		s := &o.sides[i]
		s.spread(s.slope(direction))
		s.speak(o.inner, 0, s, s.matrix)
		direction = o.inner
	}
	copy(dst, o.inner)
}

// transfer returns the map of a state on the mesh of another operator.
func (o *operator) transfer(state []float64, to *operator) []float64 {
	o.apply(o.inner, state)
	moved := o.arena.take(to.width)
	o.last().speak(moved, 1, to.last(), o.last().tabulate(to.size, o.arena))
	return moved
}

// certainty returns the state that the side gives if it knows its labels.
func (s *side) certainty(a *arena) []float64 {
	state := a.clone(s.base)
	vec.AddScaled(state, 1, s.gap)
	s.pack(vec.ScaleTo(state, s.model.T, state))
	return state
}

// doubt is the largest χ(0) at the state last applied. It scales every error of the mesh.
func (o *operator) doubt() float64 { return max(o.sides[0].chi.Re[0], o.last().chi.Re[0]) }

// leverage is how far a relative error in the shape can move the gain, at the state last applied. The few nodes
// that are sure of a rare label add little to a state, and up to the inverse of its share times as much to the next.
func (o *operator) leverage() float64 { return max(1, o.doubt()/(2*o.model.rarest())) }

// ceiling is the most strength that any law with the last side's χ(0) can give, just after apply. It is
// what the edges would tell if those that both labels have in common were taken away, and so exact at a zero rate.
func (o *operator) ceiling() float64 {
	m, s := o.model, o.last()
	if m.DegreeSlope != 0 {
		return math.Inf(1)
	}
	contrast := m.T * math.Abs(m.Delta*(m.Labels[0]-m.Labels[1]))
	u, v := math.Sqrt(contrast*s.P*math.Abs(m.Labels[0])), math.Sqrt(contrast*(1-s.P)*math.Abs(m.Labels[1]))
	if m.Labels[0]*m.Labels[1] >= 0 {
		return (u*u + v*v) / 2
	}
	return (u-v)*(u-v)/2 + u*v*s.known
}

// noise bounds the error in the gain at the state last applied.
func (o *operator) noise() float64 {
	doubt := o.doubt()
	return (o.bandError+o.rounding)*min(1, 2*doubt) + min(o.wrapError, doubt/o.model.rarest()) + 4e-15
}

func norm(v []float64) float64 { return math.Sqrt(vec.Dot(v, v)) }
