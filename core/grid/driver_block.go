package grid

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/phasescan/phasescan/core/kernel"
)

// solveBlock solves block b of the task, which starts at this row, and returns the row after it.
func (d *Driver) solveBlock(b int64, row int) int {
	s := d.sweep
	d.cold, d.request.Point = true, s.TaskPoint(d.task, row, d.request.Point)
	if len(d.task.Points) > 0 || s.Along() < 0 {
		d.solveRow(row)
		return row + 1
	}
	block, along := s.Block(d.task.First+b), &s.Axes[s.Along()]
	start := s.Coordinate(block.First, s.Along())
	for i := range block.Len {
		along.Set(d.request.Point, start+i)
		s.Derive(d.request.Point)
		d.cold = d.cold || i > 0 && !along.neighbours(start+i-1, start+i)
		d.solveRow(row + int(i))
	}
	return row + int(block.Len)
}

// solveRow fills in the row of the request's point.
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
	switch err := d.solvePoint(); {
	case err == nil:
		d.keep(row)
	case errors.Is(err, kernel.ErrOutside):
		d.fault(NewFault(row, Outside, err.Error()))
	default:
		d.fault(NewFault(row, Failed, err.Error()))
	}
}

// solvePoint calls the solver and checks its result. A panic is an error, and discards the solver.
func (d *Driver) solvePoint() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			d.solver, err = nil, fmt.Errorf("panic: %v%s", cause, panicSite())
		}
	}()
	if err := d.sweep.CheckDerived(d.request.Point); err != nil {
		return err
	}
	if d.solver == nil {
		d.result.Values = make([]float64, len(d.request.Want))
		if d.hasArrays {
			d.result.Arrays = make([][]float64, len(d.request.Want))
		}
		d.solver = d.newSolver()
	}
	if d.cold {
		d.solver.Reset()
	}
	d.cold, d.result.Error, d.result.Tables = false, math.NaN(), nil
	for i := range d.result.Values {
		d.result.Values[i] = math.NaN()
	}
	if d.hasArrays {
		clear(d.result.Arrays)
	}
	if err := d.solver.Solve(&d.request, &d.result); err != nil {
		return err
	}
	return d.checkResult()
}

func (d *Driver) keep(row int) {
	for i, c := range d.sweep.Columns {
		d.rows.Values[i][row] = d.result.Values[c]
	}
	if d.hasArrays {
		d.keepArrays(row)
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

func (d *Driver) checkResult() error {
	k, values := d.sweep.Kernel, d.result.Values
	if d.hasArrays {
		if err := d.checkShapes(); err != nil {
			return err
		}
	}
	for _, c := range d.sweep.Columns {
		if !k.Holds(k.Columns[c].When, d.request.Point) {
			continue
		}
		switch column := &k.Columns[c]; {
		case finite(values[c]):
		case column.Length == 0:
			return fmt.Errorf("the kernel gave %s = %g", column.Name, values[c])
		case !slices.ContainsFunc(d.result.Arrays[c], finite):
			return fmt.Errorf("the kernel gave no finite number for %s", column.Name)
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
	const framing = 16 // about the bytes of a fault on the wire, besides its message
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
