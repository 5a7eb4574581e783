package hopfield

import (
	"fmt"
	"math"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/scalar"
	"github.com/phasescan/phasescan/core/solvers/parisi"
)

func capacityKernel() kernel.Kernel {
	var columns []kernel.Column
	for _, c := range []kernel.Column{
		number("alpha_c", "capacity α_c", "the largest load with a retrieval well; 0 for T ≥ 1"),
		number("m_c", "contact overlap m_c", "the overlap at which the well vanishes"),
		number("alpha_m", "first-order load α_m", "the load at which the well's floor equals Λ(0)"),
		number("alpha_at", "de Almeida–Thouless load", "the load at which the retrieval state's replicon vanishes; only for 0 < T < 0.0251"),
	} {
		columns = append(columns, c, number(c.Name+"_error", "error", "estimated absolute error of "+c.Name))
	}
	return kernel.Kernel{
		NewSolver: solverOf(solveCapacity),
		Description: kernel.Description{
			Name: "hopfield-capacity", Version: version,
			Summary:     "Hopfield model: the capacity, first-order and stability lines at one temperature",
			Conventions: "The loads at which the phases of the hopfield kernel change, found directly.",
			Params:      []kernel.Param{temperatureParam(), stepsParam(), tolParam()},
			Columns:     columns,
			Figures:     []kernel.Figure{{Axes: []string{"T", "steps"}, Value: "alpha_c"}},
		},
	}
}

// estimate is a value and its absolute error.
type estimate struct{ value, err float64 }

func solveCapacity(s *parisi.Solver, req *kernel.Request, out *kernel.Result) error {
	t, tol := req.Point[0].Number, req.Point[2].Number
	if t >= 1 {
		out.Values[0], out.Values[1], out.Error = 0, 0, 0
		return nil
	}
	// Closer to T = 1 the well drowns in rounding, but loads go as (1 − T)² and m_c as its root.
	const closest = 1e-5
	nearness := min(1, (1-t)/closest)
	c := capacity{landscape: landscape{solver: s, t: min(t, 1-closest), tol: tol, signOnly: true}, progress: req.Progress}
	found, err := c.lines(stepsOf(req.Point[1]))
	if err != nil {
		return err
	}
	for i, e := range found {
		if nearness < 1 {
			factor := math.Pow(nearness, [...]float64{2, 0.5, 2, 2}[i])
			e = estimate{e.value * factor, (e.err + closest*e.value) * factor}
		}
		if allowed := [...]float64{tol, 100 * tol, 100 * tol, 100 * tol}[i]; e.err > allowed {
			return fmt.Errorf("the error of %s is still %.1e", capacityKernel().Columns[2*i].Name, e.err)
		}
		out.Values[2*i], out.Values[2*i+1] = e.value, e.err
	}
	out.Error = out.Values[1]
	return nil
}

// capacity searches the landscapes of one temperature for the loads at which they change.
type capacity struct {
	landscape
	progress func() error
}

// lines returns alpha_c, m_c, alpha_m and alpha_at.
func (c *capacity) lines(steps int) (found [4]estimate, err error) {
	cold := 1 - c.t
	c.alpha, c.steps = min(0.25*cold*cold, 0.13), 0
	peak, err := c.peak()
	if err != nil {
		return found, err
	}
	if found[0], found[1], err = c.contact(c.symmetric(), peak.X, 0.1, 2e-15); err != nil {
		return found, err
	}
	if _, err = c.symmetric()(math.Atanh(found[1].value)); err != nil {
		return found, err
	}
	symmetric, unstable := found[0].value, c.last.Replicon < 0 || c.t == 0
	if unstable && steps != 0 {
		if found[0], found[1], err = c.contact(c.lift(steps, c.tol/2, 1), math.Atanh(found[1].value), 2.5e-3, 1e-11); err != nil {
			return found, err
		}
	}

	found[3] = estimate{math.NaN(), math.NaN()}
	if unstable && c.t > 0 {
		found[3], err = c.load(symmetric*0.9, 0.05, symmetric*(1-1e-13), func() (estimate, error) {
			star, err := c.star()
			// The replicon follows 1 − m, of which rounding leaves only so much.
			return estimate{star.replicon, 1e-11 + 2e-16/max(1-star.m, 1e-16)}, err
		})
		if err != nil {
			return found, err
		}
	}

	c.steps = steps
	found[2], err = c.load(symmetric*(0.38+0.17*c.t), 0.05, symmetric, func() (estimate, error) {
		star, err := c.star()
		if err != nil {
			return estimate{}, err
		}
		zero, _, err := c.zero(c.tol)
		return estimate{star.tLambda - zero.tLambda, star.err + zero.err}, err
	})
	return found, err
}

// star is the floor of the well, or the lift's peak if rounding hides the well.
func (c *capacity) star() (state, error) {
	peak, err := c.peak()
	if err != nil || peak.Y <= 0 {
		return c.state(0), err
	}
	return c.stationary(peak, outer)
}

// load finds the load at which a falling indicator is zero, and leaves it in c.alpha.
// The first step from start is the given part of it, and no load exceeds most.
func (c *capacity) load(start, step, most float64, indicator func() (estimate, error)) (estimate, error) {
	var last estimate
	var seen []scalar.Sample
	root, err := scalar.Descend(func(logAlpha float64) (y float64, err error) {
		if err := c.progress(); err != nil {
			return 0, err
		}
		c.alpha = math.Exp(logAlpha)
		last, err = indicator()
		seen = append(seen, scalar.Sample{X: logAlpha, Y: last.value})
		return last.value, err
	}, math.Log(start), step, -80, math.Log(most), c.tol/10)
	// The flattest chord that noise cannot swamp turns the indicator's error into the load's.
	slope := math.Inf(1)
	for _, s := range seen {
		if apart := math.Abs(s.X - root); apart > 1e-6 {
			slope = min(slope, math.Abs(s.Y-last.value)/apart)
		}
	}
	return estimate{c.alpha, c.alpha * (1e-14 + 1.5*(math.Abs(last.value)+last.err)/slope)}, err
}

// contact finds the load at which the lift's peak, now near u, touches zero, and the overlap there.
// noise is the lift's error beyond what the solver reports.
func (c *capacity) contact(lift scalar.Func, u, step, noise float64) (alpha, m estimate, err error) {
	width := 0.006 * min(u, 2)
	alpha, err = c.load(c.alpha, step, 2, func() (estimate, error) {
		height, err := summit(lift, &u, width)
		return estimate{height, noise + c.last.SlopeError/c.m[0]}, err
	})
	// Narrower stencils show the error in the peak's place.
	m = estimate{math.NaN(), math.Inf(1)}
	for i := 0; err == nil && i < 7 && !(m.err < 20*c.tol); i, width = i+1, width/2 {
		_, err = summit(lift, &u, width)
		if now := math.Tanh(u); i == 0 {
			m.value = now
		} else if change := 2*math.Abs(now-m.value) + alpha.err + 1e-11; change < m.err || i < 3 {
			m = estimate{now, change}
		}
	}
	return alpha, m, err
}
