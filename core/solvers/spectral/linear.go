package spectral

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/phasescan/phasescan/core/vec"
)

// mostDirections is where an iterative solve gives way to a direct one.
const mostDirections = 24

// linear solves several systems with one matrix, which it knows only by its action.
//
// The map forgets most directions in a step or two, so a few products are enough for the method of
// generalised conjugate residuals, and each solve reuses the directions of those before. Near
// a zero rate it forgets nothing, and the matrix is written out and factorised.
type linear struct {
	// direct turns to factorisation for good.
	direct bool

	directions, images [][]float64 // the images are orthonormal
	count              int
	residual           []float64

	factors    blas64.General // of the transpose
	pivots     []int
	factorised bool

	arena *arena
}

func (l *linear) build(width int, a *arena) {
	*l = linear{directions: l.directions[:0], images: l.images[:0], residual: a.take(width), arena: a}
}

// forget starts on a new matrix.
func (l *linear) forget() { l.count, l.factorised = 0, false }

// struggled notes that the last solves did not help. If they needed many directions, those are to blame.
func (l *linear) struggled() { l.direct = l.direct || l.count > 6 }

// solve sets x to solve the system whose matrix multiply applies, to within this residual.
func (l *linear) solve(x, rhs []float64, tolerance float64, multiply func(dst, v []float64)) {
	if l.direct = l.direct || !l.iterate(x, rhs, tolerance, multiply); !l.direct {
		return
	}
	if !l.factorised {
		l.factorise(multiply)
	}
	copy(x, rhs)
	lapack64.Getrs(blas.Trans, l.factors, blas64.General{Rows: len(x), Cols: 1, Stride: 1, Data: x}, l.pivots)
}

func (l *linear) factorise(multiply func(dst, v []float64)) {
	n, unit := len(l.residual), l.residual
	if l.pivots == nil {
		l.factors, l.pivots = blas64.General{Rows: n, Cols: n, Stride: n, Data: l.arena.take(n * n)}, make([]int, n)
	}
	clear(unit)
	for i := range n {
		unit[i] = 1
		multiply(l.factors.Data[i*n:][:n], unit)
		unit[i] = 0
	}
	// A singular matrix gives a step that is not finite, which its caller rejects.
	lapack64.Getrf(l.factors, l.pivots)
	l.factorised = true
}

// iterate reports whether it reached the tolerance.
func (l *linear) iterate(x, rhs []float64, tolerance float64, multiply func(dst, v []float64)) bool {
	r := l.residual
	copy(r, rhs)
	clear(x)
	for i := range mostDirections {
		if i == l.count {
			if norm(r) <= tolerance {
				return true
			}
			if !l.extend(r, multiply) {
				return false
			}
		}
		step := vec.Dot(l.images[i], r)
		vec.AddScaled(x, step, l.directions[i])
		vec.AddScaled(r, -step, l.images[i])
	}
	return false
}

// extend adds a direction, and reports whether it was new.
func (l *linear) extend(from []float64, multiply func(dst, v []float64)) bool {
	if l.count == len(l.images) {
		l.directions, l.images = append(l.directions, l.arena.take(len(from))), append(l.images, l.arena.take(len(from)))
	}
	direction, image := l.directions[l.count], l.images[l.count]
	copy(direction, from)
	multiply(image, direction)
	whole := norm(image)
	for i, earlier := range l.images[:l.count] {
		overlap := vec.Dot(earlier, image)
		vec.AddScaled(image, -overlap, earlier)
		vec.AddScaled(direction, -overlap, l.directions[i])
	}
	left := norm(image)
	if !(left > 1e-5*whole) {
		return false
	}
	vec.ScaleTo(image, 1/left, image)
	vec.ScaleTo(direction, 1/left, direction)
	l.count++
	return true
}
