// Package repeatability finds out whether a plugin's results depend on the point alone. A function may draw
// random numbers without saying so, or keep state between calls, and a line found by bisection would then
// get an error far too small. Examine tries a few points before a sweep starts, and a Monitor
// goes on with spot checks while it runs. Noise makes a sweep Monte Carlo, and hidden state is refused.
package repeatability

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/worker/host"
)

// Differences are measured against the largest value seen in their column.
const (
	// rounding allows for sums in another order, and for eigensolvers that start from a random vector.
	rounding = 1e-9
	// convergence allows for an iteration that stops at its tolerance, having started from an earlier
	// answer. It is well below the precision to which the lines of a Monte Carlo sweep are placed.
	convergence = 1e-4
)

// sample is one solution of one point.
type sample struct {
	point kernel.Point
	// cells has a value for each of the sweep's columns. It is nil unless the point's status is ok.
	cells     []float64
	mainError float64
	drew      bool
	took      time.Duration
}

func sampleOf(point kernel.Point, rows *grid.Rows, row int) sample {
	x := sample{point: point, mainError: rows.ErrorAt(row)}
	if status, _ := rows.StatusAt(row); status == grid.OK {
		for _, column := range rows.Values {
			x.cells = append(x.cells, column[row])
		}
	}
	return x
}

func solve(ctx context.Context, h *host.Host, s *grid.Sweep, point kernel.Point, progress func()) (sample, error) {
	start := time.Now()
	answer, err := h.Solve(ctx, s, grid.Task{Points: []kernel.Point{point}}, progress)
	if err != nil {
		return sample{}, err
	}
	x := sampleOf(point, answer.Rows.Unpack(), 0)
	x.drew, x.took = answer.DrewRandom, time.Since(start)
	return x, nil
}

// comparer compares samples of one sweep.
type comparer struct {
	sweep *grid.Sweep
	// scales holds the largest finite magnitude seen in each column. That of a whole array is at its first element.
	scales []float64
}

func newComparer(s *grid.Sweep) comparer { return comparer{s, make([]float64, len(s.Columns))} }

func (c comparer) observe(column int, values ...float64) {
	column = c.sweep.FieldAt(column).First
	for _, x := range values {
		if x = math.Abs(x); x > c.scales[column] && !math.IsInf(x, 0) {
			c.scales[column] = x
		}
	}
}

func (c comparer) column(i int) *kernel.Column { return &c.sweep.Kernel.Columns[c.sweep.Columns[i]] }

// differ reports whether a column of two samples differs by more than this share of
// its scale, and than their stated errors. A point that failed shows nothing.
func (c comparer) differ(a, b sample, column int, tolerance float64) bool {
	if a.cells == nil || b.cells == nil {
		return false
	}
	x, y := a.cells[column], b.cells[column]
	if x == y || math.IsNaN(x) && math.IsNaN(y) {
		return false
	}
	if c.column(column).Type != kernel.Number {
		return true
	}
	first := c.sweep.FieldAt(column).First
	allowed := tolerance * c.scales[first]
	// A difference beyond convergence is noise or memory, whatever error the kernel states.
	if stated := a.mainError + b.mainError; first == 0 && stated > allowed {
		allowed = min(stated, convergence*c.scales[first])
	}
	return !(math.Abs(x-y) <= allowed)
}

// hasLines reports whether the sweep may have boundaries, whose errors depend on its being exact.
func hasLines(s *grid.Sweep) bool {
	return len(s.Axes) > 0 && (len(s.Kernel.Lines) > 0 || slices.ContainsFunc(s.Columns, func(c int) bool {
		return s.Kernel.Columns[c].Type != kernel.Number || s.Kernel.Columns[c].Name == kernel.PhaseColumn
	}))
}
