package sbm

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/population"
	"github.com/phasescan/phasescan/core/solvers/spectral"
)

// roundoff is the relative error within which a rate or a mean counts as zero.
const roundoff = 1e-15

// model is a point of any of the kernels. Two labels σ and σ' are joined at the rate
// c + delta·σσ'. The labels of potts are unit vectors to the corners of a simplex.
type model struct {
	c, delta, t float64
	ks          float64
	labels      []float64 // empty for potts
	sides       []side
	storage     [2]side // the memory behind sides
}

// side is one family of nodes.
type side struct {
	prior          []float64
	mean, variance float64
	mu             []spectral.Atom // ascending, and each with some mass
}

func (m *model) clear() { m.labels, m.sides = m.labels[:0], m.storage[:0] }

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
				if m.rate(m.product(a, b)) < 0 {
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

// priorIsFixed reports whether the prior is a fixed point: neither degrees nor side information tell labels apart.
func (m *model) priorIsFixed() bool {
	return m.delta == 0 || !slices.ContainsFunc(m.sides, func(s side) bool {
		return s.mean != 0 && m.t != 0 || slices.ContainsFunc(s.mu, func(a spectral.Atom) bool { return a.At != 0 })
	})
}

// setKS sets the Kesten–Stigum ratio from the other parameters.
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
func (m *model) rateMatrix() (*population.Model, error) {
	g := &population.Model{Uninformative: m.priorIsFixed(), KS: m.ks}
	q, degree := len(m.sides[0].prior), 0.0
	for a := range q {
		row := make([]float64, q)
		for b := range row {
			row[b] = m.t * m.rate(m.product(a, b))
			degree = max(degree, row[b]*m.sides[0].prior[b], row[b]*m.other(0).prior[b])
		}
		g.Rates = append(g.Rates, row)
	}
	for _, s := range m.sides {
		side := population.Side{Prior: s.prior}
		if len(m.labels) > 0 {
			side.Values = m.labels
		}
		for _, atom := range s.mu {
			source := make([]float64, q)
			for a, x := range m.labels {
				source[a] = atom.Mass * m.rate(x*atom.At)
			}
			side.Sources, degree = append(side.Sources, source), max(degree, slices.Max(source))
		}
		g.Sides = append(g.Sides, side)
	}
	if degree > maxSampledDegree {
		return nil, fmt.Errorf("a degree of %.3g is over population dynamics' limit of %g", degree, maxSampledDegree)
	}
	return g, nil
}
