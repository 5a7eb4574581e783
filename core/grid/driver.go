package grid

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/phasescan/phasescan/core/kernel"
)

// Pulse shows a supervisor where a Driver is. It is made to lie in memory that
// another process reads, so that it costs a store and survives a crash.
type Pulse struct {
	// Row is 1 plus the row of the task that is being solved, and 0 between tasks.
	Row uint64
	// Beats counts the solver's reports of progress.
	Beats uint64
}

// Driver runs one solver over the tasks of one sweep. It is for one goroutine.
type Driver struct {
	// Pulse is written as work goes on. It may be replaced between tasks.
	Pulse *Pulse

	sweep     *Sweep
	newSolver func() kernel.Solver
	solver    kernel.Solver // nil until first use, and after a panic
	discrete  []int         // the sweep's Flag and Category columns
	request   kernel.Request
	result    kernel.Result

	// The task in hand.
	rows *Rows
	skip []Fault
	cold bool
}

// pointsPerPoll is how often a block looks for cancellation, which takes a lock.
const pointsPerPoll = 64

// NewDriver returns a Driver that gets its solver from newSolver.
func NewDriver(s *Sweep, newSolver func() kernel.Solver) *Driver {
	d := &Driver{Pulse: new(Pulse), sweep: s, newSolver: newSolver}
	d.request.Want = make([]bool, len(s.Kernel.Columns))
	d.result.Values = make([]float64, len(s.Kernel.Columns))
	for _, c := range s.Columns {
		d.request.Want[c] = true
		if s.Kernel.Columns[c].Type != kernel.Number {
			d.discrete = append(d.discrete, c)
		}
	}
	return d
}

// Solve returns the rows of t. A point that fails, panics or has no finite main
// value is a Fault: the only errors are a malformed task and cancellation.
func (d *Driver) Solve(ctx context.Context, t Task) (*Rows, error) {
	s := d.sweep
	if err := s.CheckTask(t); err != nil {
		return nil, err
	}
	rows := &Rows{Values: make([][]float64, len(s.Columns))}
	for i := range rows.Values {
		rows.Values[i] = make([]float64, s.TaskLen(t))
	}
	d.rows, d.skip = rows, t.Skip
	defer func() { d.rows, d.Pulse.Row = nil, 0 }()
	d.request.Progress = func() error {
		d.Pulse.Beats++
		return ctx.Err()
	}
	if len(t.Points) > 0 {
		for row := 0; row < len(t.Points) && ctx.Err() == nil; row++ {
			d.request.Point, d.cold = s.TaskPoint(t, row, d.request.Point), true
			d.solveRow(row)
		}
	} else {
		d.solveBlocks(ctx, t)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return rows, nil
}

// Detail solves the sweep's first point, and also returns the tables behind it.
func (d *Driver) Detail(ctx context.Context) (*Rows, []kernel.Detail, error) {
	d.request.Detail = true
	defer func() { d.request.Detail = false }()
	rows, err := d.Solve(ctx, Task{Points: []kernel.Point{d.sweep.Point(0, nil)}})
	if err != nil || len(rows.Faults) > 0 {
		return rows, nil, err
	}
	return rows, d.result.Tables, nil
}

func (d *Driver) solveBlocks(ctx context.Context, t Task) {
	s, row := d.sweep, 0
	for b := t.First; b < t.First+t.Count; b++ {
		block := s.Block(b)
		d.request.Point, d.cold = s.Point(block.First, d.request.Point), true
		var start int64
		if block.Len > 1 {
			start = s.Coordinate(block.First, s.Along())
		}
		for i := range block.Len {
			if row%pointsPerPoll == 0 && ctx.Err() != nil {
				return
			}
			if i > 0 {
				along := &s.Axes[s.Along()]
				d.request.Point[along.Param] = along.At(start + i)
			}
			d.solveRow(row)
			row++
		}
	}
}

func (d *Driver) solveRow(row int) {
	d.Pulse.Row = uint64(row) + 1
	if len(d.skip) > 0 && d.skip[0].Row == row {
		d.fault(d.skip[0])
		d.skip = d.skip[1:]
		return
	}
	if err := d.solvePoint(); err != nil {
		status := Failed
		if errors.Is(err, kernel.ErrOutside) {
			status = Outside
		}
		d.fault(NewFault(row, status, err.Error()))
		return
	}
	rows := d.rows
	for i, c := range d.sweep.Columns {
		rows.Values[i][row] = d.result.Values[c]
	}
	if !math.IsNaN(d.result.Error) {
		if rows.Errors == nil {
			rows.Errors = slices.Repeat([]float64{math.NaN()}, rows.Len())
		}
		rows.Errors[row] = d.result.Error
	}
}

func (d *Driver) fault(f Fault) {
	for _, cells := range d.rows.Values {
		cells[f.Row] = math.NaN()
	}
	d.rows.Faults = append(d.rows.Faults, f)
	d.cold = true
}

func (d *Driver) solvePoint() (err error) {
	returned := false
	defer func() {
		if !returned {
			d.solver, err = nil, fmt.Errorf("panic: %v%s", recover(), panicSite())
		}
	}()
	if d.solver == nil {
		d.solver = d.newSolver()
	}
	if d.cold {
		d.solver.Reset()
		d.cold = false
	}
	for i := range d.result.Values {
		d.result.Values[i] = math.NaN()
	}
	d.result.Error, d.result.Tables = math.NaN(), nil
	if err = d.solver.Solve(&d.request, &d.result); err == nil {
		err = d.checkResult()
	}
	returned = true
	return err
}

func (d *Driver) checkResult() error {
	k, values := d.sweep.Kernel, d.result.Values
	for _, c := range d.sweep.Columns {
		if when := k.Columns[c].When; len(when) > 0 && !k.Holds(when, d.request.Point) {
			continue
		}
		if x := values[c]; math.IsNaN(x) || math.IsInf(x, 0) {
			return fmt.Errorf("the kernel gave %s = %g", k.Columns[c].Name, x)
		}
		break
	}
	for _, c := range d.discrete {
		if err := checkCell(&k.Columns[c], values[c]); err != nil {
			return err
		}
	}
	return nil
}

// panicSite names the function that raised the panic which its caller is recovering from.
func panicSite() string {
	var stack [16]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(3, stack[:])])
	for more := true; more; {
		var f runtime.Frame
		if f, more = frames.Next(); !strings.HasPrefix(f.Function, "runtime.") {
			return fmt.Sprintf(" (in %s, line %d)", f.Function, f.Line)
		}
	}
	return ""
}
