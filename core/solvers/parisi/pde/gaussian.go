package pde

import (
	"math"
	"sync"

	"github.com/phasescan/phasescan/core/vec"
)

const (
	gaussianTail = 8.0 // standard deviations, beyond which the weight is 1e-15
	minSampled   = 1.3 // the standard deviation, in nodes, from which the trapezoid rule integrates a Gaussian to rounding
	reach        = 12  // the half-width of the interpolation that serves narrower Gaussians
	stencil      = 2*reach + 1
	minNodes     = 3 * vec.Width // whole vectors that hold that half-width
	farNode      = 1e15          // stands for any node beyond it, so that an infinite field gives weights of zero
)

// gaussian sets dst[i] to the density of N(centre, sigma²) at i.
func gaussian(dst []float64, centre, sigma float64) {
	scale, offset := -0.5/(sigma*sigma), math.Log(sigma*math.Sqrt(2*math.Pi))
	for i := range dst {
		d := float64(i) - centre
		dst[i] = scale*d*d - offset
	}
	vec.Exp(dst, dst)
}

// narrowGaussian sets the weights at −reach..reach that give the mean under
// N(centre, sigma²) of the polynomial through those nodes.
func narrowGaussian(dst []float64, centre, sigma float64) {
	var moments [stencil + 7]float64
	moments[0], moments[1] = 1, centre
	for n := 2; n < stencil; n++ {
		moments[n] = centre*moments[n-1] + float64(n-1)*sigma*sigma*moments[n-2]
	}
	basis := lagrange()
	for j := range dst[:stencil] {
		dst[j] = vec.Dot(moments[:], basis[j][:])
	}
}

// lagrange holds the coefficients of the stencil's Lagrange polynomials.
var lagrange = sync.OnceValue(func() *[stencil][stencil + 7]float64 {
	var basis [stencil][stencil + 7]float64
	for j := range basis {
		p := &basis[j]
		p[0] = 1
		// Roots go in as ± pairs, so that the coefficients never cancel.
		for i := 1; i <= stencil; i++ {
			root := i / 2 * (1 - i%2*2)
			if root == j-reach {
				continue
			}
			span := float64(j - reach - root)
			for n := stencil - 1; n > 0; n-- {
				p[n] = (p[n-1] - float64(root)*p[n]) / span
			}
			p[0] *= -float64(root) / span
		}
	}
	return &basis
})
