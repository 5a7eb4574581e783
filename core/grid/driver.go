package grid

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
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
	rows         Rows
	messageBytes int
	cold         bool

	// The block in hand. Its points differ in varied, which takes the values of either listed or numbers.
	varied  *kernel.Value
	listed  []kernel.Value
	numbers []float64
}

// MessageBudget is the size of messages, in bytes, at which a task ends early.
// A message that repeats the row before counts for nothing.
const MessageBudget = 1 << 20

// NewDriver returns a Driver that gets its solver from newSolver.
func NewDriver(s *Sweep, newSolver func() kernel.Solver) *Driver {
	d := &Driver{Pulse: new(Pulse), sweep: s, newSolver: newSolver}
	d.request.Want = make([]bool, len(s.Kernel.Columns))
	d.rows.Values = make([][]float64, len(s.Columns))
	for _, c := range s.Columns {
		d.request.Want[c] = true
		if s.Kernel.Columns[c].Type != kernel.Number {
			d.discrete = append(d.discrete, c)
		}
	}
	return d
}

// Solve returns the rows of t, which are valid until the next call. A point that fails, panics
// or has no finite main value is a Fault: the only errors are a malformed task and cancellation.
//
// A task that ends early, by its Budget or MessageBudget, gives the rows of its
// first blocks, and at least one. Sweep.Through tells which they are.
func (d *Driver) Solve(ctx context.Context, t Task) (*Rows, error) {
	s, rows := d.sweep, &d.rows
	if err := s.CheckTask(t); err != nil {
		return nil, err
	}
	for i, cells := range rows.Values {
		rows.Values[i] = resize(cells, s.TaskLen(t))
	}
	rows.Errors, rows.Faults = rows.Errors[:0], rows.Faults[:0]
	d.task, d.messageBytes, d.request.Detail = t, 0, t.Detail
	defer func() { d.Pulse.Row = 0 }()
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
		for first, end := row, row+d.enter(b, row); row < end; {
			row = d.solveRows(first, row, end)
		}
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

// enter takes up block b of the task, which starts at this row, and returns its length.
func (d *Driver) enter(b int64, row int) int {
	s := d.sweep
	d.cold, d.listed, d.numbers = true, nil, d.numbers[:0]
	if len(d.task.Points) > 0 || s.BlockSize() == 1 {
		d.request.Point = s.TaskPoint(d.task, row, d.request.Point)
		return 1
	}
	block, along := s.Block(d.task.First+b), &s.Axes[s.Along()]
	start := s.Coordinate(block.First, s.Along())
	d.request.Point = s.Point(block.First, d.request.Point)
	if d.varied = &d.request.Point[along.Param]; len(along.Values) > 0 {
		d.listed = along.Values[start:]
	} else {
		d.numbers = resize(d.numbers, int(block.Len))
		along.Numbers(d.numbers, start)
	}
	return int(block.Len)
}

// solveRows solves the block of the rows from first up to end, from this row on.
// It returns the next row, which is end unless a point panics.
func (d *Driver) solveRows(first, row, end int) (next int) {
	defer func() {
		if next == 0 {
			d.solver, next = nil, int(d.Pulse.Row)
			d.fault(NewFault(next-1, Failed, fmt.Sprintf("panic: %v%s", recover(), panicSite())))
		}
	}()
	for ; row < end; row++ {
		d.Pulse.Row = uint64(row) + 1
		if !d.prepare(row, row-first) {
			continue
		}
		err := d.solver.Solve(&d.request, &d.result)
		if d.scalar() {
			row, err = d.hurry(first, row, end, err)
		}
		if d.judge(row, err) {
			d.keep(row)
		}
	}
	return end
}

// scalar reports whether the block is of a kernel with one column of numbers, over a range, and
// whether the task has no rows to pass over and no errors so far.
func (d *Driver) scalar() bool {
	return len(d.request.Want) == 1 && len(d.discrete) == 0 && len(d.numbers) > 0 &&
		len(d.task.Skip) == 0 && len(d.task.Omit) == 0 && len(d.rows.Errors) == 0
}

// hurry goes on from a row that has just been solved, for as long as each gives one finite number and
// nothing else, and returns the last row that it solved. The general way would double a very cheap point's time.
func (d *Driver) hurry(first, row, end int, err error) (int, error) {
	numbers := d.numbers[row-first+1:]
	cells := d.rows.Values[0][row:][:len(numbers)]
	for i, x := range numbers {
		// All loads come before the stores, which is a fifth faster.
		value, pulse, varied := &d.result.Values[0], d.Pulse, d.varied
		y := *value
		if err != nil || !finite(y) || !math.IsNaN(d.result.Error) || d.result.Tables != nil {
			return row + i, err
		}
		cells[i], *value, pulse.Row, varied.Number = y, math.NaN(), uint64(row+i)+2, x
		err = d.solver.Solve(&d.request, &d.result)
	}
	return end - 1, err
}

func (d *Driver) keep(row int) {
	for i, c := range d.sweep.Columns {
		d.rows.Values[i][row] = d.result.Values[c]
	}
	rows := &d.rows
	if len(rows.Errors) == 0 && !math.IsNaN(d.result.Error) {
		rows.Errors = resize(rows.Errors, rows.Len())
		for i := range row {
			rows.Errors[i] = math.NaN()
		}
	}
	if len(rows.Errors) > 0 {
		rows.Errors[row] = d.result.Error
	}
}

func finite(x float64) bool { return !math.IsNaN(x - x) }

// prepare readies point i of the block, the solver and the result. If the task does
// not want this row solved, it fills the row in instead, and reports false.
func (d *Driver) prepare(row, i int) bool {
	if skip := d.task.Skip; len(skip) > 0 && skip[0].Row == row {
		d.fault(skip[0])
		d.task.Skip = skip[1:]
		return false
	}
	if d.task.Omits(row) {
		d.blank(row)
		return false
	}
	if len(d.numbers) > 0 {
		d.varied.Number = d.numbers[i]
	} else if d.listed != nil {
		*d.varied = d.listed[i]
	}
	if d.solver == nil {
		d.result.Values = make([]float64, len(d.request.Want))
		d.solver = d.newSolver()
	}
	if d.cold {
		d.solver.Reset()
	}
	d.cold, d.result.Error, d.result.Tables = false, math.NaN(), nil
	for i := range d.result.Values {
		d.result.Values[i] = math.NaN()
	}
	return true
}

// judge reports whether a solver that returned err gave a row. If not, it records the fault.
func (d *Driver) judge(row int, err error) bool {
	if err == nil {
		err = d.checkResult()
	}
	switch {
	case err == nil:
	case errors.Is(err, kernel.ErrOutside):
		d.fault(NewFault(row, Outside, err.Error()))
	default:
		d.fault(NewFault(row, Failed, err.Error()))
	}
	return err == nil
}

func (d *Driver) checkResult() error {
	k, values := d.sweep.Kernel, d.result.Values
	for _, c := range d.sweep.Columns {
		if !k.Holds(k.Columns[c].When, d.request.Point) {
			continue
		}
		if !finite(values[c]) {
			return fmt.Errorf("the kernel gave %s = %g", k.Columns[c].Name, values[c])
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

func (d *Driver) blank(row int) {
	for _, cells := range d.rows.Values {
		cells[row] = math.NaN()
	}
	if len(d.rows.Errors) > 0 {
		d.rows.Errors[row] = math.NaN()
	}
}

func (d *Driver) fault(f Fault) {
	const framing = 16
	d.blank(f.Row)
	if n := len(d.rows.Faults) - 1; n >= 0 && f.repeats(d.rows.Faults[n], 1) {
		f.Message = d.rows.Faults[n].Message // so that only one copy is kept
	} else {
		d.messageBytes += len(f.Message) + framing
	}
	d.rows.Faults = append(d.rows.Faults, f)
	d.cold, d.result.Tables = true, nil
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
