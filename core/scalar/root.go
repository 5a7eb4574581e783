// Package scalar finds roots and maxima of functions of one variable that may fail.
package scalar

import (
	"errors"
	"math"
)

// Func is a function whose evaluation may fail.
type Func func(x float64) (float64, error)

// Sample is a function's value Y at X.
type Sample struct{ X, Y float64 }

// At samples f at x.
func (f Func) At(x float64) (Sample, error) {
	y, err := f(x)
	if err == nil && math.IsNaN(y) {
		err = errNaN
	}
	return Sample{x, y}, err
}

const maxSteps = 200 // far more than bisection needs to exhaust a float64

// ErrSearch is the error of a search that ran out of steps or of room.
var ErrSearch = errors.New("a one-dimensional search did not converge")

var errNaN = errors.New("a function gave NaN")

// Root returns a point within tol of a zero of f between a and b, whose values
// differ in sign, by inverse interpolation that falls back on bisection, after Brent (Algorithms for
// Minimization without Derivatives, 1973, chapter 4). It is the point that f was last called at.
func Root(f Func, a, b Sample, tol float64) (float64, error) {
	if a.Y*b.Y > 0 {
		return 0, ErrSearch
	}
	// a and b bracket the zero, b is the newest sample, and older is the last one dropped.
	older, called := a, false
	moved := [2]float64{math.Inf(1), math.Inf(1)}
	for range maxSteps {
		x := interpolate(older, a, b)
		if called && (b.Y == 0 || math.Abs(b.X-a.X) <= tol || math.Abs(x-b.X) <= tol/4 && moved[1] < moved[0]/4) {
			return b.X, nil
		}
		if !((x-a.X)*(x-b.X) <= 0) || math.Abs(x-b.X) > moved[0]/2 || called && x == b.X {
			x = a.X + (b.X-a.X)/2
		}
		next, err := f.At(x)
		if err != nil || called && (x == a.X || x == b.X) {
			return x, err
		}
		moved, called = [2]float64{moved[1], math.Abs(x - b.X)}, true
		if (next.Y > 0) == (b.Y > 0) {
			older = b
		} else {
			older, a = a, b
		}
		b = next
	}
	return 0, ErrSearch
}

// interpolate estimates the zero by inverse interpolation: quadratic if the samples allow it.
func interpolate(c, a, b Sample) float64 {
	slope := (b.X - a.X) / (b.Y - a.Y)
	secant := b.X - b.Y*slope
	x := secant + b.Y*a.Y*((c.X-a.X)/(c.Y-a.Y)-slope)/(c.Y-b.Y)
	if (x-a.X)*(x-b.X) <= 0 {
		return x
	}
	return secant
}

// Descend finds the zero of a decreasing function from a start, by way of Root.
// Its first step is of the given size, and no step leaves [low, high].
func Descend(f Func, start, step, low, high, tol float64) (float64, error) {
	a, err := f.At(start)
	if err != nil || a.Y == 0 {
		return start, err
	}
	step = math.Copysign(step, a.Y)
	for range maxSteps {
		x := min(max(a.X+step, low), high)
		if x == a.X {
			break
		}
		b, err := f.At(x)
		if err != nil {
			return x, err
		}
		if (a.Y > 0) != (b.Y > 0) || b.Y == 0 {
			return Root(f, a, b, tol)
		}
		// Aim a fifth past the secant's zero, so that the next sample brackets it. A step grows at most fourfold.
		if ahead := 1.2 * b.Y / (a.Y - b.Y); ahead > 0 && ahead < 4 {
			step *= max(ahead, 0.05)
		} else {
			step *= 4
		}
		a = b
	}
	return 0, ErrSearch
}
