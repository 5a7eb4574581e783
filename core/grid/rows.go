package grid

import (
	"math"
	"slices"
	"strings"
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

// repeats reports whether f is the same fault as earlier, this many rows on.
func (f Fault) repeats(earlier Fault, rows int) bool {
	earlier.Row += rows
	return f == earlier
}

// Rows are the results of a Task, by column, one row a point in solving order.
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

// resize returns n cells of any content, in the room of cells if it is enough.
func resize(cells []float64, n int) []float64 { return slices.Grow(cells[:0], n)[:n] }
