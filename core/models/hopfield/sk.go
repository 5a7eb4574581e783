package hopfield

import (
	"math"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/parisi"
)

func skKernel() kernel.Kernel {
	m := overlapParam("magnetisation")
	m.Symbol, m.Default = "magnetisation m", kernel.Num(0)
	return kernel.Kernel{
		NewSolver: solverOf(solveSK),
		Description: kernel.Description{
			Name: "sk", Version: version,
			Summary:     "Sherrington–Kirkpatrick model at fixed magnetisation, on the same Parisi solver",
			Conventions: "Couplings have variance 1/N, so the glass temperature is 1 and f is −0.7632 at T = 0. f does not include the field's energy.",
			Params:      []kernel.Param{temperatureParam(), m, stepsParam(), tolParam()},
			Columns: append([]kernel.Column{
				number("free_energy", "free energy f", "free energy a spin at magnetisation m"),
				number("energy", "energy", "energy of the couplings, a spin"),
				number("field", "field", "∂f/∂m: the external field that gives m"),
			}, supportColumns()...),
			Figures: []kernel.Figure{{Axes: []string{"T", "m"}, Value: "free_energy"}},
			Blocks:  []kernel.BlockRule{{Points: 8}},
		},
	}
}

func solveSK(s *parisi.Solver, req *kernel.Request, out *kernel.Result) error {
	t, m := req.Point[0].Number, req.Point[1].Number
	p := parisi.Problem{Coupling: parisi.SK{}, T: t, M: []float64{math.Abs(m)}, Steps: stepsOf(req.Point[2])}
	found, err := s.Solve(p, goalOf(req.Point[3].Number))
	if err != nil {
		return err
	}
	v := out.Values
	v[0], v[1], v[2], out.Error = -found.Value-t*math.Ln2, 0-found.Energy, odd(found.Field, m), found.Error
	support(v[3:], &found, m*m)
	return detail(s, p, m, func(*parisi.Solution) float64 { return 0 }, req, out)
}
