package grid

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"

	"github.com/phasescan/phasescan/core/kernel"
)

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
// nothing else, and returns the last row that it solved. The general way would triple a very cheap point's time.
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
