package spectral

import (
	"math"

	"github.com/phasescan/phasescan/core/scalar"
)

// hermite is the cubic through the drifts and slopes of two samples, over t from 0 to 1.
type hermite struct {
	c     cubic
	least float64 // the smaller drift in size
	// The cubic's error is estimated as (smooth·t + min(fine·t, height))·t(1−t)². The first term is for
	// a map that saturates at q ≈ ½, and the rest for a feature of the gain at small q.
	smooth, fine, height float64
}

// These scale the two terms of the cubic's error. They are empirical: with them the search agrees with
// plain iteration, and finds the smallest humps of the gain, in the random tests.
const smoothError, featureError = 30, 3

// newHermite returns the cubic for a model with this spectral gap.
func newHermite(a, b *sample, spectralGap float64) hermite {
	width, rise := b.q-a.q, b.drift()-a.drift()
	from, to := width*a.slope(), width*b.slope()
	steepest := max(0, 1+max(a.slope(), b.slope(), rise/width))
	square, scale := width*width, (1+2*a.q)*(1+2*a.q)
	feature := spectralGap * spectralGap / 8
	near := a.q + feature
	return hermite{
		c:      cubic{a.drift(), from, 3*rise - 2*from - to, from + to - 2*rise},
		least:  min(math.Abs(a.drift()), math.Abs(b.drift())),
		smooth: steepest * smoothError * square * square / (scale * scale),
		fine:   steepest * featureError * square * min(1, square/(near*near)) * feature / near,
		height: steepest * featureError * width * spectralGap * feature / near,
	}
}

// cubic is a polynomial over t from 0 to 1, with its constant first.
type cubic [4]float64

func (c cubic) at(t float64) float64 { return c[0] + t*(c[1]+t*(c[2]+t*c[3])) }

func (c cubic) slope(t float64) float64 { return c[1] + t*(2*c[2]+3*t*c[3]) }

// fall returns a place between lo and 1 where the cubic falls through zero. An end that is itself a root does not count.
func (c cubic) fall(lo float64) float64 {
	const end = 1 - 1e-9
	at := func(t float64) (float64, error) { return c.at(t), nil }
	lo = max(lo, 1e-20)
	if t, err := scalar.Root(at, scalar.Sample{X: lo, Y: c.at(lo)}, scalar.Sample{X: end, Y: c.at(end)}, 0); err == nil {
		return t
	}
	return end
}

// lastFall returns the end of the cubic's last positive stretch, or zero if it has none.
func (c cubic) lastFall() float64 {
	// A short stretch lies around the local maximum, or starts at zero.
	for _, t := range []float64{0.5, -c[1] / (c[2] - math.Sqrt(c[2]*c[2]-3*c[3]*c[1])), 0} {
		if t >= 0 && t < 1 && c.at(t) > 0 {
			return c.fall(t)
		}
	}
	return 0
}

// dip returns a turning point that comes much nearer to zero than the ends, or crosses it.
func (h hermite) dip() (t float64, found bool) {
	sign := math.Copysign(1, h.c.at(0)+h.c.at(1)+1e-9*h.c.at(0.5))
	if h.least == 0 && h.c[0] == 0 {
		sign = math.Copysign(1, h.c[1])
	}
	// The root of the derivative at which the cubic turns away from zero.
	discriminant := h.c[2]*h.c[2] - 3*h.c[3]*h.c[1]
	t = -h.c[1] / (h.c[2] + sign*math.Sqrt(discriminant))
	if h.c[2]*sign < 0 {
		t = (sign*math.Sqrt(discriminant) - h.c[2]) / (3 * h.c[3])
	}
	return t, t > 1e-6 && t < 1-1e-6 && sign*h.c.at(t) < 0.5*h.least
}

// certain reports whether, for all its error, the cubic goes from the sign of
// one end to that of the other with no crossing to spare.
func (h hermite) certain(from, to float64) bool {
	for _, side := range []float64{-1, 1} {
		positive, changes := from > 0, 0
		for _, t := range checkpoints {
			if value := h.c.at(t) + side*(h.smooth*t+min(h.fine*t, h.height))*t*(1-t)*(1-t); value > 0 != positive {
				positive, changes = !positive, changes+1
			}
		}
		if changes > 1 || changes == 1 && positive != (to > 0) {
			return false
		}
	}
	return true
}

// checkpoints crowd toward the weak end, where a threshold leaves room for a very small hump.
var checkpoints = [...]float64{1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 0.004, 0.015, 0.04, 0.08, 0.14, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.87, 0.93, 0.98}
