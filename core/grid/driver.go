package grid

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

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
	task         Task
	rows         *Rows
	messageBytes int
	cold         bool
}

// MessageBudget is the size of messages, in bytes, at which a task ends early.
const MessageBudget = 1 << 20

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
//
// A task that ends early, by its Budget or MessageBudget, gives the rows of its
// first blocks, and at least one. Sweep.Through tells which they are.
func (d *Driver) Solve(ctx context.Context, t Task) (*Rows, error) {
	s := d.sweep
	if err := s.CheckTask(t); err != nil {
		return nil, err
	}
	rows := &Rows{Values: make([][]float64, len(s.Columns))}
	for i := range rows.Values {
		rows.Values[i] = make([]float64, s.TaskLen(t))
	}
	d.task, d.rows, d.messageBytes, d.request.Detail = t, rows, 0, t.Detail
	defer func() { d.rows, d.Pulse.Row = nil, 0 }()
	d.request.Progress = func() error {
		d.Pulse.Beats++
		return ctx.Err()
	}
	var late atomic.Bool // far cheaper to read than the clock
	if t.Budget > 0 && t.Blocks() > 1 {
		defer time.AfterFunc(t.Budget, func() { late.Store(true) }).Stop()
	}
	row := 0
	for b := range t.Blocks() {
		row = d.solveBlock(b, row)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if late.Load() || d.messageBytes > MessageBudget {
			return rows.Slice(0, row), nil
		}
	}
	return rows, nil
}

// Tables returns the tables behind the last point of a task that asked for Detail.
func (d *Driver) Tables() []kernel.Detail { return d.result.Tables }

// solveBlock solves block b of the task, which starts at this row, and returns the next row.
func (d *Driver) solveBlock(b int64, row int) int {
	s := d.sweep
	d.cold = true
	if len(d.task.Points) > 0 || len(s.Axes) == 0 {
		d.request.Point = s.TaskPoint(d.task, row, d.request.Point)
		d.solveRow(row)
		return row + 1
	}
	block, along := s.Block(d.task.First+b), &s.Axes[s.Along()]
	start := s.Coordinate(block.First, s.Along())
	d.request.Point = s.Point(block.First, d.request.Point)
	value := &d.request.Point[along.Param]
	for i := range block.Len {
		if len(along.Values) > 0 {
			*value = along.Values[start+i]
		} else {
			value.Number = along.number(start + i) // a third of a cheap point's time would go on copying a whole Value
		}
		d.solveRow(row + int(i))
	}
	return row + int(block.Len)
}

func (d *Driver) solveRow(row int) {
	d.Pulse.Row = uint64(row) + 1
	if skip := d.task.Skip; len(skip) > 0 && skip[0].Row == row {
		d.fault(skip[0])
		d.task.Skip = skip[1:]
		return
	}
	if d.task.Omits(row) {
		d.blank(row)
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

func (d *Driver) blank(row int) {
	for _, cells := range d.rows.Values {
		cells[row] = math.NaN()
	}
}

func (d *Driver) fault(f Fault) {
	const framing = 16
	d.blank(f.Row)
	d.messageBytes += len(f.Message) + framing
	d.rows.Faults = append(d.rows.Faults, f)
	d.cold, d.result.Tables = true, nil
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
