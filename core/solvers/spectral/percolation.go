package spectral

import (
	"math"

	"github.com/phasescan/phasescan/core/scalar"
)

// At the percolation threshold of a noiseless graph (ct = 1, a zero rate, and no side information) the map is the
// identity, and beside it the map changes a state by less than any mesh's error. But there the equations are
// homogeneous: overlaps grow in proportion to the distance. So the model is solved further away, and scaled back.
const (
	// rescaleBelow is the distance down to which the meshes resolve the map with room to spare.
	rescaleBelow = 1e-5
	// rescaledDistance is as far as the scaling holds to the default tolerance.
	rescaledDistance = 3e-4
	// scalingError bounds the relative error of the scaling, over the distance at which the model is solved.
	scalingError = 8
)

// percolationDistance is the model's distance from that threshold, which rounding bounds from below.
func (m *Model) percolationDistance() float64 {
	source := 0.0
	for _, s := range m.Sides {
		source += m.T * m.distance(s.Mean)
		for _, atom := range s.Mu {
			source += atom.Mass * m.distance(atom.At)
		}
	}
	return max(math.Abs(m.KS-1), math.Abs(m.C*m.T-1), math.Sqrt(source), 1e-15)
}

// rescaled returns the model this many times as far from the threshold.
func (m *Model) rescaled(by float64) *Model {
	m = m.withoutDegreeSlope()
	far := &Model{C: m.C, Labels: m.Labels, Uninformative: m.Uninformative, KS: 1 + by*(m.KS-1)}
	// extreme is the product of labels whose rate is nearest to zero.
	extreme := func(labels [2]float64) float64 {
		if m.Delta > 0 {
			return labels[0] * labels[1]
		}
		return max(labels[0]*labels[0], labels[1]*labels[1])
	}
	if m.Delta < 0 {
		far.Labels[1] = by*(m.Labels[0]+m.Labels[1]) - m.Labels[0]
	}
	far.Delta = (by*max(0, m.C+m.Delta*extreme(m.Labels)) - m.C) / extreme(far.Labels)
	span, variances := far.Labels[0]-far.Labels[1], 1.0
	for _, s := range m.Sides {
		side := Side{Mean: by * s.Mean, P: (by*s.Mean - far.Labels[1]) / span}
		for _, atom := range s.Mu {
			// Information adds up as mass·x² while x is small, and as the mass otherwise.
			stretch := min(by, max(1, 0.01/math.Abs(atom.At)))
			side.Mu = append(side.Mu, Atom{atom.At * stretch, atom.Mass * by * by / (stretch * stretch)})
		}
		far.Sides = append(far.Sides, side)
		variances *= math.Pow(side.P*(1-side.P)*span*span, float64(2/len(m.Sides)))
	}
	far.T = far.KS * far.C / (far.Delta * far.Delta * variances)
	return far
}

// magnification is the factor by which to rescale. Overlaps are below five times the distance,
// so the error of the scaling stays within 100·tolerance.
func magnification(distance, tolerance float64) float64 {
	return min(rescaledDistance, 2*tolerance/distance) / distance
}

// solveRescaled solves a model beside the percolation threshold.
func (s *Solver) solveRescaled(m *Model, tolerance float64) error {
	distance := m.percolationDistance()
	by := magnification(distance, tolerance)
	if err := s.solveOnMeshes(m.rescaled(by), min(0.2*by*tolerance, 1e-8)); err != nil {
		return err
	}
	for i, far := range s.found {
		f := m.prior()
		f.Prior, f.rescaled, f.width = far.Prior, true, 1
		f.Overlaps = [2]float64{far.Overlaps[0] / by, far.Overlaps[1] / by}
		f.quadratures = [2]quadrature{far.quadratures[0].scaled(1 / by), far.quadratures[1].scaled(1 / by)}
		largest := max(f.Overlaps[0], f.Overlaps[1])
		f.OverlapError = far.OverlapError/by + scalingError*by*distance*largest
		// The mutual information leaves the prior's as the overlap times the square of the distance.
		f.InformationError += 10 * largest * (largest + distance) * (largest + distance)
		s.found[i] = f
	}
	return s.check(tolerance)
}

// percolationBound is a strength above every fixed point's. Taking away the edges that both labels have in common
// can only add information, and leaves a map of the strength alone, whose largest fixed point this is.
func (m *Model) percolationBound() float64 {
	step := func(q float64) (next, slope float64) {
		slope = 1
		for _, s := range m.Sides {
			for _, atom := range s.Mu {
				q += atom.Mass * m.distance(atom.At) / 2
			}
			first, second := m.T*s.P*m.rateDifference(m.Labels[0]), m.T*(1-s.P)*m.rateDifference(m.Labels[1])
			if first*second >= 0 {
				q, slope = math.Abs(first+second)/2, 0
				continue
			}
			u, v := math.Sqrt(math.Abs(first)), math.Sqrt(math.Abs(second))
			q, slope = (u-v)*(u-v)/2-u*v*math.Expm1(-q), slope*u*v*math.Exp(-q)
		}
		return q, slope
	}
	// That map is concave, so every Newton iterate from above is a bound too.
	top, _ := step(math.Inf(1))
	bound, err := scalar.Newton(func(q float64) (residual, change float64) {
		next, slope := step(q)
		if change = (next - q) / (1 - slope); !(-change > 1e-3*q && slope < 1-1e-12 && q > leastStrength) {
			return 0, 0 // near enough, or the rest is rounding
		}
		return 1, change
	}, top)
	if err != nil {
		return top
	}
	return bound
}
