package spectral

import "math"

// Where a noiseless graph barely percolates (ct = 1, a zero rate, and no side information), the map
// is the identity, and beside that corner it moves too slowly for any mesh to settle. But there the
// equations are homogeneous: overlaps grow in proportion to the distance from the corner.
// So a model within cornerRadius is solved at the distance cornerView, and its overlaps scaled back.
const (
	cornerRadius = 1e-5
	cornerView   = 3e-4
)

// cornerDistance is the model's distance from that corner.
func (m *Model) cornerDistance() float64 {
	source := 0.0
	for _, s := range m.Sides {
		source += m.T * m.distance(s.Mean)
		for _, atom := range s.Mu {
			source += atom.Mass * m.distance(atom.At)
		}
	}
	return max(math.Abs(m.KS-1), math.Abs(m.C*m.T-1), math.Sqrt(source), 1e-12)
}

// magnified returns the model this many times as far from the corner.
func (m *Model) magnified(by float64) *Model {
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

// solveCorner solves a model at this distance from the corner.
func (s *Solver) solveCorner(m *Model, distance, tolerance float64) error {
	by := cornerView / distance
	if err := s.solveOnMeshes(m.magnified(by), min(0.2*by*tolerance, 1e-8)); err != nil {
		return err
	}
	for i, far := range s.found {
		f := m.prior()
		f.Prior, f.corner, f.width = far.Prior, true, 1
		f.Overlaps = [2]float64{far.Overlaps[0] / by, far.Overlaps[1] / by}
		f.quadratures = [2]quadrature{far.quadratures[0].scaled(1 / by), far.quadratures[1].scaled(1 / by)}
		largest := max(f.Overlaps[0], f.Overlaps[1])
		f.OverlapError = far.OverlapError/by + 8*cornerView*largest
		// The mutual information leaves the prior's as the overlap times the square of the distance.
		f.InformationError += 10 * largest * (largest + distance) * (largest + distance)
		s.found[i] = f
	}
	return s.check(tolerance)
}
