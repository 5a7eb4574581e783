package table

import "slices"

// AppendByRow appends the rows from lo up to hi of some columns, such as the elements of an array, one row after another.
func AppendByRow(to []float64, columns [][]float64, lo, hi int) []float64 {
	start, size := len(to), len(columns)*(hi-lo)
	to = slices.Grow(to, size)[:start+size]
	for i, cells := range columns {
		for row, x := range cells[lo:hi] {
			to[start+row*len(columns)+i] = x
		}
	}
	return to
}
