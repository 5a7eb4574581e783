package scalar

import "math"

// Newton finds a positive root to rounding, by Newton's method from x. f returns a relative residual,
// and the step that would remove it. The root is the point that f was last called at.
func Newton(f func(x float64) (residual, step float64), x float64) (float64, error) {
	const exact, noisy = 1e-15, 1e-11 // a residual below noisy that no longer falls fourfold is rounding
	const maxShrink = 8               // of x in one step, which keeps it positive
	last := math.Inf(1)
	for range maxSteps {
		residual, step := f(x)
		size := math.Abs(residual)
		if size < exact || size < noisy && size > last/4 {
			return x, nil
		}
		last, x = size, max(x+step, x/maxShrink)
	}
	return 0, ErrSearch
}

// Secant approaches the zero of a falling function without a bracket, in at most the given number of samples.
// After each, next sees the move to the secant's zero, and returns the x to go to and whether to stop there.
// slope serves until two samples differ by more than noise. Secant returns the last x and slope.
func Secant(f Func, x, slope, noise float64, samples int, next func(from, move float64) (x float64, done bool)) (float64, float64, error) {
	const flattest = -1e-9 // keeps the move finite and downhill
	var before Sample
	for i := range samples {
		now, err := f.At(x)
		if i > 0 && math.Abs(now.Y-before.Y) >= noise {
			slope = min((now.Y-before.Y)/(now.X-before.X), flattest)
		}
		var done bool
		if x, done = next(now.X, -now.Y/slope); done || err != nil {
			return x, slope, err
		}
		before = now
	}
	return x, slope, ErrSearch
}

// SmoothMaximum finds the maximum of a smooth function near x, by Newton's method on five samples h apart.
// It places a maximum far more finely than Maximum, which only compares values.
func SmoothMaximum(f Func, x, h float64) (Sample, error) {
	const maxMove, lastMove = 20, 0.02 // in units of h; after a move below lastMove the error is that of the differences
	for range maxSteps {
		var y [5]float64
		for i := range y {
			var err error
			if y[i], err = f(x + float64(i-2)*h); err != nil {
				return Sample{X: x}, err
			}
		}
		slope := (8*(y[3]-y[1]) - (y[4] - y[0])) / 12
		curvature := (16*(y[3]+y[1]) - 30*y[2] - (y[4] + y[0])) / 12
		move := slope / max(-curvature, math.Abs(slope)/maxMove)
		if x += move * h; math.Abs(move) < lastMove {
			return Sample{x, y[2] + slope*move/2}, nil
		}
	}
	return Sample{X: x}, ErrSearch
}
