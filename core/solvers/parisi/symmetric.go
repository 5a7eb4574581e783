package parisi

import (
	"math"

	"github.com/phasescan/phasescan/core/scalar"
)

// chill is the least temperature, against the field's spread, that a
// replica-symmetric or stepped solution is computed at. It changes them by its square.
const chill = 2e-7

// frozen is the part of the raised temperature that stands for T = 0 in the replicon, which is infinite there.
const frozen = 1e-200

// symmetric solves the replica-symmetric problem, and leaves its staircase in s.stairs.
func (s *Solver) symmetric(p Problem) (Solution, error) {
	st, g := &s.stairs, &s.ising
	st.resize(0)
	g.fields = resize(g.fields, len(p.M))
	spread, t := 0.0, p.T
	start, step := math.Log(0.3), 0.5
	if n := p.Near; n != nil && n.Variance > 0 && n.Field > 0 && !math.IsInf(n.Field, 0) {
		start, step = math.Log(n.Variance), 0.05
		g.fields[0], spread = n.Field, math.Sqrt(n.Variance+p.T*p.T)
	}
	at := func(v float64) error {
		st.Floor, t = v, max(p.T, chill*math.Sqrt(v))
		for i, m := range p.M {
			if now := math.Sqrt(v + t*t); spread > 0 {
				g.fields[i] *= min(now/spread, 1.5)
			} else {
				g.fields[i] = t*math.Atanh(m) + math.Sqrt(2*v)*math.Erfinv(m)*math.Sqrt(v)/now
			}
		}
		spread = math.Sqrt(v + t*t)
		err := g.evaluate(st, t, p.M, plain)
		if t > p.T {
			g.bottom = 1 - p.T*g.chi
		}
		return err
	}
	free := false // of any frozen field
	if meanSquare(p.M) == 0 && p.T > 0 {
		free = excess(p.Coupling, 1/p.T, 1/p.T, 0) < 1e-14
	}
	var err error
	if free {
		err = at(0)
	} else {
		high := math.Log(p.Coupling.ceiling()) - 1e-12
		_, err = scalar.Descend(func(logV float64) (float64, error) {
			err := at(math.Exp(logV))
			return excess(p.Coupling, math.Sqrt(g.bottom/st.Floor), g.chi, st.Floor), err
		}, min(high-step, start), step, -740, high, 1e-13)
	}
	if err != nil {
		return Solution{}, err
	}
	gain := math.Sqrt(g.bottom / st.Floor)
	if a, b := p.Coupling.closure(g.chi, st.Floor); free || b < 0.5 || g.bottom < 1e-9*(1-b) {
		gain = (1 - b) / a
	}
	out := s.report(p, p.T, gain)
	// K goes as 1/T wherever the temperature is raised.
	out.Replicon = 1 - g.atoms[0].chi2/(gain*gain)*t/max(p.T, frozen*t)
	return out, nil
}
