package grid

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/phasescan/phasescan/core/kernel"
)

// Status is the outcome of one point.
type Status uint8

// The outcomes of a point.
const (
	OK      Status = iota
	Outside        // beyond the model's domain, which is not a failure
	Failed
)

// String returns the word in the status column.
func (s Status) String() string { return [...]string{"ok", "outside", "failed"}[s] }

// MaxMessage is the most bytes in the message of a Fault.
const MaxMessage = 2000

// Fault is a row that has no values.
type Fault struct {
	Row     int
	Status  Status
	Message string
}

// NewFault returns a Fault whose message is valid UTF-8. A long message loses its middle.
func NewFault(row int, status Status, message string) Fault {
	if keep := MaxMessage/2 - 4; len(message) > MaxMessage {
		message = message[:keep] + " … " + message[len(message)-keep:]
	}
	return Fault{row, status, strings.ToValidUTF8(message, "?")}
}

// Rows are the results of a Task, one row a point in solving order, packed by column.
type Rows struct {
	// Values has a slice for each of Sweep.Columns. A cell is NaN where there is no value.
	Values [][]float64
	// Errors estimates the absolute error of each row's main value. It is empty if the kernel gave none.
	Errors []float64
	// Faults lists the rows that are not OK, ascending.
	Faults []Fault
}

// Len returns the number of rows.
func (r *Rows) Len() int {
	if len(r.Values) == 0 {
		return 0
	}
	return len(r.Values[0])
}

// ErrorAt returns the estimated error of a row, or NaN.
func (r *Rows) ErrorAt(row int) float64 {
	if len(r.Errors) == 0 {
		return math.NaN()
	}
	return r.Errors[row]
}

// StatusAt returns the status and message of a row.
func (r *Rows) StatusAt(row int) (Status, string) {
	if i, found := r.findFault(row); found {
		return r.Faults[i].Status, r.Faults[i].Message
	}
	return OK, ""
}

func (r *Rows) findFault(row int) (int, bool) {
	return slices.BinarySearchFunc(r.Faults, row, func(f Fault, row int) int { return f.Row - row })
}

// Count returns the number of rows with this status.
func (r *Rows) Count(status Status) int {
	if status == OK {
		return r.Len() - len(r.Faults)
	}
	n := 0
	for _, f := range r.Faults {
		if f.Status == status {
			n++
		}
	}
	return n
}

// Slice returns the rows from lo up to hi. It shares their cells.
func (r *Rows) Slice(lo, hi int) *Rows {
	part := &Rows{Values: make([][]float64, len(r.Values))}
	for i, column := range r.Values {
		part.Values[i] = column[lo:hi:hi]
	}
	if len(r.Errors) > 0 {
		part.Errors = r.Errors[lo:hi:hi]
	}
	first, _ := r.findFault(lo)
	end, _ := r.findFault(hi)
	for _, f := range r.Faults[first:end] {
		part.Faults = append(part.Faults, Fault{f.Row - lo, f.Status, f.Message})
	}
	return part
}

// CheckRows refuses anything but n well-formed rows of this sweep.
func (s *Sweep) CheckRows(r *Rows, n int) error {
	if len(r.Values) != len(s.Columns) {
		return fmt.Errorf("the results have %d columns, not %d", len(r.Values), len(s.Columns))
	}
	for i, cells := range r.Values {
		c := &s.Kernel.Columns[s.Columns[i]]
		if len(cells) != n {
			return fmt.Errorf("column %s has %d rows, not %d", c.Name, len(cells), n)
		}
		if c.Type == kernel.Number {
			continue
		}
		for _, x := range cells {
			if err := checkCell(c, x); err != nil {
				return err
			}
		}
	}
	if len(r.Errors) != 0 && len(r.Errors) != n {
		return fmt.Errorf("the results have %d errors for %d rows", len(r.Errors), n)
	}
	return checkFaults(r.Faults, n)
}

// checkCell refuses a cell of a Flag or Category column that stands for no level.
func checkCell(c *kernel.Column, x float64) error {
	levels := len(c.Levels)
	if c.Type == kernel.Flag {
		levels = 2
	}
	if !math.IsNaN(x) && (x < 0 || x >= float64(levels) || x != math.Trunc(x)) {
		return fmt.Errorf("column %s holds %g, but its levels are 0 to %d", c.Name, x, levels-1)
	}
	return nil
}

func checkFaults(faults []Fault, rows int) error {
	last := -1
	for _, f := range faults {
		if f.Row <= last || f.Row >= rows || f.Status != Outside && f.Status != Failed || len(f.Message) > MaxMessage {
			return fmt.Errorf("the fault of row %d is malformed or out of order", f.Row)
		}
		last = f.Row
	}
	return nil
}
