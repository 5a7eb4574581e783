package parisi

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// detailSteps is how many steps stand for full breaking where an actual law is needed.
const detailSteps = 16

// Law is an optimal staircase.
type Law struct {
	Staircase
	Solution Solution
	// Q holds the overlap at each atom.
	Q []float64

	problem Problem
}

// Law solves for the staircase behind p: of p.Steps steps, or 16 for full breaking.
// It has a single atom where breaking is absent or below the goal.
func (s *Solver) Law(p Problem, goal Goal) (*Law, error) {
	if p.Steps == Full {
		p.Steps = detailSteps
	}
	out, err := s.Solve(p, goal)
	if err != nil {
		return nil, err
	}
	st := &s.stairs
	law := &Law{Staircase: Staircase{st.Floor, slices.Clone(st.Gap), slices.Clone(st.X)}, Solution: out, Q: []float64{out.QMax}, problem: p}
	if len(st.X) == 0 {
		return law, nil
	}
	if err := s.ising.evaluate(st, s.steps.t, p.M, plain); err != nil {
		return nil, err
	}
	law.Q = law.Q[:0]
	for _, m := range s.ising.atoms[:len(st.X)] {
		law.Q = append(law.Q, 1-m.spare)
	}
	law.Q = append(law.Q, out.QMax)
	return law, nil
}

// Variances returns the variance at each atom.
func (l *Law) Variances() []float64 {
	vs := []float64{l.Floor}
	for i, gap := range l.Gap {
		vs = append(vs, vs[i]+gap)
	}
	return vs
}

// LocalFields tabulates the density of the local field at the top of the law,
// for a plot: features narrower than a sixtieth of its spread are smoothed.
// Types with m = 1, whose fields are infinite, are left out.
func (s *Solver) LocalFields(l *Law) (ys, density []float64, err error) {
	const points = 200 // on each side
	g, ms, spread := &s.ising, l.problem.M, math.Sqrt(l.Top())
	if spread == 0 || slices.Min(ms) == 1 {
		return nil, nil, nil
	}
	t := max(l.problem.T, spread/60)
	st := Staircase{l.Floor, l.Gap, slices.Clone(l.X)}
	for i, x := range st.X {
		st.X[i] = min(x, 1/t)
	}
	if len(st.X) == 0 || spread < t/4 {
		// Nothing tilts the Gaussian.
		if err := g.evaluate(&st, max(l.problem.T, chill*spread), ms, plain); err != nil {
			return nil, nil, err
		}
		low, high := slices.Min(g.fields)-5*spread, g.strongestField()+5*spread
		h := (high - low) / (2 * points)
		ys, density = make([]float64, 2*points+1), make([]float64, 2*points+1)
		for _, field := range g.fields {
			gaussian(ys, min((field-low)/h, 1e15), spread/h)
			floats.AddScaled(density, 1/(h*float64(len(ms))), ys)
		}
		return floats.Span(ys, low, high), density, nil
	}

	// The first evaluation finds the fields, which say how wide the second must be.
	for _, how := range [...]mode{plain, wide} {
		if err := g.evaluate(&st, t, ms, how); err != nil {
			return nil, nil, err
		}
	}
	even, foot := slices.Clone(g.work.mass), &g.layers[g.depth-1].profile
	clear(g.work.mass)
	for _, field := range g.fields {
		g.anchor.place(foot, field/t, math.Sqrt(st.Floor)/t)
		floats.AddScaled(g.work.mass[g.anchor.from:][:len(g.anchor.odd)], 1/float64(len(ms)), g.anchor.odd)
	}
	g.forward(len(st.X), t, false, -1)
	even[0] *= 2
	h, stride := foot.h*t, len(even)/points+1
	last := (len(even) - 1) / stride * stride
	for j := -last; j <= last; j += stride {
		at := max(j, -j)
		mass := even[at] + math.Copysign(1, float64(j))*g.work.mass[at]
		ys, density = append(ys, float64(j)*h), append(density, max(0, mass/(2*h)))
	}
	return ys, density, nil
}
