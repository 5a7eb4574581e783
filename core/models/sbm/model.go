package sbm

import (
	"cmp"
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/population"
	"github.com/phasescan/phasescan/core/solvers/spectral"
)

// roundoff is the relative error within which a rate or a mean counts as zero.
const roundoff = 1e-15

// model is a point of any of the kernels. Two labels σ and σ' are joined at the rate c + delta·σσ'. The labels of
// potts are unit vectors to the corners of a simplex. For sbm-general, σσ' stands for a rate's deviation from their mean c.
type model struct {
	c, delta, t float64
	ks          float64
	labels      []float64           // empty for potts and sbm-general
	deviations  []float64           // row after row, for sbm-general alone
	degrees     []population.Degree // empty for Poisson degrees
	revealed    float64
	sides       []side
	storage     [2]side // the memory behind sides
}

// side is one family of nodes.
type side struct {
	prior          []float64
	mean, variance float64
	mu             []spectral.Atom // ascending, and each with some mass
}

func (m *model) clear() {
	m.labels, m.deviations, m.degrees, m.sides = m.labels[:0], m.deviations[:0], nil, m.storage[:0]
}

// addSide adds nodes with this prior, and this table of side information.
func (m *model) addSide(table []float64, scale float64, prior ...float64) *side {
	m.sides = m.sides[:len(m.sides)+1]
	s := &m.sides[len(m.sides)-1]
	*s = side{prior: append(s.prior[:0], prior...), mu: s.mu[:0], variance: 1}
	if len(m.labels) > 0 {
		size := 0.0
		for i, x := range m.labels {
			s.mean, size = s.mean+prior[i]*x, size+prior[i]*math.Abs(x)
		}
		if math.Abs(s.mean) <= roundoff*size {
			s.mean = 0
		}
		s.variance = 0
		for i, x := range m.labels {
			s.variance += prior[i] * (x - s.mean) * (x - s.mean)
		}
	}
	for row := range slices.Chunk(table, 2) {
		if mass := scale * row[1]; mass > 0 {
			s.mu = append(s.mu, spectral.Atom{At: row[0], Mass: mass})
		}
	}
	slices.SortFunc(s.mu, func(a, b spectral.Atom) int { return cmp.Compare(a.At, b.At) })
	return s
}

// other is the side that the given one is joined to.
func (m *model) other(which int) *side { return &m.sides[(which+1)%len(m.sides)] }

// product is σσ' for two labels.
func (m *model) product(a, b int) float64 {
	switch {
	case len(m.labels) > 0:
		return m.labels[a] * m.labels[b]
	case len(m.deviations) > 0:
		return m.deviations[a*len(m.sides[0].prior)+b]
	case a == b:
		return 1
	}
	return -1 / float64(len(m.sides[0].prior)-1)
}

// rate is c + delta·z, or zero if only rounding keeps it from that.
func (m *model) rate(z float64) float64 {
	if rate := m.c + m.delta*z; math.Abs(rate) > roundoff*m.c {
		return rate
	}
	return 0
}

func (m *model) pairRate(a, b int) float64 { return m.rate(m.product(a, b)) }

// degreeRange returns the least and the greatest mean degree of a label.
func (m *model) degreeRange() (least, most float64) {
	least = math.Inf(1)
	for _, neighbours := range m.sides {
		for a := range neighbours.prior {
			degree := 0.0
			for b, p := range neighbours.prior {
				degree += m.t * p * m.pairRate(a, b)
			}
			least, most = min(least, degree), max(most, degree)
		}
	}
	return least, most
}

// largestContrast is the factor on delta at which a rate of sbm-general reaches zero.
func (m *model) largestContrast() float64 {
	if fall := max(-m.delta*slices.Min(m.deviations), -m.delta*slices.Max(m.deviations)); fall > roundoff*m.c {
		return m.c / fall
	}
	return math.Inf(1)
}

// choiceIsProved reports whether the fixed point of larger free energy is known to be the answer. That is so for
// disassortative models with Poisson degrees: see the paper's Proposition 1.4.
func (m *model) choiceIsProved() bool {
	prior := m.sides[0].prior
	switch {
	case len(m.sides) > 1 || len(m.degrees) > 0:
		return false
	case len(m.deviations) == 0:
		return m.delta < 0
	case len(prior) == 2:
		return m.pairRate(0, 0)+m.pairRate(1, 1) < 2*m.pairRate(0, 1)
	}
	// Of larger matrices, only that of potts counts.
	for a := range prior {
		for b := range a {
			if prior[a] != prior[0] || m.pairRate(a, a) != m.pairRate(0, 0) || m.pairRate(a, b) != m.pairRate(0, 1) {
				return false
			}
		}
	}
	return m.pairRate(0, 0) < m.pairRate(0, 1)
}

// g is the paper's (1.24): r·(log r − 1) at the rate r = c + delta·z.
func (m *model) g(z float64) float64 {
	if rate := m.rate(z); rate > 0 {
		return rate * (math.Log(rate) - 1)
	}
	return 0
}

func (m *model) checkDomain() error {
	for _, s := range m.sides {
		for a := range s.prior {
			for b := range a + 1 {
				if m.pairRate(a, b) < 0 {
					return kernel.Outside("an edge rate is negative")
				}
			}
			for _, atom := range s.mu {
				if m.rate(m.labels[a]*atom.At) < 0 {
					return kernel.Outside("a rate c + Δσx of the side information is negative")
				}
			}
		}
	}
	return nil
}

// priorIsFixed reports, for labels that are numbers, whether the prior is a fixed point:
// neither degrees nor side information tell labels apart.
func (m *model) priorIsFixed() bool {
	return m.delta == 0 || !slices.ContainsFunc(m.sides, func(s side) bool {
		return s.mean != 0 && m.t != 0 || slices.ContainsFunc(s.mu, func(a spectral.Atom) bool { return a.At != 0 })
	})
}

// setKS sets the Kesten–Stigum ratio of labels that are numbers from the other parameters.
func (m *model) setKS() {
	if m.ks = 0; m.delta != 0 && m.t != 0 {
		m.ks = m.t * m.delta * m.delta * m.sides[0].variance * m.other(0).variance / m.c
	}
}

// meanG is ∫E g(σx) dρ(x), for σ on one side.
func (m *model) meanG(s *side, rho []spectral.Atom) float64 {
	sum := 0.0
	for _, atom := range rho {
		for a, p := range s.prior {
			sum += atom.Mass * p * m.g(m.labels[a]*atom.At)
		}
	}
	return sum
}

// energy is the mean log-likelihood of the true labels:
// the sum of the free energy and the mutual information, which no fixed point changes.
func (m *model) energy() float64 {
	sum := 0.0
	for i := range m.sides {
		s := &m.sides[i]
		for a, p := range s.prior {
			for b, q := range m.other(i).prior {
				sum += m.t / 2 * p * q * m.g(m.product(a, b))
			}
		}
		sum += m.meanG(s, s.mu)
	}
	return sum
}

// twoLabels sets dst to the model, which must have two labels.
func (m *model) twoLabels(dst *spectral.Model) *spectral.Model {
	if len(m.deviations) > 0 {
		within, between := [2]float64{m.pairRate(0, 0), m.pairRate(1, 1)}, m.pairRate(0, 1)
		*dst = *spectral.FromRates(m.sides[0].prior[0], [2][2]float64{{within[0], between}, {between, within[1]}}, m.t)
		dst.Revealed = m.revealed
		return dst
	}
	*dst = spectral.Model{
		C: m.c, Delta: m.delta, T: m.t, Labels: [2]float64(m.labels),
		Uninformative: m.priorIsFixed(), KS: m.ks, Sides: dst.Sides[:0],
	}
	for _, s := range m.sides {
		dst.Sides = append(dst.Sides, spectral.Side{P: s.prior[0], Mean: s.mean, Mu: s.mu})
	}
	return dst
}

// rateMatrix returns the model as a matrix of rates.
func (m *model) rateMatrix() population.Model {
	g, q := population.Model{Degrees: m.degrees, Revealed: m.revealed}, len(m.sides[0].prior)
	for a := range q {
		row := make([]float64, q)
		for b := range row {
			row[b] = m.t * m.pairRate(a, b)
		}
		g.Rates = append(g.Rates, row)
	}
	for _, s := range m.sides {
		side := population.Side{Prior: slices.Clone(s.prior)}
		if len(m.labels) > 0 {
			side.Values = slices.Clone(m.labels)
		}
		for _, atom := range s.mu {
			source := make([]float64, q)
			for a, x := range m.labels {
				source[a] = atom.Mass * m.rate(x*atom.At)
			}
			side.Sources = append(side.Sources, source)
		}
		g.Sides = append(g.Sides, side)
	}
	return g
}
