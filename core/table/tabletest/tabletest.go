// Package tabletest has kernels with known answers, and solves sweeps of them in memory.
package tabletest

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
)

// Func is a solver with no state.
type Func func(p kernel.Point, out *kernel.Result) error

// Reset implements kernel.Solver.
func (Func) Reset() {}

// Solve implements kernel.Solver.
func (f Func) Solve(req *kernel.Request, out *kernel.Result) error { return f(req.Point, out) }

// New returns a kernel that solves with f.
func New(d kernel.Description, f Func) *kernel.Kernel {
	return &kernel.Kernel{Description: d, NewSolver: func() kernel.Solver { return f }}
}

// Range is a linear axis.
func Range(name string, from, to float64, count int64) grid.Axis {
	return grid.Axis{Name: name, From: from, To: to, Count: count}
}

// List is an axis of these numbers.
func List(name string, numbers ...float64) grid.Axis {
	a := grid.Axis{Name: name}
	for _, x := range numbers {
		a.Values = append(a.Values, kernel.Num(x))
	}
	return a
}

// Run is a sweep in memory.
type Run struct {
	*table.Memory
	// Rounds and Extra count the calls of Solve and their points.
	Rounds, Extra int

	driver *grid.Driver
}

// Start returns a run in which every point is pending.
func Start(tb testing.TB, k *kernel.Kernel, spec grid.Spec) *Run {
	tb.Helper()
	s, err := grid.New(&k.Description, spec)
	if err != nil {
		tb.Fatal(err)
	}
	r := &Run{Memory: table.NewMemory(s), driver: grid.NewDriver(s, k.NewSolver)}
	r.YAML = "kernel: " + k.Name + " # α\n"
	return r
}

// Advance solves count blocks from first on.
func (r *Run) Advance(tb testing.TB, first, count int64) *Run {
	tb.Helper()
	rows, err := r.driver.Solve(context.Background(), grid.Task{First: first, Count: count})
	if err != nil {
		tb.Fatal(err)
	}
	r.Put(first, rows)
	return r
}

// Finish solves the whole grid.
func (r *Run) Finish(tb testing.TB) *Run {
	tb.Helper()
	return r.Advance(tb, 0, r.Sweep().Blocks())
}

// Sweep returns a finished run over these axes.
func Sweep(tb testing.TB, k *kernel.Kernel, axes ...grid.Axis) *Run {
	tb.Helper()
	return Start(tb, k, grid.Spec{Axes: axes}).Finish(tb)
}

// Solve answers one round of refinement.
func (r *Run) Solve(ctx context.Context, _ int, points []kernel.Point) (*grid.Rows, error) {
	r.Rounds, r.Extra = r.Rounds+1, r.Extra+len(points)
	return r.driver.Solve(ctx, grid.Task{Points: points})
}

// The lines of Magnet, each as a function that is zero on it.
var (
	Glass   = func(x, y float64) float64 { return y - 1 - math.Sqrt(x) }
	Well    = func(x, y, s float64) float64 { return 1 - y - math.Sqrt(x/(0.14*s)) }
	Depth   = func(x, y, s float64) float64 { return 1 - y - math.Sqrt(x/(0.05*s)) }
	Replica = func(x, y float64) float64 { return 1 - (0.002+1.2*x*x)/y }
)

// Magnet is a caricature of the Hopfield model on the plane of x and y, stretched
// by s. It is outside its domain where x > edge·(1 + y), and fails where y = fail.
func Magnet() *kernel.Kernel {
	const paramagnet, glass, metastable, stable = "paramagnet", "spin_glass", "metastable_retrieval", "stable_retrieval"
	d := kernel.Description{
		Name: "magnet", Version: "1",
		Params: []kernel.Param{
			{Name: "x", Symbol: "load α", Default: kernel.Num(0.1)},
			{Name: "y", Symbol: "temperature T", Default: kernel.Num(0.3)},
			{Name: "s", Symbol: "stretch s_0", Default: kernel.Num(1)},
			{Name: "m", Symbol: "overlap m"},
			{Name: "edge"},
			{Name: "fail"},
			{Name: "steps", Shape: kernel.Integer, Words: []string{"full"}, Default: kernel.Named("full")},
			{Name: "mu", Shape: kernel.Table, Width: 2},
		},
		Columns: []kernel.Column{
			{Name: "height", Symbol: "height TΛ"},
			{Name: kernel.PhaseColumn, Type: kernel.Category, Levels: []string{paramagnet, glass, metastable, stable}},
			{Name: "glass"}, {Name: "margin"}, {Name: "depth"}, {Name: "replicon"},
			{Name: "cold", Type: kernel.Flag},
		},
		Lines: []kernel.Line{
			{Name: "glass", Label: "T_g = 1 + √α", Column: "glass", Between: [][2]string{{paramagnet, glass}}},
			{Name: "capacity", Label: "capacity α_c", Column: "margin", Between: [][2]string{{glass, metastable}}},
			{Name: "first_order", Label: "first order α_M", Column: "depth", Between: [][2]string{{metastable, stable}}},
			{Name: "at", Label: "de Almeida–Thouless", Column: "replicon"},
		},
		Figures: []kernel.Figure{{Axes: []string{"x", "y"}, Value: kernel.PhaseColumn, Landscape: "m", Profile: "height"}},
		Blocks:  []kernel.BlockRule{{Points: 64}},
	}
	return New(d, func(p kernel.Point, out *kernel.Result) error {
		x, y, s, m := p[0].Number, p[1].Number, p[2].Number, p[3].Number
		switch {
		case p[4].Set && x > p[4].Number*(1+y):
			return kernel.Outside("x is too large")
		case p[5].Set && y == p[5].Number:
			return errors.New("=SUM(A1), \"<b>bad</b>\"\nsecond line")
		}
		v := out.Values
		v[0] = -y + x/3 + p[6].Number/50 + m*m*(Depth(x, y, s)/10-(1-m*m)*(1-m*m)/5)
		v[1], v[2], v[3], v[6], out.Error = 0, Glass(x, y), Well(x, y, s), 0, 1e-10
		if v[2] < 0 {
			v[1] = 1
		}
		if v[3] > 0 {
			if v[1], v[4] = 2, Depth(x, y, s); v[4] > 0 {
				v[1] = 3
			}
			if y > 0 {
				v[5] = Replica(x, y)
			}
		}
		if y < 0.5 {
			v[6] = 1
		}
		return nil
	})
}

// Threshold is where the phase of Noisy changes along x.
func Threshold(y float64) float64 { return 0.3137 + 0.4*y*y }

// Noisy is a Monte Carlo kernel whose signal, x − Threshold(y), has noise sigma. A
// careful one says unresolved within 2.5 sigma of zero, and any other guesses.
func Noisy(sigma float64, seed uint64, careful bool) *kernel.Kernel {
	d := kernel.Description{
		Name: "noisy", Version: "1",
		Params: []kernel.Param{{Name: "x"}, {Name: "y", Default: kernel.Num(0)}},
		Columns: []kernel.Column{
			{Name: "signal"}, {Name: "signal_error"},
			{Name: kernel.PhaseColumn, Type: kernel.Category, Levels: []string{"low", "high", kernel.Unresolved}},
		},
	}
	return New(d, func(p kernel.Point, out *kernel.Result) error {
		x, y := p[0].Number, p[1].Number
		noise := rand.New(rand.NewPCG(seed<<32^math.Float64bits(y), math.Float64bits(x))).NormFloat64()
		signal := x - Threshold(y) + sigma*noise
		out.Values[0], out.Values[1], out.Values[2] = signal, sigma, 0
		if careful && math.Abs(signal) < 2.5*sigma {
			out.Values[2] = 2
		} else if signal > 0 {
			out.Values[2] = 1
		}
		return nil
	})
}
