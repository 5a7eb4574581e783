package population

import (
	"math"
	"slices"
)

// Estimate is a mean with its one-sigma error.
type Estimate struct{ Value, Error float64 }

var missing = Estimate{math.NaN(), math.NaN()}

// beyond reports whether the estimate is more than this many errors from zero.
func (e Estimate) beyond(sigmas float64) bool { return math.Abs(e.Value) > sigmas*e.Error }

func difference(a, b Estimate) Estimate {
	return Estimate{a.Value - b.Value, math.Hypot(a.Error, b.Error)}
}

// measurement is the record of one fixed point, either at a fixed u or at a fixed strength.
type measurement struct {
	// strength is w, or zero for a fixed u.
	strength, u float64
	groupSize   int
	samples     []sample
	mean        sample
	summaries   [quantities]summary
}

// logStrength is the coordinate along the curve.
func (m *measurement) logStrength() float64 { return math.Log(m.strength) }

// extend records more sweeps, after discarding some.
func (m *measurement) extend(d *dynamics, discard, sweeps int) error {
	// mostSNR bounds the work if a population at a fixed strength loses all its power by chance.
	const mostSNR = 4 * lastSNR
	m.groupSize = d.groupSize()
	for i := range discard + sweeps {
		u := m.u
		if m.strength > 0 {
			u = math.Exp(min(d.pinnedLogControl(m.strength, d.power()), d.logControlAt(mostSNR)))
		}
		s, err := d.sweep(u)
		if err != nil {
			return err
		}
		if i >= discard {
			m.samples = append(m.samples, s)
		}
	}
	m.summarise(d.path)
	return nil
}

// summarise sets the means and their errors. At a fixed strength, u follows from the mean power, which has less bias
// than the mean u. The sweeps get their linear shares in what is derived, so that errors follow as for any mean.
func (m *measurement) summarise(p *path) {
	for q := range logControl {
		m.summariseOne(q)
	}
	mean := m.mean
	for i := range m.samples {
		s := &m.samples[i]
		if s[freeEnergy] = s[sweepFreeEnergy]; m.strength > 0 {
			s[logControl] = p.pinnedLogControl(m.strength, mean[power]) - (s[power]/mean[power]-1)/(p.exponent*float64(len(p.Sides)))
			s[logSlope] = math.Log(mean[slope]) + s[slope]/mean[slope] - 1
			if p.pinnedLogControl(m.strength, mean[power]) < math.Log(p.end) {
				s[freeEnergy] += mean[slope] * (s[logControl] - s[usedLogControl])
			} else {
				s[freeEnergy] += mean[slope] * (math.Log(p.end) - s[usedLogControl])
			}
		}
	}
	for q := logControl; q < quantities; q++ {
		m.summariseOne(q)
	}
}

func (m *measurement) summariseOne(q quantity) {
	var weights sample
	weights[q] = 1
	m.summaries[q] = m.combination(&weights)
	m.mean[q] = m.summaries[q].mean
}

// combination summarises a weighted sum of quantities.
func (m *measurement) combination(weights *sample) summary {
	series := make([]float64, len(m.samples))
	for q, weight := range weights {
		for i := 0; weight != 0 && i < len(series); i++ {
			series[i] += weight * m.samples[i][q]
		}
	}
	return summarise(series)
}

func (m *measurement) estimate(q quantity) Estimate {
	return Estimate{m.mean[q], m.summaries[q].sampling()}
}

// settled reports whether the run is long enough for its errors. A spread below resolution needs no more sweeps.
func (m *measurement) settled(resolution float64) bool {
	return !slices.ContainsFunc([]quantity{freeEnergy, accuracy, overlapX, overlapY}, func(q quantity) bool {
		return !m.summaries[q].long() && m.summaries[q].deviation > resolution*math.Abs(m.mean[q])
	})
}
