package spectral

import (
	"gonum.org/v1/gonum/floats"

	"github.com/phasescan/phasescan/core/vec"
)

// side is one family of nodes on a mesh. It receives an exponent, which gives it a
// law of posteriors, and sends the exponent that this law gives its neighbours.
//
// The law is held as its difference from the prior, so that the prior is an exact
// fixed point and a weak law keeps its digits. The share known = 1 − χ(0) moves from the prior to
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
	divergence []float64 // the receiver's mean of g(σy), less its tangent
	// The rate term r₊^s r₋^(1−s) of H is (reference + start)·exp(ik·field) at each node.
	start, field []float64
	matrix       []float64 // that term less the reference: a row for each frequency
	response     []float64 // see tabulateResponse

	chi     vec.Complex // as last received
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

// receive sets the side's law from a state.
func (s *side) receive(state []float64) {
	x := s.change(state)
	for i, re := range x[:s.n] {
		s.chi.Re[i] = 1 + re
	}
	copy(s.chi.Im, x[s.n:])
	s.setWeights(x)
}

// slope returns the change in χ along a direction from the state last received, in scratch space.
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

// setWeights sets known and the weights from a change in χ, which it overwrites.
func (s *side) setWeights(x []float64) {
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

// send sets state to what the side's law gives its neighbours, on the mesh of target. The
// law counts the prior this many times: 1, or 0 if it is a slope.
func (s *side) send(state []float64, prior float64, target *side, matrix []float64) {
	x := target.scratch[0][:len(state)]
	vec.MatVec(x, matrix, s.weights)
	vec.AddScaled(x, s.known, target.gap)
	vec.AddScaled(x, prior, target.base)
	target.pack(vec.ScaleTo(state, s.model.T, x))
}

// respond sets dst to the change in the outgoing state for a change in χ, which it may overwrite.
func (s *side) respond(dst, change []float64) {
	if s.response == nil {
		s.setWeights(change)
		s.send(dst, 0, s, s.matrix)
		return
	}
	vec.MatVec(dst, s.response, change)
}

// tabulateResponse returns respond as a matrix, which serves every state since the map is linear in χ.
// Each row is a row of the side's matrix, taken backward through setWeights.
func (s *side) tabulateResponse(a *arena) []float64 {
	if s.response != nil {
		return s.response
	}
	n, width := s.n, s.width()
	s.response = a.take(width * width)
	weights, even, odd := a.take(width), a.take(n), a.take(n)
	for i := range width {
		row, to := s.matrix[i*width:][:width], s.response[i*width:][:width]
		copy(weights, row)
		vec.AddScaled(weights, -row[n-1], s.first)
		vec.AddScaled(weights, -row[width-1], s.second)
		vec.Product(weights, weights, s.density)
		copy(even, weights)
		if !s.real {
			vec.AddScaled(even, 1, weights[n:])
			copy(odd, weights)
			vec.AddScaled(odd, -1, weights[n:])
			vec.MatVec(to[n:], s.sinT, odd)
		}
		vec.MatVec(to[:n], s.cosT, even)
		to[0] = -s.gap[i] - floats.Sum(to[:n])
		vec.ScaleTo(to, s.model.T*s.weight[i%n], to)
	}
	return s.response
}

// transposedSlope applies the transpose of slope.
func (s *side) transposedSlope(row []float64) {
	s.unpack(row, row)
	if s.real {
		vec.Product(row, row, s.chi.Re)
		return
	}
	// With its parts exchanged, a vector is multiplied by the conjugate.
	exchanged := vec.Complex{Re: row[s.n:], Im: row[:s.n]}
	vec.MulComplex(exchanged, exchanged, s.chi)
}
