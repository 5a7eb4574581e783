package hopfield

import (
	"math"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/parisi"
)

func mixedKernel() kernel.Kernel {
	m := overlapParam("overlap with the binary pattern")
	m.Required = true
	return kernel.Kernel{
		NewSolver: solverOf(solveMixed),
		Description: kernel.Description{
			Name: "hopfield-mixed", Version: version,
			Summary:     "Hopfield slice at a fixed radius of the Gaussian patterns' auxiliary variables",
			Conventions: "γ = βv at radius v. The free radius gives Φ(m) = max over v of (α/2)(1 + log v − v) + Φmix(βv; m), and Λ = βm²/2 + Φ.",
			Params: []kernel.Param{
				alphaParam(positive(100)),
				{Name: "gamma", Aliases: []string{"γ"}, Symbol: "radius γ", Help: "β times the radius", Range: positive(1000), Required: true},
				m, tolParam(),
			},
			Columns: []kernel.Column{
				number("phi_mix", "Φ_{mix}", "Φmix(γ; m)"),
				number("h", "multiplier h", "−∂Φmix/∂m"),
				number("y_max", "top of the spherical path", "top of the optimal spherical path, to 1e-4"),
				number("y_low", "lower bound on it", "the lower bound on y_max that holds at every m"),
			},
			Figures: []kernel.Figure{{Axes: []string{"m", "gamma", "alpha"}, Value: "phi_mix"}},
			Blocks:  []kernel.BlockRule{{Points: 8}},
		},
	}
}

func solveMixed(s *parisi.Solver, req *kernel.Request, out *kernel.Result) error {
	c := parisi.Mixed{Alpha: req.Point[0].Number, Gamma: req.Point[1].Number}
	m, goal, radius := req.Point[2].Number, goalOf(req.Point[3].Number), c.Alpha*c.Gamma
	// The equation that defines y_low is that of the replica-symmetric solution at m = 0.
	low, err := s.Solve(parisi.Problem{Coupling: c, T: 1, M: []float64{0}}, goal)
	if err != nil {
		return err
	}
	goal.Bulk = math.Inf(1)
	p := parisi.Problem{Coupling: c, T: 1, M: []float64{math.Abs(m)}, Steps: parisi.Full}
	found, err := s.Solve(p, goal)
	if err != nil {
		return err
	}
	v := out.Values
	v[0], v[1], v[2], v[3], out.Error = found.Value, odd(found.Field, m), found.Variance/radius, low.Variance/radius, found.Error
	return detail(s, p, m, func(*parisi.Solution) float64 { return radius }, req, out)
}
