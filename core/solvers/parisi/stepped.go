package parisi

import (
	"math"
	"slices"
)

// MostSteps is the most steps that a Problem can ask for.
const MostSteps = 40

// stepped is the stationarity problem of a staircase with a given number of
// steps. The unknowns are the logarithms of each x, each gap and v₀.
type stepped struct {
	*Solver
	Problem
	t      float64 // the temperature that the Ising side is solved at
	narrow bool    // every step is narrow against the profile
	split  Staircase
}

// stepped solves for p.Steps steps, from the full solution that s.smooth holds.
func (s *Solver) stepped(p Problem, goal Goal, full Solution) (Solution, error) {
	c, st, g, k := &s.steps, &s.stairs, &s.ising, p.Steps
	c.Solver, c.Problem = s, p
	guesses, err := s.smooth.quantiser(k)
	if err != nil {
		return full, err
	}
	var miss float64
	for _, extra := range [...]float64{0.3, 0, 0.55} {
		guesses.lay(st, k, extra)
		c.t = max(p.T, min(1e-4*math.Sqrt(st.Gap[k-1]), math.Sqrt(min(goal.Value, 1e-4))/100))
		widest := slices.Max(st.Gap) / (c.t * c.t)
		if widest < 2e-4 {
			// Such steps change only the ends of the support, and the guess has those.
			err := g.evaluate(st, c.t, p.M, plain)
			full.QMin, full.QMax = g.bottom, 1-p.T*g.topChi
			full.SlopeError += widest * widest
			return full, err
		}
		c.narrow = widest < 0.05
		if miss, err = c.solve(min(goal.slope()/100, math.Sqrt(min(goal.Value, 1e-4))/1000), goal.energy(full.Energy)/100); err == nil {
			break
		}
	}
	if err == nil && c.narrow {
		err = g.evaluate(st, c.t, p.M, plain)
	}
	if err != nil {
		return full, err
	}
	// This form of E f″ at the top feels a raised temperature only by its square.
	g.atoms[k].spare, g.topChi = p.T*g.topChi, g.chi
	for i, x := range st.X {
		g.topChi -= x * (g.atoms[i].spare - g.atoms[i+1].spare)
	}
	out := s.report(p, p.T, math.Sqrt(g.bottom/st.Floor))
	out.SlopeError = miss
	out.Error += miss*miss + (c.t-p.T)*c.t*g.topChi
	return out, nil
}

// solve starts from c.stairs and leaves the solution there.
func (c *stepped) solve(tol, energyTol float64) (float64, error) {
	st, nw, k := &c.stairs, &c.newton, c.Steps
	nw.z, nw.weights, nw.inverse = resize(nw.z, 2*k+1), resize(nw.weights, 2*k+1), nw.inverse[:0]
	nw.central = c.narrow || k > 8
	nw.watched = resize(nw.watched, 2*k+1)
	top, scale := st.Top(), tol/energyTol/2
	spread := spread(top, c.t)
	for i, gap := range st.Gap {
		nw.z[i], nw.z[k+i] = math.Log(st.X[i]), math.Log(gap)
		nw.weights[i] = max(spread*gap/top, 1e-4*min(1, gap/(c.t*c.t)))
		nw.weights[k+i] = nw.weights[i]
		nw.watched[i], nw.watched[k+i] = -scale*gap*c.T*st.X[i], scale*gap*(1-c.T*st.X[i])
	}
	nw.z[2*k], nw.weights[2*k] = math.Log(st.Floor), spread*st.Floor/top
	nw.watched[2*k] = scale * st.Floor
	return nw.solve(c, tol)
}

func (c *stepped) residual(z, r []float64) error {
	st, g, k := &c.stairs, &c.ising, c.Steps
	for i := range k {
		st.X[i], st.Gap[i] = math.Exp(z[i]), math.Exp(z[k+i])
	}
	st.Floor = math.Exp(z[2*k])
	var err error
	if c.narrow {
		c.split.divide(st, 4)
		err = g.evaluate(&c.split, c.t, c.M, plain)
	} else {
		err = g.evaluate(st, c.t, c.M, withDeficits)
	}
	if err != nil {
		return err
	}
	w := math.Sqrt(st.Floor / g.bottom)
	r[2*k] = excess(c.Coupling, 1/w, g.chi, st.mean(c.T))
	for i, gap := range st.Gap {
		// z and q rise alike over a step, which gives w at both its ends.
		rate, lift := c.rise(i)
		fall := c.Coupling.kappa() * st.X[i] * gap
		low := fall/2 + math.Sqrt(fall*fall/4+1/rate)
		// They have the same mean too, and w is continuous.
		r[i] = (lift*low*low - logRemainder(fall/low)) / gap
		r[k+i] = math.Log(low/w) / gap
		w = 1 / (rate * low)
	}
	return nil
}

// rise returns the rise of z over step i, divided by its gap, and the mean of that rise, likewise.
func (c *stepped) rise(i int) (rate, lift float64) {
	g, gap := &c.ising, c.stairs.Gap[i]
	if c.narrow {
		// Differences of z would be mostly rounding, so integrate z′ = K by Boole's rule.
		for j, weight := range [...]float64{7, 32, 12, 32, 7} {
			part := weight / 90 * g.atoms[4*i+j].chi2
			rate += part
			lift += part * float64(4-j) / 4
		}
		return rate, lift
	}
	next := g.atoms[i+1].spare
	if i+1 == c.Steps {
		next = c.T * g.topChi
	}
	return (g.atoms[i].spare - next) / gap, (g.atoms[i].spare - g.deficits[i]/gap) / gap
}

// divide makes s the same law as whole, with each step cut into equal parts.
func (s *Staircase) divide(whole *Staircase, parts int) {
	s.Floor = whole.Floor
	s.resize(parts * len(whole.X))
	for i := range s.X {
		s.Gap[i], s.X[i] = whole.Gap[i/parts]/float64(parts), whole.X[i/parts]
	}
}
