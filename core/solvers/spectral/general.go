package spectral

import (
	"cmp"
	"math"
	"slices"
)

// equalDegrees is the relative difference within which two mean degrees differ only by rounding.
const equalDegrees = 1e-14

// FromRates returns the model in which the first label has probability p, and labels a and b
// are joined with probability t·rates[a][b]/N. The matrix must be symmetric and non-negative.
// The labels are (1 − p, −p)/max(p, 1 − p), whose mean is zero, so that tC is the mean degree.
func FromRates(p float64, rates [2][2]float64, t float64) *Model {
	larger := max(p, 1-p)
	first, second := p*rates[0][0]+(1-p)*rates[0][1], p*rates[0][1]+(1-p)*rates[1][1]
	m := &Model{
		C: p*first + (1-p)*second, T: t,
		Delta:  (rates[0][0] - rates[0][1] + (rates[1][1] - rates[0][1])) * larger * larger,
		Labels: [2]float64{(1 - p) / larger, -p / larger}, Sides: []Side{{P: p}},
	}
	if math.Abs(first-second) > equalDegrees*max(first, second) {
		m.DegreeSlope = (first - second) * larger
	}
	m.Uninformative = m.DegreeSlope == 0 || t == 0
	if contrast := m.Delta * m.Labels[0] * m.Labels[1]; contrast != 0 {
		m.KS = t * contrast * contrast / m.C
	}
	return m
}

// hiddenNodes returns the model of the hidden nodes alone, for which an edge to a revealed node is side
// information. Its mutual information is per hidden node.
func (m *Model) hiddenNodes() *Model {
	if m.Revealed == 0 {
		return m
	}
	hidden := *m
	hidden.Revealed, hidden.T, hidden.KS = 0, (1-m.Revealed)*m.T, (1-m.Revealed)*m.KS
	hidden.Uninformative = m.Uninformative && (m.T == 0 || m.Delta == 0)
	hidden.Sides = slices.Clone(m.Sides)
	for i := range hidden.Sides {
		p, mass := m.neighbours(i).P, m.Revealed*m.T
		mu := append([]Atom{{m.Labels[0], p * mass}, {m.Labels[1], (1 - p) * mass}}, m.Sides[i].Mu...)
		slices.SortFunc(mu, func(a, b Atom) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.At*a.Mass, b.At*b.Mass)) })
		hidden.Sides[i].Mu = mu
	}
	return &hidden
}

// neighbours is the side that the given one is joined to.
func (m *Model) neighbours(which int) Side { return m.Sides[(which+1)%len(m.Sides)] }

// withoutDegreeSlope returns the same rates in the form c + Δσσ', by shifting the labels. Δ must not be zero.
func (m *Model) withoutDegreeSlope() *Model {
	shift, plain := m.DegreeSlope/m.Delta, *m
	plain.C, plain.DegreeSlope = m.C-shift*m.DegreeSlope, 0
	plain.Labels, plain.Sides = [2]float64{m.Labels[0] + shift, m.Labels[1] + shift}, nil
	for _, s := range m.Sides {
		side := Side{P: s.P, Mean: s.Mean + shift}
		for _, atom := range s.Mu {
			side.Mu = append(side.Mu, Atom{atom.At + shift, atom.Mass})
		}
		plain.Sides = append(plain.Sides, side)
	}
	return &plain
}
