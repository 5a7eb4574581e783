package spectral

import (
	"math"

	"github.com/phasescan/phasescan/core/vec"
)

// prepare readies the side to receive.
func (s *side) prepare(model *Model, which int, m *mesh, symmetric bool, a *arena) {
	width := 2 * m.n
	if symmetric {
		width = m.n
	}
	*s = side{Side: model.Sides[which], mesh: m, model: model, real: symmetric, chi: halves(a.zeros(2 * m.n))}
	for _, v := range []*[]float64{&s.source, &s.base, &s.gap, &s.first, &s.second, &s.density, &s.divergence, &s.start, &s.field, &s.weights} {
		*v = a.zeros(width)
	}
	for i := range s.scratch {
		s.scratch[i] = a.take(2 * m.n)
	}
	for _, atom := range s.Mu {
		s.addAtom(s.source, atom)
	}
	s.placeNodes()
}

// build readies the side to receive and send.
func (s *side) build(model *Model, which int, m *mesh, symmetric bool, a *arena) {
	s.prepare(model, which, m, symmetric, a)
	s.addAtom(s.base, Atom{s.Mean, 1})
	s.addAtom(s.gap, Atom{model.Labels[0], s.P})
	s.addAtom(s.gap, Atom{model.Labels[1], 1 - s.P})
	vec.AddScaled(s.gap, -1, s.base)
	s.measureRates(model.neighbours(which).P, a)
	s.matrix = s.tabulate(m.size, a)
}

// addAtom adds mass·H(k, at) to dst.
func (s *side) addAtom(dst []float64, atom Atom) {
	m := s.model
	plus, minus := m.rate(0, atom.At), m.rate(1, atom.At)
	difference := m.rateDifference(atom.At)
	if difference == 0 || plus+minus == 0 {
		return
	}
	amplitude, field := math.Sqrt(plus)*math.Sqrt(minus), 0.0
	if amplitude > 0 {
		field = math.Copysign(math.Log1p(math.Abs(difference)/min(plus, minus)), difference) / 2
	}
	wave, step := halves(s.scratch[0]), s.step()
	for i := range wave.Re {
		wave.Re[i], wave.Im[i] = 0, float64(i)*step*field
	}
	vec.Expm1Complex(wave)
	distance := m.distance(atom.At)
	for i, re := range wave.Re {
		dst[i] += atom.Mass * (amplitude*re - distance/2)
	}
	for i := range dst[s.n:] {
		dst[s.n+i] += atom.Mass * (amplitude*wave.Im[i] - float64(i)*step*difference/2)
	}
}

func (s *side) placeNodes() {
	n := s.n
	for j, up := range s.growth[:n-1] {
		down := 1 / up
		for at := j; at < s.width(); at += n {
			s.density[at] = s.P*up + (1-s.P)*down
			inverse := 1 / s.density[at]
			s.first[at], s.second[at] = s.P*up*inverse, (1-s.P)*down*inverse
			up, down = down, up
		}
	}
	s.first[n-1] = 1
	if s.real {
		vec.AddScaled(s.density, 1, s.density)
	} else {
		s.second[2*n-1] = 1
	}
}

// measureRates works out the rates from each node to a receiver with this prior.
func (s *side) measureRates(receiver float64, a *arena) {
	m, width := s.model, s.width()
	reference, inverse := m.reference(), 1/m.reference()
	var rate, excess, log [2][]float64
	for label, prior := range [2]float64{receiver, 1 - receiver} {
		r, e, l := a.take(width), a.take(width), a.take(width)
		rateFirst, rateSecond := m.rate(label, m.Labels[0]), m.rate(label, m.Labels[1])
		excessFirst, excessSecond := m.excess(label, m.Labels[0]), m.excess(label, m.Labels[1])
		for j, first := range s.first {
			r[j] = (first*rateFirst + s.second[j]*rateSecond) * inverse
			e[j] = (first*excessFirst + s.second[j]*excessSecond) * inverse
			// Near zero the rate has more digits than its excess.
			if l[j] = e[j]; r[j] < 0.5 {
				l[j] = 1/max(r[j], 1e-300) - 1
			}
		}
		vec.Log1p(l, l)
		for j := range l {
			if r[j] < 0.5 {
				l[j] = -l[j]
			}
			s.divergence[j] += prior * reference * (r[j]*l[j] - e[j])
		}
		rate[label], excess[label], log[label] = r, e, l
	}
	for j := range s.start {
		amplitude := math.Sqrt(rate[0][j] * rate[1][j])
		s.start[j] = reference * (excess[0][j] + excess[1][j] + excess[0][j]*excess[1][j]) / (amplitude + 1)
		s.field[j] = (log[0][j] - log[1][j]) / 2
		if min(rate[0][j], rate[1][j]) < 0.5 {
			s.start[j] = reference * (amplitude - 1)
		}
	}
}

// tabulate returns the nodes' rate terms at the frequencies of a mesh of this size.
func (s *side) tabulate(at size, a *arena) []float64 {
	width := s.width()
	turn := halves(a.zeros(2 * width))
	vec.AddScaled(turn.Im, at.step(), s.field)
	vec.Expm1Complex(turn)
	cells := at.n * width
	imaginary := cells
	if s.real {
		imaginary = width // only the current row is needed
	}
	matrix := a.take(cells + imaginary)
	copy(matrix, s.start)
	clear(matrix[cells:][:width])
	vec.Rotate(matrix[:cells], matrix[cells:], turn, s.model.reference())
	return matrix
}
