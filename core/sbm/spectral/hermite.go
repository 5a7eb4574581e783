package spectral

import "math"

// hermite is the cubic through the drifts and slopes of two nodes, over t from 0 to 1.
type hermite struct {
	c     [4]float64
	least float64 // the smaller drift in size
	// doubt·t²(1−t)² estimates its error, from the fourth derivative of a map that saturates
	// at q ≈ ½, and whose gain has a feature as wide and as high as the slack.
	doubt float64
}

func newHermite(a, b *node, slack float64) hermite {
	width, rise := b.q-a.q, b.drift()-a.drift()
	from, to := width*a.slope(), width*b.slope()
	steepest, scale := 1+max(a.slope(), b.slope(), rise/width), 1+2*a.q
	fourth, near := width*width*width*width, a.q+slack
	return hermite{
		c:     [4]float64{a.drift(), from, 3*rise - 2*from - to, from + to - 2*rise},
		least: min(math.Abs(a.drift()), math.Abs(b.drift())),
		doubt: max(steepest, 0) * (30*fourth/(scale*scale*scale) + min(fourth*slack/(near*near*near), 30*width*min(width, slack))),
	}
}

func (h hermite) at(t float64) float64 { return h.c[0] + t*(h.c[1]+t*(h.c[2]+t*h.c[3])) }

func (h hermite) slope(t float64) float64 { return h.c[1] + t*(2*h.c[2]+3*t*h.c[3]) }

// root returns a place where the cubic falls through zero.
func (h hermite) root() float64 {
	lo, hi := 0.0, 1.0
	for i := 0; i < 80 && hi-lo > 1e-4*min(lo, 1-hi); i++ {
		if mid := (lo + hi) / 2; h.at(mid) > 0 {
			lo = mid
		} else {
			hi = mid
		}
	}
	return min((lo+hi)/2, 1-1e-9)
}

// dip returns a turning point that comes much nearer to zero than the ends, or crosses it.
func (h hermite) dip() (t float64, found bool) {
	sign := math.Copysign(1, h.at(0)+h.at(1)+1e-9*h.at(0.5))
	if h.least == 0 && h.c[0] == 0 {
		sign = math.Copysign(1, h.c[1])
	}
	// The root of the derivative at which the cubic turns away from zero.
	discriminant := h.c[2]*h.c[2] - 3*h.c[3]*h.c[1]
	t = -h.c[1] / (h.c[2] + sign*math.Sqrt(discriminant))
	if h.c[2]*sign < 0 {
		t = (sign*math.Sqrt(discriminant) - h.c[2]) / (3 * h.c[3])
	}
	return t, t > 1e-6 && t < 1-1e-6 && sign*h.at(t) < 0.5*h.least
}

// certain reports whether, for all its error, the cubic goes from the sign of
// one end to that of the other with no crossing to spare.
func (h hermite) certain(from, to float64) bool {
	const samples = 16
	for _, side := range []float64{-1, 1} {
		positive, changes := from > 0, 0
		for i := 1; i <= samples; i++ {
			t := float64(i) / samples
			value := h.at(t) + side*h.doubt*t*t*(1-t)*(1-t)
			if i == samples {
				value = to
			}
			if value > 0 != positive {
				positive, changes = !positive, changes+1
			}
		}
		if changes > 1 {
			return false
		}
	}
	return true
}
