package parisi

import (
	"fmt"
	"math"

	"github.com/phasescan/phasescan/core/scalar"
)

// full solves for full breaking, from the unstable symmetric solution that s.ising
// holds. If breaking is too slight to matter, resolved is false and that solution stands.
func (s *Solver) full(p Problem, goal Goal, symmetric Solution) (out Solution, resolved bool, err error) {
	c := &s.smooth
	c.Solver, c.Problem, c.square = s, p, meanSquare(p.M)
	v := symmetric.Variance
	computed := max(p.T, chill*math.Sqrt(v))
	thaw := s.thaw(p, goal, symmetric, computed)
	c.t = max(computed, thaw.t)
	instability := (1-symmetric.Replicon)*max(p.T, frozen*computed)/c.t - 1
	const least = 0.3 // the instability worth solving for at a raised temperature
	if onset := (1 + instability) * c.t; instability < least && (onset-p.T)*symmetric.Chi > 0.8*goal.Ends {
		// The support's lower end stays about where breaking sets in, which is too far from the symmetric overlap.
		c.t = max(computed, onset/(1.01+least))
		instability = onset/c.t - 1
	}
	if c.t > p.T && instability < least {
		symmetric.Error += 2 * thaw.value
		symmetric.SlopeError += 2 * thaw.slope
		return symmetric, false, nil
	}
	if p.Steps != Full && c.t > p.T {
		// The top step must still be wide against the temperature.
		scale := min(c.t*(1+instability), math.Sqrt(p.Coupling.stiffness()))
		colder := max(p.T, min(c.t, 0.05*scale/float64(p.Steps*p.Steps)))
		c.t, instability = colder, (1+instability)*c.t/colder-1
	}
	// The support is about instability·T² wide, or all of [0, v] at m = 0.
	slight := min(max(math.Sqrt(goal.slope())/2, 5e-6), 2e-5)
	narrow := func(width float64) (Solution, bool, error) {
		part := width / (c.t * c.t)
		symmetric.Error += part * part * part
		symmetric.SlopeError += part * part
		return symmetric, false, nil
	}
	if v < slight*c.t*c.t || c.square > 0 && instability < 1e-13 {
		return narrow(min(v, slight*c.t*c.t))
	}
	if c.ising.grade == rough && instability < 0.02 {
		c.ising.grade = normal
	}
	width, err := c.width(v, instability)
	if err != nil {
		return out, false, err
	}
	if width < slight*c.t*c.t {
		return narrow(width)
	}
	if err := c.start(width); err != nil {
		return out, false, err
	}
	if out, err = c.extrapolate(goal, symmetric.Energy); err != nil {
		return out, false, err
	}
	if c.t > p.T {
		out.Error += thaw.value
		out.SlopeError += thaw.slope
	}
	return out, true, nil
}

// thaw is the highest temperature that stands in for every lower one, and what that costs in accuracy.
type thaw struct{ t, value, slope float64 }

// thaw uses that the entropy is at most 1.7·T·P(0) for a density P of local
// fields, and that marginality holds P(0) below T/w².
func (s *Solver) thaw(p Problem, goal Goal, symmetric Solution, computed float64) thaw {
	stiffness, v := p.Coupling.stiffness(), symmetric.Variance
	if stiffness == 0 || computed > 0.02*math.Sqrt(v) {
		return thaw{}
	}
	density := 0.75 * computed * s.ising.atoms[0].chi2
	// The density moves with m, which gives the field's share of the error.
	leverage := 3 + (s.ising.strongestField()+math.Sqrt(v))/(v*density)
	value := min(goal.Value, goal.slope()/leverage, goal.energy(symmetric.Energy)) / 10
	t := min(max(math.Sqrt(value/(0.85*density)), math.Cbrt(2*value*stiffness)), 0.02*math.Sqrt(v))
	// The top of the support is at about 1 − 1.5·T·t/w², and never below the symmetric overlap.
	if p.T*symmetric.Chi > goal.Ends/2 {
		t = min(t, p.T+goal.Ends*stiffness/(3*p.T))
	}
	return thaw{t, value, value * leverage}
}

// width estimates V − v₀: it finds the foot's v₀ with the symmetric variance on top and x = 0.
func (c *smooth) width(v, instability float64) (float64, error) {
	if c.square == 0 {
		return v, nil
	}
	st := &c.stairs
	st.resize(1)
	st.X[0] = 0
	guess := instability * (2 + instability) * c.t * c.t / 1.6
	// The foot's equation is a small difference when m is.
	if c.square < 1e-3*v/(v+c.t*c.t) {
		c.ising.grade = fine
	}
	_, err := scalar.Descend(func(odds float64) (float64, error) {
		st.Floor, st.Gap[0] = v/(1+math.Exp(odds)), v/(1+math.Exp(-odds))
		err := c.ising.evaluate(st, c.t, c.M, plain)
		return c.foot(), err
	}, min(math.Log(guess/v), 1), 1, -80, 40, 0.1)
	return st.Gap[0], err
}

// start lays the coarsest staircase, with the slopes that marginality asks of x = 0.
func (c *smooth) start(width float64) error {
	c.cells = 2 * int(math.Ceil(math.Log1p(width/(c.t*c.t))/3.5))
	nw := &c.newton
	nw.z = append(resize(nw.z, c.cells), math.Log(width))
	if c.square > 0 {
		nw.z = append(nw.z, math.Log(c.stairs.Floor))
	}
	nw.r, nw.inverse, nw.central = resize(nw.r, len(nw.z)), nw.inverse[:0], false
	slopes := nw.z[:c.cells]
	clear(slopes)
	c.scale = 1
	for range 2 {
		if err := evaluate(c, nw.z, nw.r); err != nil {
			return err
		}
		largest := 0.0
		for i := range slopes {
			slopes[i] -= nw.r[i]
			largest = max(largest, slopes[i])
		}
		for i := range slopes {
			slopes[i] /= largest
		}
		c.scale *= largest
	}
	return nil
}

// extrapolate solves ever finer staircases until their limit meets the goal.
// energy is about the size of Solution.Energy.
func (c *smooth) extrapolate(goal Goal, energy float64) (Solution, error) {
	var table romberg
	base := c.cells / 2
	var out Solution
	valueTol := math.Sqrt(min(goal.Value, 1e-4)) / 100
	tol := min(goal.slope()/100, valueTol)
	for level, factor := range [...]int{2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64} {
		if level > 0 {
			c.refine(base * factor)
		}
		c.lay(c.newton.z)
		c.weigh(tol / valueTol)
		// Steps leave the value a small gradient, so it also feels the miss itself.
		gradient := math.Pow(min(1, math.Exp(c.newton.z[c.cells])/(c.t*c.t))/float64(c.cells), 2)
		newtonTol := min(tol, goal.Value/15/min(gradient, 1.0/36))
		c.watchEnergy(newtonTol / (goal.energy(energy) / 100))
		miss, err := c.newton.solve(c, newtonTol)
		if err != nil {
			return out, err
		}
		step := c.report(c.Problem, c.t, math.Sqrt(c.ising.atoms[0].chi2))
		step.SlopeError = miss
		inGain := miss * valueTol / tol
		step.Error += inGain*inGain + miss*gradient
		var bulk, ends float64
		out, bulk, ends = table.add(factor, step, c.t)
		if out.Error <= 0.8*goal.Value && out.SlopeError <= 0.8*goal.Field && bulk <= goal.Bulk && ends <= goal.Ends/2 && c.cells >= min(c.Steps, 8) {
			return out, nil
		}
	}
	return out, fmt.Errorf("finer staircases leave an error of %.1e in the free energy and %.1e in the field", out.Error, out.SlopeError)
}
