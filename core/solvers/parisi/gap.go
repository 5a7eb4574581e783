package parisi

import (
	"math"
	"slices"
)

// Gap bounds, by convexity, how far the objective at a Hopfield law lies above
// its minimum TΦ. It is a floating-point bound, and NaN below T = 1e-7, where rounding swamps it.
//
// The objective's derivative in the law is the potential U(w) = ½∫(αR − z⁻¹)dw,
// and the bound is β·(max U − mean U), with the mean under the law.
func (s *Solver) Gap(l *Law, h Hopfield) (float64, error) {
	t, ms, g := l.problem.T, l.problem.M, &s.ising
	if t < 1e-7 {
		return math.NaN(), nil
	}
	if meanSquare(ms) == 1 {
		return 0, nil
	}
	g.grade = fine
	if err := g.evaluate(&l.Staircase, t, ms, plain); err != nil {
		return 0, err
	}
	// Beyond αR(1) the potential falls. Far beyond the law, 1 − z is all but zero.
	top := l.Top()
	end := max(top+h.Alpha*t*g.topChi/(1-g.topChi), top+t*t/100)
	split, atoms := l.surround(t, min(end-top, 20*t*t))
	if err := g.evaluate(&split, t, ms, withDeficits); err != nil {
		return 0, err
	}

	// d is D(w), which rises by x a unit of overlap and is 1 at w = 1.
	n := len(split.X)
	d := 1 - g.topChi
	for i, x := range split.X {
		d -= x * (g.atoms[i].spare - g.atoms[i+1].spare)
	}
	if !(d > 0) {
		return math.Inf(1), nil
	}
	potential := make([]float64, n+1)
	v, r, highest := split.Floor, h.Alpha*g.bottom/(d*d), 0.0
	for i, gap := range split.Gap {
		spare := g.atoms[i].spare
		dz := spare - g.atoms[i+1].spare
		next := d + split.X[i]*dz
		sphere := r*dz + h.Alpha*dz*dz/(d*d)*logRemainder(1-next/d)
		rise := (sphere - (v+gap)*dz + gap*spare - g.deficits[i]) / 2
		before := dz * (r - v) / 2
		v, r, d = v+gap, r+h.Alpha*dz/(d*next), next
		potential[i+1] = potential[i] + rise
		highest = max(highest, potential[i+1], potential[i]+crest(rise, before, dz*(r-v)/2))
	}
	highest = max(highest, potential[n]+max(0, end-v)*g.atoms[n].spare/2)

	mean, below := 0.0, 0.0
	for i, at := range atoms {
		upTo := 1.0
		if i < len(l.X) {
			upTo = t * l.X[i]
		}
		mean, below = mean+(upTo-below)*potential[at], upTo
	}
	return max(0, highest-mean)/t + 1e-14*(1+end/t), nil
}

// crest is the peak of the cubic on [0, 1] that starts at 0 and ends at rise with these slopes, or 0 if it has none.
func crest(rise, before, after float64) float64 {
	if !(before > 0 && after < 0) {
		return 0
	}
	u := before / (before - after)
	return u*u*(3-2*u)*rise + u*(1-u)*(before*(1-u)-after*u)
}

// surround returns the same law on a finer staircase that runs from near zero to
// beyond the top, and the places of the law's atoms in it.
func (l *Law) surround(t, beyond float64) (split Staircase, atoms []int) {
	cut := func(gap, x, above float64) {
		growth := math.Log1p(gap / (t*t + above))
		parts := 8 + int(4*growth)
		for j := parts - 1; j >= 0; j-- {
			scale := (t*t + above) * math.Exp(growth*float64(j)/float64(parts))
			split.Gap, split.X = append(split.Gap, scale*math.Expm1(growth/float64(parts))), append(split.X, x)
		}
		atoms = append(atoms, len(split.X))
	}
	above := make([]float64, len(l.X)+1)
	for i := len(l.X) - 1; i >= 0; i-- {
		above[i] = above[i+1] + l.Gap[i]
	}
	split.Floor = l.Floor / 1000
	if l.Floor > 0 {
		cut(l.Floor-split.Floor, 0, above[0])
		last := len(split.X) - 1
		gaps := approach(split.Gap[last])
		slices.Reverse(gaps)
		split.Gap, split.X = append(split.Gap[:last], gaps...), append(split.X, make([]float64, len(gaps)-1)...)
		atoms[0] = len(split.X)
	} else {
		atoms = append(atoms, 0)
	}
	for i, gap := range l.Gap {
		cut(gap, l.X[i], above[i+1])
	}
	const parts = 16
	for _, gap := range append(approach(beyond/parts), slices.Repeat([]float64{beyond / parts}, parts-1)...) {
		split.Gap, split.X = append(split.Gap, gap), append(split.X, 1/t)
	}
	return split, atoms
}

// approach cuts a gap into parts that double. A barely unstable atom has the potential's peak close beside it.
func approach(gap float64) []float64 {
	const halvings = 14
	parts := []float64{math.Ldexp(gap, -halvings)}
	for i := range halvings {
		parts = append(parts, math.Ldexp(gap, i-halvings))
	}
	return parts
}
