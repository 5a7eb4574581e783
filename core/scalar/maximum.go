package scalar

import "math"

// Maximum refines a local maximum of f by parabolas and golden sections (Brent, chapter 5), from samples in
// order of X, of which the middle one is highest. It stops when done accepts the best sample and a bound,
// from the bracket's curvature, on how far the maximum can lie above it.
func Maximum(f Func, a, b, c Sample, done func(best Sample, rise float64) bool) (Sample, error) {
	const golden = 0.381966 // the shorter part of a golden section
	for range maxSteps {
		left, right := b.X-a.X, c.X-b.X
		up, down := (b.Y-a.Y)/left, (b.Y-c.Y)/right
		// A concave function stays below each chord's continuation.
		if done(b, max(up*right, down*left)) || up+down <= 0 {
			return b, nil
		}
		far := right
		if left > right {
			far = -left
		}
		step := (up*right - down*left) / (2 * (up + down))
		// Parabolic steps settle beside b and never move the far end, so step toward it once the bracket is lopsided.
		if near := min(left, right); math.Abs(step) < near/8 || math.Abs(far) > 8*near {
			step = math.Copysign(min(golden*math.Abs(far), max(2*math.Abs(step), near/16, math.Abs(far)/200)), far)
		}
		next, err := f.At(b.X + step)
		switch {
		case err != nil || next.X == b.X:
			return b, err
		case next.Y > b.Y && step > 0:
			a, b = b, next
		case next.Y > b.Y:
			b, c = next, b
		case step > 0:
			c = next
		default:
			a = next
		}
	}
	return b, ErrSearch
}
