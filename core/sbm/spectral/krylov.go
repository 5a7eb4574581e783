package spectral

import "github.com/phasescan/phasescan/core/vec"

// krylov solves several systems with one matrix by the method of generalised
// conjugate residuals, each reusing the directions that the earlier ones found.
type krylov struct {
	directions, images [][]float64 // the images are orthonormal
	count              int
	residual           []float64
	arena              *arena
}

func (k *krylov) build(width int, a *arena) {
	k.directions, k.images, k.count = k.directions[:0], k.images[:0], 0
	k.residual, k.arena = a.take(width), a
}

// forget starts on a new matrix.
func (k *krylov) forget() { k.count = 0 }

// solve sets x to solve the system whose matrix multiply applies, to within this residual.
func (k *krylov) solve(x, rhs []float64, tolerance float64, multiply func(dst, v []float64)) {
	r := k.residual
	copy(r, rhs)
	clear(x)
	stalled := false
	for i := 0; i < len(x); i++ {
		left := norm(r)
		if i == k.count {
			next := r
			if stalled {
				next = k.images[i-1]
			}
			if !(left > tolerance) || !k.extend(next, multiply) {
				return
			}
		}
		step := vec.Dot(k.images[i], r)
		vec.AddScaled(x, step, k.directions[i])
		vec.AddScaled(r, -step, k.images[i])
		stalled = step*step < 0.05*left*left && i+1 == k.count
	}
}

// extend adds a direction, and reports whether it was new.
func (k *krylov) extend(from []float64, multiply func(dst, v []float64)) bool {
	if k.count == len(k.images) {
		k.directions, k.images = append(k.directions, k.arena.take(len(from))), append(k.images, k.arena.take(len(from)))
	}
	direction, image := k.directions[k.count], k.images[k.count]
	copy(direction, from)
	multiply(image, direction)
	whole := norm(image)
	left := whole
	// A second pass restores the orthogonality that cancellation costs.
	for range 2 {
		for i, earlier := range k.images[:k.count] {
			overlap := vec.Dot(earlier, image)
			vec.AddScaled(image, -overlap, earlier)
			vec.AddScaled(direction, -overlap, k.directions[i])
		}
		if left = norm(image); left > 0.01*whole {
			break
		}
	}
	if !(left > 1e-12*whole) {
		return false
	}
	vec.ScaleTo(image, 1/left, image)
	vec.ScaleTo(direction, 1/left, direction)
	k.count++
	return true
}
