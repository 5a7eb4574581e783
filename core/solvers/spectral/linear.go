package spectral

import "github.com/phasescan/phasescan/core/vec"

const (
	// freeDirections is the number of directions that a matrix needs even with a good preconditioner.
	freeDirections = 10
	// leastNovelty is the share of a direction's image that must be new, or rounding spoils it.
	leastNovelty = 1e-5
)

// linear solves several systems with one matrix by the method of generalised conjugate residuals (Eisenstat,
// Elman and Schultz, SIAM J. Numer. Anal. 20, 345, 1983). Each solve reuses the directions of those before.
//
// The map usually damps most directions in a step or two, so a few products are enough. Near percolation it damps
// few. The matrix is then factorised, and its factors precondition later matrices for as long as that pays.
type linear struct {
	directions, images [][]float64 // the images are orthonormal
	count              int
	surplus            int // directions beyond the free ones, since the last factorisation
	residual           []float64
	preconditioner     *lu

	arena *arena
}

func (l *linear) build(width int, a *arena) {
	*l = linear{directions: l.directions[:0], images: l.images[:0], residual: a.take(width), arena: a}
}

// newMatrix starts on a new matrix.
func (l *linear) newMatrix() { l.surplus, l.count = l.surplus+max(0, l.count-freeDirections), 0 }

// factorise makes the preconditioner exact for the matrix whose rows fill writes.
func (l *linear) factorise(fill func(i int, row []float64)) {
	if l.preconditioner == nil {
		l.preconditioner = newLU(len(l.residual), l.arena)
	}
	for i, row := range l.preconditioner.rows {
		fill(i, row)
	}
	l.preconditioner.factorise()
	l.count, l.surplus = 0, 0
}

// solve sets x to solve the system whose matrix multiply applies, and reports whether the residual came within
// tolerance. It gives up when the surplus has cost as much as a factorisation, about one product for eight rows.
func (l *linear) solve(x, rhs []float64, tolerance float64, multiply func(dst, v []float64)) bool {
	r := l.residual
	copy(r, rhs)
	clear(x)
	for i := 0; ; i++ {
		if i == l.count {
			if norm(r) <= tolerance {
				return true
			}
			if l.surplus+l.count > freeDirections+len(r)/8 || !l.extend(r, multiply) {
				return false
			}
		}
		step := vec.Dot(l.images[i], r)
		vec.AddScaled(x, step, l.directions[i])
		vec.AddScaled(r, -step, l.images[i])
	}
}

// extend adds a direction, and reports whether it was new.
func (l *linear) extend(from []float64, multiply func(dst, v []float64)) bool {
	if l.count == len(l.images) {
		l.directions, l.images = append(l.directions, l.arena.take(len(from))), append(l.images, l.arena.take(len(from)))
	}
	direction, image := l.directions[l.count], l.images[l.count]
	if copy(direction, from); l.preconditioner != nil {
		l.preconditioner.solve(direction)
	}
	multiply(image, direction)
	whole := norm(image)
	for i, earlier := range l.images[:l.count] {
		overlap := vec.Dot(earlier, image)
		vec.AddScaled(image, -overlap, earlier)
		vec.AddScaled(direction, -overlap, l.directions[i])
	}
	left := norm(image)
	if !(left > leastNovelty*whole) {
		return false
	}
	vec.ScaleTo(image, 1/left, image)
	vec.ScaleTo(direction, 1/left, direction)
	l.count++
	return true
}
