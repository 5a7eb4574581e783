package grid

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/phasescan/phasescan/core/kernel"
)

// An array column of length n is n consecutive entries of Sweep.Columns, all for the same column of
// the kernel. Whatever packs, stores, copies or averages results therefore sees only single numbers.

const (
	// MaxElements bounds the lengths of a kernel's arrays together, so that a row fits in a page of results.
	MaxElements = 100_000
	// maxBlockElements bounds the numbers in the arrays of a block. It is a megabyte, the usual size of a shard.
	maxBlockElements = 1 << 17
	// minFitting is the points that a block may have however long its arrays are. They share the cost of packing
	// each element as a column, and take at most 13 MB.
	minFitting = 16
)

// Field is a column of a sweep's results, with all of its elements if it is an array.
type Field struct {
	*kernel.Column
	// First is its position in Sweep.Columns.
	First int
}

// End returns the position in Sweep.Columns after the field's last element.
func (f Field) End() int { return f.First + max(f.Length, 1) }

// FieldAt returns the field that holds position i of Columns.
func (s *Sweep) FieldAt(i int) Field {
	first, _ := slices.BinarySearch(s.Columns, s.Columns[i])
	return Field{&s.Kernel.Columns[s.Columns[i]], first}
}

// Fields yields each column of the results once.
func (s *Sweep) Fields() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for f := (Field{}); f.First < len(s.Columns); f.First = f.End() {
			if f.Column = &s.Kernel.Columns[s.Columns[f.First]]; !yield(f) {
				return
			}
		}
	}
}

// Element returns which element of an array is at position i of Columns, and 0 for any other column.
func (s *Sweep) Element(i int) int { return i - s.FieldAt(i).First }

// CellName returns the name of position i of Columns, such as "energy" or "x[3]".
func (s *Sweep) CellName(i int) string {
	f := s.FieldAt(i)
	if f.Length == 0 {
		return f.Name
	}
	return f.Name + "[" + strconv.Itoa(i-f.First) + "]"
}

// pointsThatFit is the most points of a block that the sweep's arrays leave room for.
func (s *Sweep) pointsThatFit() int64 {
	elements := 0
	for f := range s.Fields() {
		elements += f.Length
	}
	return int64(max(maxBlockElements/max(elements, 1), minFitting))
}

func checkArrays(d *kernel.Description) error {
	elements := 0
	for i := range d.Columns {
		c := &d.Columns[i]
		if c.Length < 0 || c.Length > MaxElements-elements {
			return fmt.Errorf("column %s cannot have length %d: the lengths of a kernel's arrays are positive, and add up to at most %d", c.Name, c.Length, MaxElements)
		}
		elements += c.Length
		switch sigma := d.Column(c.Name + "_error"); {
		case sigma >= 0 && d.Columns[sigma].Length != c.Length:
			return fmt.Errorf("%s_error is the error of %[1]s, so the two need the same length", c.Name)
		case c.Length == 0:
		case c.Type != kernel.Number || c.Name == kernel.PhaseColumn:
			return fmt.Errorf("column %s has a length, but an array holds only numbers, and is no phase", c.Name)
		case slices.ContainsFunc(d.Lines, func(l kernel.Line) bool { return l.Column == c.Name }):
			return fmt.Errorf("a line cannot follow the array %s; give it a column of its own", c.Name)
		}
	}
	return nil
}

// checkShapes refuses a result that has an array of the wrong length, or a number and an array in each other's place.
func (d *Driver) checkShapes() error {
	for f := range d.sweep.Fields() {
		c := d.sweep.Columns[f.First]
		switch array := d.result.Arrays[c]; {
		case f.Length > 0 && !math.IsNaN(d.result.Values[c]):
			return fmt.Errorf("the kernel gave one number for %s, which has length %d", f.Name, f.Length)
		case array != nil && f.Length == 0:
			return fmt.Errorf("the kernel gave an array for %s, which has no length", f.Name)
		case array != nil && len(array) != f.Length:
			return fmt.Errorf("the kernel gave %d numbers for %s, which has length %d", len(array), f.Name, f.Length)
		}
	}
	return nil
}

// keepArrays copies the result's arrays over the NaN that their cells hold.
func (d *Driver) keepArrays(row int) {
	for f := range d.sweep.Fields() {
		for i, x := range d.result.Arrays[d.sweep.Columns[f.First]] {
			d.rows.Values[f.First+i][row] = x
		}
	}
}
