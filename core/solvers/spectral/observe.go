package spectral

import (
	"math"

	"github.com/phasescan/phasescan/core/vec"
)

// FixedPoint is a stable fixed point of the map.
type FixedPoint struct {
	// Information is the mutual information, in nats for each node of one side.
	Information, InformationError float64
	// Overlaps holds 1 − mmse/Var σ for each side.
	Overlaps     [2]float64
	OverlapError float64
	// Prior says that this is the point mass at the prior mean.
	Prior bool

	model           *Model
	rescaled        bool    // scaled back from a model further from percolation
	strength, width float64 // q, and the largest extent of a side
	quadratures     [2]quadrature
}

// overlap is 1 − mmse/Var σ under the side's law.
func (s *side) overlap() float64 {
	product := s.scratch[1][:s.width()]
	vec.Product(product, s.first, s.second)
	return min(1, max(0, s.known-vec.Dot(s.weights, product)/(s.P*(1-s.P))))
}

// entropyReduction is the entropy of the prior less the mean entropy of a posterior, under the side's law.
func (s *side) entropyReduction() float64 {
	logs, entropy := s.scratch[1][:s.width()], 0.0
	for _, belief := range [][]float64{s.first, s.second} {
		for j, b := range belief {
			logs[j] = b + 1e-300
		}
		vec.Log(logs, logs)
		vec.Product(logs, logs, belief)
		entropy -= vec.Dot(s.weights, logs)
	}
	return -s.known*(s.P*math.Log(s.P)+(1-s.P)*math.Log1p(-s.P)) - entropy
}

// edgeInformation is E g(σσ') − E g(σ·mean'), for σ' on this side and σ on its neighbours'.
func (m *Model) edgeInformation(which int) float64 {
	sender, receiver := m.Sides[which], m.neighbours(which)
	mean := func(y float64) float64 { return receiver.P*m.divergence(0, y) + (1-receiver.P)*m.divergence(1, y) }
	return sender.P*mean(m.Labels[0]) + (1-sender.P)*mean(m.Labels[1]) - mean(sender.Mean)
}

// prior returns the fixed point of a model in which nothing can be learnt.
func (m *Model) prior() FixedPoint {
	f := FixedPoint{Prior: true, model: m}
	for i := range m.Sides {
		f.Information += m.T / 2 * m.edgeInformation(i)
	}
	f.InformationError = m.informationRounding(f.Information)
	return f
}

// informationRounding bounds the rounding in a mutual information made of terms of this size.
func (m *Model) informationRounding(size float64) float64 {
	return 2e-15 * (size + 4*m.T*(math.Abs(m.Delta)*m.meanLabelSize()+math.Abs(m.DegreeSlope))*m.meanLabelSize())
}

// observe returns the values of the laws that the last call of apply gave, on its way to image.
// The mutual information is stationary, so an error in the state enters it squared.
//
// It needs no double integral: E g(σy') − E g(yy') is the derivative of the
// entropy learnt by a node as it gains more neighbours y'.
func (o *operator) observe(state, image []float64) FixedPoint {
	f, m, terms := FixedPoint{model: o.model, strength: state[0]}, o.model, 0.0
	for i := range o.sides {
		s, incoming, edge := &o.sides[i], image, m.edgeInformation(i)
		if i == 1 {
			incoming = o.relay
		}
		f.Overlaps[i], f.width = s.overlap(), max(f.width, s.extent())
		f.quadratures[i] = s.quadrature()
		f.Information += m.T / 2 * (s.chi.Re[0]*edge - vec.Dot(s.weights, s.divergence))
		x := s.scratch[2][:o.width]
		copy(x, s.change(incoming))
		vec.AddScaled(x, -0.5, s.slope(incoming))
		s.setWeights(x)
		f.Information += s.entropyReduction()
		f.InformationError += o.entropyError(s.chi.Re[0]) * (1 + incoming[0] + m.T*edge/(4*m.rarest()))
		terms += 4 + m.T*edge + incoming[0]
	}
	f.InformationError += m.informationRounding(terms)
	return f
}

// entropyError bounds the mesh's error in an entropy, under a law with this χ(0).
func (o *operator) entropyError(chi float64) float64 {
	band, rarest := o.size.band(), o.model.rarest()
	return 3*rarest*o.bandError/(1+band*band)*chi + min(rarest*o.wrapError, chi)
}

// Learnt returns the mutual information, to about 1e-12, between a label on this side
// and the edges to neighbours whose posterior means have this measure.
func (s *Solver) Learnt(m *Model, which int, neighbours []Atom) float64 {
	const accuracy = 1e-13
	alone := *m
	alone.Sides = []Side{m.Sides[which]}
	alone.Sides[0].Mu = neighbours
	s.scratch.reset()
	var one side
	one.prepare(&alone, 0, s.meshes.get(sizeFor(100*accuracy, accuracy, alone.rarest(), false)), false, &s.scratch)
	one.receive(s.scratch.zeros(one.width()))
	return one.entropyReduction()
}
