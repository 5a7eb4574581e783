// Package resulttest has kernels with known answers, and solves sweeps of them in memory.
package resulttest

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/phasescan/phasescan/coordinator/boundary"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/repeats"
	"github.com/phasescan/phasescan/core/table"
	"github.com/phasescan/phasescan/results/lines"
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
	*Memory
	// Rounds and Extra count the calls of Solve and their points.
	Rounds, Extra int
	// Note is what Refine had to say.
	Note string

	driver *grid.Driver
}

// Start returns a run in which every point is pending.
func Start(tb testing.TB, k *kernel.Kernel, spec grid.Spec) *Run {
	tb.Helper()
	s, err := grid.New(&k.Description, spec)
	if err != nil {
		tb.Fatal(err)
	}
	r := &Run{Memory: newMemory(s), driver: grid.NewDriver(s, k.NewSolver)}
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
	return repeats.Solve(ctx, r.Sweep(), points, func(ctx context.Context, list []kernel.Point) (*grid.Rows, error) {
		return r.driver.Solve(ctx, grid.Task{Points: list})
	})
}

// Refine finds the lines of a finished run, and keeps them in its table.
func (r *Run) Refine(tb testing.TB) []lines.Curve {
	tb.Helper()
	merged := repeats.Merge(r)
	found, err := boundary.Find(tb.Context(), merged, r.Solve)
	if err != nil {
		tb.Fatal(err)
	}
	r.Lines, r.Note = found.CSV, found.Note
	curves, err := lines.Parse(merged.Sweep(), r.Lines)
	if err != nil {
		tb.Fatal(err)
	}
	return curves
}

// Covers reports whether f is zero somewhere within the error of v.
func Covers(s *grid.Sweep, v lines.Vertex, f func(kernel.Point) float64) bool {
	lo, hi, param := slices.Clone(v.Point), slices.Clone(v.Point), s.Axes[v.Along].Param
	lo[param].Number -= v.Error
	hi[param].Number += v.Error
	if lo[param].Number < 0 && v.Point[param].Number >= 0 && math.IsNaN(f(lo)) {
		lo[param].Number = 0 // f has a square root.
	}
	return f(lo)*f(v.Point) <= 0 || f(v.Point)*f(hi) <= 0
}

// CheckVertex wants v to cover a zero of f, with an error within the promised precision.
func CheckVertex(tb testing.TB, s *grid.Sweep, line string, v lines.Vertex, f func(kernel.Point) float64) {
	tb.Helper()
	r := table.NewRuler(&s.Axes[v.Along])
	if !Covers(s, v, f) || v.Error > boundary.Precision*(r.Number(r.Len()-1)-r.Number(0)) {
		tb.Errorf("%s at %s ± %g along %s: the exact function is %g", line, s.Label(v.Point), v.Error, r.Name, f(v.Point))
	}
}
