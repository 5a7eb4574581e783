package spectral

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// newModel returns the model with labels ±1, or balanced ones.
func newModel(c, delta, t, p float64, balanced bool) *Model {
	m := &Model{C: c, Delta: delta, T: t, Labels: [2]float64{1, -1}, Sides: []Side{{P: p, Mean: 2*p - 1}}}
	if balanced {
		m.Labels, m.Sides[0].Mean = [2]float64{(1 - p) / max(p, 1-p), -p / max(p, 1-p)}, 0
	}
	return m.refresh()
}

// refresh works out the fields that follow from the others.
func (m *Model) refresh() *Model {
	m.KS, m.Uninformative = m.T*m.Delta*m.Delta/m.C, true
	for _, s := range m.Sides {
		m.Uninformative = m.Uninformative && s.Mean == 0 && len(s.Mu) == 0
		span := m.Labels[0] - m.Labels[1]
		m.KS *= math.Pow(s.P*(1-s.P)*span*span, float64(2/len(m.Sides)))
	}
	return m
}

// withSNR returns the model with t changed to give this Kesten–Stigum ratio.
func (m Model) withSNR(snr float64) *Model {
	m.T *= snr / m.KS
	m.KS = snr
	return &m
}

func (m *Model) String() string { return strings.ReplaceAll(fmt.Sprintf("%#v", *m), "spectral.", "") }

// draws makes random models, weighted toward the hard places.
type draws struct{ *rand.Rand }

func (d draws) between(lo, hi float64) float64 { return lo + (hi-lo)*d.Float64() }

func (d draws) logBetween(lo, hi float64) float64 {
	return math.Exp(d.between(math.Log(lo), math.Log(hi)))
}

func (d draws) sign() float64 { return float64(2*d.IntN(2) - 1) }

func (d draws) share() float64 {
	return [...]float64{
		0.5, d.between(0.001, 0.999), d.between(0.001, 0.999), d.logBetween(0.001, 0.5), 1 - d.logBetween(0.001, 0.5),
		0.5 + d.sign()*d.logBetween(1e-12, 0.1), 0.5 + d.sign()*0.499, 0.5 - 1/math.Sqrt(12) + d.sign()*d.logBetween(1e-6, 0.05),
	}[d.IntN(8)]
}

// contrast is Δ over its largest possible size.
func (d draws) contrast() float64 {
	return [...]float64{1, 1 - d.logBetween(1e-15, 0.1), d.logBetween(1e-4, 1), d.Float64(), d.Float64(), d.Float64()}[d.IntN(6)]
}

// offset is a distance from a threshold.
func (d draws) offset() float64 {
	return d.sign() * [...]float64{0, d.logBetween(1e-12, 1e-8), 1e-8, d.logBetween(1e-8, 0.5)}[d.IntN(4)]
}

// plain returns a model anywhere in 0 < ct ≤ 10,000.
func (d draws) plain(balanced bool) *Model {
	degree := [...]float64{d.logBetween(1e-3, 1e4), d.logBetween(0.5, 30), d.logBetween(0.5, 1e4), 1e4}[d.IntN(7)/2]
	t := [...]float64{1, d.logBetween(0.01, 100)}[d.IntN(2)]
	m := newModel(degree/t, d.sign()*degree/t, t, d.share(), balanced)
	if m.Delta > 0 && d.IntN(2) == 0 {
		m.Delta /= -m.Labels[0] * m.Labels[1]
	}
	m.Delta *= d.contrast()
	return m.refresh()
}

// near returns a model whose Kesten–Stigum ratio is snr.
func (d draws) near(snr float64, balanced bool) *Model {
	for {
		if m := d.plain(balanced).withSNR(snr); m.C*m.T <= 1e4 {
			return m
		}
	}
}

func (d draws) sideInformation() []Atom {
	mass := d.logBetween(1e-10, 3)
	if d.IntN(2) == 0 {
		return []Atom{{-1, mass}, {1, mass}}
	}
	return []Atom{{-d.Float64(), mass}, {d.Float64(), mass * d.Float64()}}
}

// model returns a model of any kind, but beside a spinodal only by chance.
func (d draws) model() *Model {
	balanced := d.IntN(2) == 0
	m := [...]func() *Model{
		func() *Model { return d.plain(balanced) },
		func() *Model { return d.near(d.logBetween(0.02, 5), balanced) },
		func() *Model { return d.near(1+d.offset(), balanced) },
	}[d.IntN(3)]()
	switch kind := d.IntN(8); {
	case kind == 0 && math.Abs(m.Delta) <= m.C:
		m.Sides[0].Mu = d.sideInformation()
		m.refresh()
	case kind == 2 && d.IntN(2) == 0 && math.Abs(m.Delta) <= m.C:
		m.Labels = [2]float64{1, [...]float64{0, d.between(-1, 0.9)}[d.IntN(2)]}
		m.Sides[0].Mean = m.Labels[1] + m.Sides[0].P*(1-m.Labels[1])
		if m.Labels[1] >= 0 && m.Delta > 0 {
			m.Delta = min(m.Delta*d.logBetween(1, 100), 1e4/m.T)
		}
		m.refresh()
	case kind == 1 && !balanced:
		p := d.share()
		m.Sides = append(m.Sides, Side{P: p, Mean: 2*p - 1})
		if d.IntN(4) == 0 {
			m.Sides[d.IntN(2)].Mu = d.sideInformation()
		}
		m.refresh()
	}
	return m
}

// withContrast returns the model with Δ changed to give this Kesten–Stigum ratio.
func (m Model) withContrast(snr float64) *Model {
	m.Delta *= math.Sqrt(snr / m.KS)
	m.KS = snr
	return &m
}
