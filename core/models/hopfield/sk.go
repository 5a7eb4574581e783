package hopfield

import (
	"math"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/parisi"
)

func skKernel() kernel.Kernel {
	m := overlapInput("magnetisation")
	m.Symbol, m.Default = "magnetisation m", kernel.Num(0)
	return kernel.Model[point, slice]{
		NewSolver: withSolver(solveSK),
		Inputs:    []kernel.Input[point]{temperatureInput, m, stepsInput, tolInput},
		Outputs: append([]kernel.Output[slice]{
			number("free_energy", "free energy f", "free energy per spin at magnetisation m", func(s *slice) float64 { return -s.Value - s.t*math.Ln2 }),
			number("energy", "energy", "energy of the couplings, per spin", func(s *slice) float64 { return 0 - s.Energy }),
			number("field", "field", "∂f/∂m: the external field that gives m", func(s *slice) float64 { return s.Field }),
		}, supportOutputs(func(s *slice) *slice { return s })...),
		Description: kernel.Description{
			Name: "sk", Version: version,
			Summary:     "Sherrington–Kirkpatrick model at fixed magnetisation, on the same Parisi solver",
			Conventions: "Couplings have variance 1/N, so the glass temperature is 1 and f is −0.7632 at T = 0. f does not include the field's energy.",
			Figures:     []kernel.Figure{{Axes: []string{"T", "m"}, Value: "free_energy"}},
			Blocks:      []kernel.BlockRule{{Points: 8}},
		},
	}.Kernel()
}

func solveSK(s *parisi.Solver, in *point, call *kernel.Call, out *slice) error {
	p := parisi.Problem{Covariance: skCovariance{}, T: in.t.Number, M: []float64{math.Abs(in.m.Number)}, Steps: in.stepCount()}
	found, err := s.Solve(p, tolerance(in.tol.Number))
	if err != nil {
		return err
	}
	*out, call.Error = newSlice(found, &p, 0, in.m.Number), found.Error
	return detail(s, p, out.m, call)
}
