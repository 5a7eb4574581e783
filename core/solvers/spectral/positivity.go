package spectral

import (
	"errors"
	"math"

	"github.com/phasescan/phasescan/core/vec"
)

// Near percolation the fixed-point equation also has solutions that are not probability distributions, and Newton's
// method can reach them. Two properties of every distribution tell them apart. Its transform obeys |χ(k)| ≤ χ(0),
// which catches a spurious root at one frequency. And the inverse transform of −x(k)/(1 + k²) is not negative,
// since up to a positive factor it is the fall in the chance of a wrong guess at prior log-odds −2h (the statistical
// information of DeGroot, Ann. Math. Statist. 33, 404, 1962). That catches a smooth region of negative mass.

const (
	// mostNegative is the share of negative mass that a shape may have. Among random models, converged
	// distributions have up to 0.002 from the mesh's error, and spurious solutions 0.09 or more.
	mostNegative = 0.02
	// spuriousError bounds the error in the mutual information, and a tenth of that in the overlap, over the overlap
	// times the square of that share. Beside a zero rate, a ripple of the mesh can resonate and so exceed its other
	// bounds. This is three times what the overlap needs against the exact solution for disconnected communities.
	spuriousError = 3
)

var errNotDistribution = errors.New("the solution on this mesh is not a probability distribution")

// admit moves the next shape of n within the bound on |χ|, and reports whether it may then replace
// the present one: if it is a probability distribution, or has less than room more negative mass.
func (s *side) admit(next []float64, n *sample, spectralGap, room float64) bool {
	for i, weight := range s.weight {
		// The bound is Re shape ≥ 1, less room for the mesh's error. A frequency that the map damps cannot run
		// away, so it gets half of its damping rate as further room.
		damped := 1 - (1-spectralGap)*s.window[i]
		next[i] = max(next[i], -weight*(0.99-damped/(2*n.q)))
	}
	negative := s.negativeShare(next)
	return negative < mostNegative || negative < room+s.negativeShare(n.shape)
}

// isDistribution reports whether a shape belongs to a probability distribution.
func (s *side) isDistribution(shape []float64) bool { return s.negativeShare(shape) < mostNegative }

// negativeShare returns the share of the shape's statistical information that is negative.
func (s *side) negativeShare(shape []float64) float64 {
	n, x, even, odd := s.n, s.scratch[0][:len(shape)], s.scratch[1][:s.n], s.scratch[1][s.n:]
	for at := 0; at < len(x); at += n {
		vec.Product(x[at:at+n], shape[at:], s.smoothing)
	}
	vec.MatVec(even, s.cos, x[:n])
	if clear(odd); !s.real {
		vec.MatVec(odd, s.sin, x[n:])
	}
	var negative, whole float64
	for j := range n - 2 {
		for at, sign := j, 1.0; at < len(x); at, sign = at+n, -sign {
			// The density is least where a rare label becomes likely, and the map amplifies the mass there.
			density := s.density[at]
			term := (x[0]/float64(2*n) + even[j] + sign*odd[j]) * (1 + 1/(density*density*density))
			negative, whole = negative+math.Abs(term)-term, whole+math.Abs(term)
		}
	}
	return negative / (2 * whole)
}
