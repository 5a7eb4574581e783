package spectral

import (
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/vec"
)

// quadrature integrates analytic functions against a side's distribution of beliefs. It holds the difference
// from the prior, as side does, so the zero quadrature is the prior.
type quadrature struct {
	mesh    *mesh
	known   float64
	weights []float64 // of the positive nodes alone, and doubled, if the model is symmetric
}

func (s *side) quadrature() quadrature { return quadrature{s.mesh, s.known, slices.Clone(s.weights)} }

// scaled multiplies the difference from the prior.
func (r quadrature) scaled(factor float64) quadrature {
	return quadrature{r.mesh, factor * r.known, vec.ScaleTo(slices.Clone(r.weights), factor, r.weights)}
}

// integrate returns the mean of f(b), for the belief b in the first label, whose prior probability is p.
func (r quadrature) integrate(p float64, f func(b float64) float64) float64 {
	sum := (1-r.known)*f(p) + r.known*(p*f(1)+(1-p)*f(0))
	for j, w := range r.weights {
		n := r.mesh.n
		odds := math.Exp(2 * r.mesh.node(j%n))
		if j%n == n-1 {
			odds = math.Inf(1)
		}
		up, down := p/(p+(1-p)/odds), p/(p+(1-p)*odds)
		switch {
		case len(r.weights) == n:
			sum += w * (f(up) + f(down)) / 2
		case j < n:
			sum += w * f(up)
		default:
			sum += w * f(down)
		}
	}
	return sum
}

// DerivativeDensity returns G(x) = ∫g(xy) dν(y), where ν is the distribution of this side's posterior means and
// g(z) = (c + Δz)(log(c + Δz) − 1). It is the derivative of the free energy with respect to the mass of side
// information at x (equation 1.25 and Theorem 1.2 of the paper). It is NaN if a rate c + Δσx is negative.
func (f *FixedPoint) DerivativeDensity(side int, x float64) float64 {
	m := f.model
	if min(m.modulation(0, x), m.modulation(1, x)) < -(1+equalDegrees)*m.C {
		return math.NaN()
	}
	return f.quadratures[side].integrate(m.Sides[side].P, func(b float64) float64 {
		rate := b*m.rate(0, x) + (1-b)*m.rate(1, x)
		if rate == 0 {
			return 0
		}
		return rate * (math.Log(rate) - 1)
	})
}
