package parisi

import (
	"fmt"
	"math"
)

// Solver owns the scratch space of one thread. No solve depends on an earlier one.
type Solver struct {
	ising  ising
	stairs Staircase
	newton newton
	smooth smooth
	steps  stepped
	ms     []float64
}

// Solve finds the optimum of p, or fails if it cannot meet the goal.
func (s *Solver) Solve(p Problem, goal Goal) (Solution, error) {
	m, size := p.M[0], math.Sqrt(meanSquare(p.M))
	s.ising.grade = normal
	// Faint magnetisations change nothing but the field, which is linear in them. They drown in rounding.
	faint := size < 1e-13
	if faint {
		s.ms = resize(s.ms, len(p.M))
		clear(s.ms)
		p.M = s.ms
	}
	out, err := s.symmetric(p)
	if err == nil && p.Steps != 0 && (out.Replicon < 0 || p.T == 0 && size < 1) {
		out, err = s.broken(p, goal, out)
	}
	if err != nil {
		return Solution{}, err
	}
	if faint {
		out.Field = m / out.Chi
	}
	if !(out.Error <= goal.Value && out.SlopeError <= goal.Field) {
		return Solution{}, fmt.Errorf("the error is still %.1e in the free energy and %.1e in the field", out.Error, out.SlopeError)
	}
	return out, nil
}

func (s *Solver) broken(p Problem, goal Goal, symmetric Solution) (Solution, error) {
	if p.Steps != Full {
		// The best steps follow the slope of x, so they need a good start.
		goal.Value, goal.Field = min(goal.Value, 1e-8), min(goal.Field, 1e-5)
	}
	s.ising.grade = gradeFor(goal)
	out, resolved, err := s.full(p, goal, symmetric)
	if !resolved {
		s.stairs.resize(0)
		s.stairs.Floor = symmetric.Variance
	} else if p.Steps != Full {
		out, err = s.stepped(p, goal, out)
	}
	out.Replicon, out.Broken = symmetric.Replicon, true
	return out, err
}

// report reads the solution off the last evaluation, with the quadratic side at temperature t.
func (s *Solver) report(p Problem, t, gain float64) Solution {
	st, g := &s.stairs, &s.ising
	share, energy := p.Coupling.value(t, st, response{gain, g.chi, g.topChi})
	out := Solution{
		Value: g.value + share - p.T*math.Ln2, Energy: energy,
		Field: g.fields[0], Chi: g.chi, Variance: st.Top(),
		QMin: g.bottom, QMax: 1 - p.T*g.topChi,
	}
	if len(st.X) == 0 {
		out.QMin = out.QMax
	}
	if st.Floor == 0 && meanSquare(p.M) == 0 {
		out.QMin = 0
	}
	// The spatial sums are good to this, against the terms that they give.
	out.Error = 3e-14*(math.Abs(g.value)+p.T) + 2e-15*(math.Abs(share)+out.Variance)
	if len(st.X) > 0 {
		out.Error += g.grade.err * math.Sqrt(out.Variance)
	}
	return out
}
