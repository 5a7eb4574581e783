package spectral

import (
	"github.com/phasescan/phasescan/core/vec"
)

// side is one family of nodes on a mesh. It hears an exponent, which gives it a
// law of posteriors, and speaks the exponent that this law gives its neighbours.
//
// The law is held as its difference from the prior, so that the prior is an exact
// fixed point and a faint law keeps its digits. The share known = 1 − χ(0) moves from the prior to
// certainty, and weights on the nodes, of no mass or mean, correct that. All
// errors of the mesh then fade with χ(0).
//
// A function of k is its n real parts and then, unless the model is symmetric, its n
// imaginary parts. A function of the nodes is the n positive ones and then, likewise, the negative.
type side struct {
	Side
	*mesh
	model *Model
	real  bool

	source     []float64 // ∫H dμ
	base, gap  []float64 // H at the prior, and its change from there to certainty
	first      []float64 // the posterior probability of the first label, at each node
	second     []float64
	density    []float64 // of the law against τ
	divergence []float64 // the listener's mean of g(σy), less its tangent
	// The rate term r₊^s r₋^(1−s) of H is (reference + start)·exp(ik·field) at each node.
	start, field []float64
	matrix       []float64 // that term less the reference: a row for each frequency

	chi     vec.Complex // as last heard
	known   float64
	weights []float64
	scratch [3][]float64
}

// width is the length of a function of k, and of a function of the nodes.
func (s *side) width() int { return len(s.source) }

// halves views a function of k in both parts as a complex vector.
func halves(v []float64) vec.Complex { return vec.Complex{Re: v[:len(v)/2], Im: v[len(v)/2:]} }

// unpack sets dst to the exponent of a state.
func (s *side) unpack(dst, state []float64) {
	for at := 0; at < len(state); at += s.n {
		vec.Product(dst[at:at+s.n], state[at:], s.unweight)
	}
}

// pack turns an exponent into a state.
func (s *side) pack(x []float64) {
	for at := 0; at < len(x); at += s.n {
		vec.Product(x[at:at+s.n], x[at:], s.weight)
	}
}

// change returns χ − 1 at a state, in scratch space.
func (s *side) change(state []float64) []float64 {
	x := s.scratch[0][:len(state)]
	s.unpack(x, state)
	vec.AddScaled(x, 1, s.source)
	// No true exponent has a positive real part, but a poor guess may.
	for i, re := range x[:s.n] {
		if re > 1 {
			x[i] = 1
		}
	}
	if s.real {
		vec.Expm1(x, x)
	} else {
		vec.Expm1Complex(halves(x))
	}
	return x
}

// hear sets the side's law from a state.
func (s *side) hear(state []float64) {
	x := s.change(state)
	for i, re := range x[:s.n] {
		s.chi.Re[i] = 1 + re
	}
	copy(s.chi.Im, x[s.n:])
	s.spread(x)
}

// slope returns the change in χ along a direction from the state last heard, in scratch space.
func (s *side) slope(direction []float64) []float64 {
	x := s.scratch[0][:len(direction)]
	s.unpack(x, direction)
	if s.real {
		vec.Product(x, x, s.chi.Re)
	} else {
		vec.MulComplex(halves(x), halves(x), s.chi)
	}
	return x
}

// spread sets known and the weights from a change in χ, which it spoils.
func (s *side) spread(x []float64) {
	n, w := s.n, s.weights
	s.known = -x[0]
	for i := range x[:n] {
		x[i] += s.known
	}
	vec.MatVec(w[:n], s.cos, x[:n])
	if s.real {
		vec.Product(w, w, s.density)
		w[n-1] = -vec.Dot(w, s.first) - vec.Dot(w, s.second)
		return
	}
	odd := s.scratch[1][:n]
	vec.MatVec(odd, s.sin, x[n:])
	copy(w[n:], w)
	vec.AddScaled(w[:n], 1, odd)
	vec.AddScaled(w[n:], -1, odd)
	vec.Product(w, w, s.density)
	w[n-1], w[2*n-1] = -vec.Dot(w, s.first), -vec.Dot(w, s.second)
}

// speak sets state to what the side's law gives its neighbours, on the mesh of voice. The
// law counts the prior this many times: 1, or 0 if it is a slope.
func (s *side) speak(state []float64, prior float64, voice *side, matrix []float64) {
	x := voice.scratch[0][:len(state)]
	vec.MatVec(x, matrix, s.weights)
	vec.AddScaled(x, s.known, voice.gap)
	vec.AddScaled(x, prior, voice.base)
	voice.pack(vec.ScaleTo(state, s.model.T, x))
}
