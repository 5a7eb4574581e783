// Package hopfield holds the kernels that rest on the Parisi solver: the Hopfield
// model's slices, phases and capacity, its fixed-radius and several-pattern forms, and the SK model.
//
// Λ(m) is the log partition function a spin at overlap m with the binary pattern,
// and field(m) = m − TΛ′(m). Every point is solved from cold, so that its digits
// do not depend on the sweep that it is part of.
package hopfield

import (
	"math"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/parisi"
)

// version is that of every kernel here, since they share one solver.
const version = "2"

// Kernels lists the package's kernels.
func Kernels() []kernel.Kernel {
	return []kernel.Kernel{hopfieldKernel(), capacityKernel(), mixedKernel(), typesKernel(), skKernel()}
}

func within(low, high float64) kernel.Range {
	return kernel.Range{Min: kernel.Closed(low), Max: kernel.Closed(high)}
}

func positive(high float64) kernel.Range {
	return kernel.Range{Min: kernel.Open(0), Max: kernel.Closed(high)}
}

func alphaParam(r kernel.Range) kernel.Param {
	return kernel.Param{Name: "alpha", Aliases: []string{"α"}, Symbol: "load α", Help: "Gaussian patterns a spin", Range: r, Required: true}
}

func temperatureParam() kernel.Param {
	return kernel.Param{Name: "T", Aliases: []string{"temperature"}, Symbol: "temperature T", Help: "temperature", Range: within(0, 100), Required: true}
}

func overlapParam(help string) kernel.Param {
	return kernel.Param{Name: "m", Symbol: "overlap m", Help: help, Range: within(-1, 1)}
}

func stepsParam() kernel.Param {
	return kernel.Param{
		Name: "steps", Symbol: "steps", Help: "steps of replica symmetry breaking; 0 is replica symmetric",
		Shape: kernel.Integer, Range: within(0, parisi.MostSteps), Words: []string{"full"}, Default: kernel.Named("full"),
	}
}

func tolParam() kernel.Param {
	return kernel.Param{
		Name: "tol", Symbol: "tolerance", Help: "absolute error of the main value; most others are held to 100·tol",
		Range: within(1e-12, 1e-4), Default: kernel.Num(1e-9),
	}
}

func number(name, symbol, help string) kernel.Column {
	return kernel.Column{Name: name, Symbol: symbol, Help: help}
}

// supportColumns describe the optimal law of the overlap, and support fills them.
func supportColumns() []kernel.Column {
	return []kernel.Column{
		number("q_min", "lowest overlap q", "lower end of the overlap's support, to 1e-4"),
		number("q_max", "highest overlap q", "upper end of the overlap's support, to 1e-4"),
		{Name: "rsb", Symbol: "symmetry broken", Help: "whether replica symmetry is broken", Type: kernel.Flag},
	}
}

func support(cells []float64, s *parisi.Solution, square float64) {
	// The support lies in [m², 1], which rounding alone could leave.
	cells[0] = min(max(s.QMin, square), 1)
	cells[1] = min(max(s.QMax, cells[0]), 1)
	cells[2] = 0
	if s.Broken {
		cells[2] = 1
	}
}

func stepsOf(v kernel.Value) int {
	if v.Word != "" {
		return parisi.Full
	}
	return int(v.Number)
}

// goalOf is what the columns promise at a tolerance.
func goalOf(tol float64) parisi.Goal {
	return parisi.Goal{Value: tol, Field: 100 * tol, Bulk: 100 * tol, Ends: 1e-4}
}

// finite is x, or NaN for an empty cell if x is infinite.
func finite(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.NaN()
	}
	return x
}

// odd extends to m a field that was found at |m|.
func odd(field, m float64) float64 {
	if m < 0 {
		field = -field
	}
	return finite(field)
}

// cold is a kernel.Solver that keeps scratch space but no warm starts.
type cold struct {
	parisi.Solver
	solve func(s *parisi.Solver, req *kernel.Request, out *kernel.Result) error
}

func (*cold) Reset() {}

func (c *cold) Solve(req *kernel.Request, out *kernel.Result) error {
	return c.solve(&c.Solver, req, out)
}

func solverOf(solve func(*parisi.Solver, *kernel.Request, *kernel.Result) error) func() kernel.Solver {
	return func() kernel.Solver { return &cold{solve: solve} }
}
