package spectral

import (
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/vec"
)

// panelWidth is the number of columns that are eliminated together. It divides every mesh's size.
const panelWidth = 8

// lu is an LU factorisation with partial pivoting, in the left-looking order, which spends its time in
// vec.MatVec. That makes it several times as fast as gonum's at the sizes of our meshes.
type lu struct {
	rows    [][]float64 // L below the diagonal, and U on and above it
	pivots  []int
	columns []float64 // one panel of U, by columns
}

func newLU(n int, a *arena) *lu {
	f := &lu{rows: make([][]float64, n), pivots: make([]int, n), columns: a.take(panelWidth * n)}
	for i := range f.rows {
		f.rows[i] = a.take(n)
	}
	return f
}

// factorise replaces the matrix in rows by its factors. Those of a singular matrix are not finite.
func (f *lu) factorise() {
	var sums [panelWidth]float64
	for done := 0; done < len(f.rows); done += panelWidth {
		// Entries of U that are not yet known stay zero, so that every row takes the same product.
		columns := f.columns[:panelWidth*done]
		clear(columns)
		for i, row := range f.rows {
			vec.MatVec(sums[:], columns, row[:done])
			for j, sum := range sums {
				if row[done+j] -= sum; i < done {
					columns[j*done+i] = row[done+j]
				}
			}
		}
		for j := done; j < done+panelWidth; j++ {
			f.eliminate(j, done+panelWidth)
		}
	}
}

// eliminate clears column j below the diagonal, and updates the columns before end.
func (f *lu) eliminate(j, end int) {
	pivot, largest := j, 0.0
	for i, row := range f.rows[j:] {
		if size := math.Abs(row[j]); size > largest {
			pivot, largest = j+i, size
		}
	}
	f.pivots[j], f.rows[j], f.rows[pivot] = pivot, f.rows[pivot], f.rows[j]
	inverse, upper := 1/f.rows[j][j], f.rows[j][j+1:end]
	for _, row := range f.rows[j+1:] {
		row[j] *= inverse
		factor, rest := row[j], row[j+1:end]
		for k, u := range upper {
			rest[k] -= factor * u
		}
	}
}

// solve replaces x by the solution of Ay = x.
func (f *lu) solve(x []float64) {
	for i, row := range f.rows {
		x[i], x[f.pivots[i]] = x[f.pivots[i]], x[i]
		x[i] -= vec.Dot(x[:i], row)
	}
	for i, row := range slices.Backward(f.rows) {
		x[i] = (x[i] - vec.Dot(x[i+1:], row[i+1:])) / row[i]
	}
}
