package spectral

import "math"

// converge takes Newton steps in the shape and strength of a root, until it is a probability distribution and the
// iteration's errors are a tenth of those allowed: aim in the mutual information, and 100·tolerance in the overlap.
func (c *corrector) converge(n *sample, aim, tolerance float64) (FixedPoint, error) {
	if n.prior {
		return c.observePrior(), nil
	}
	damping := 1.0
	for range mostSteps / 2 {
		residual := c.measure(n)
		overlap, along, across := c.sensitivity(n.q)
		// An error in the gain moves the strength by the condition number times that.
		gainError, condition := math.Abs(n.excess)+2*residual, 1+math.Abs((1+n.gainSlope)/n.gainSlope)
		fromIteration, fromMesh := gainError*condition, n.noise*condition
		if n.rootError > 0 {
			fromIteration, fromMesh = min(1, 4*residual/c.relaxationRate(n.q)), n.rootError/n.q
		}
		overlapError := along*fromIteration + across*residual
		// The mutual information is stationary, with a curvature that falls as the condition number grows.
		curvature := 4 * n.q * max(along, across) / condition
		margin := min(10*tolerance/overlapError, math.Sqrt(0.1*aim/curvature)/fromIteration)
		// These estimates are linear, so they need a small error in the gain.
		good := margin >= 1 && (gainError < 1e-3 || n.rootError > 0) || max(math.Abs(n.excess), residual) <= c.rounding
		if good {
			negative := c.sides[0].negativeShare(n.shape)
			if spurious := spuriousError * overlap * negative * negative; negative < mostNegative && spurious < aim/2 {
				f := c.observe(c.state, c.image)
				f.OverlapError = overlapError + along*fromMesh + overlap*n.noise + 10*spurious
				f.InformationError += curvature*(fromIteration*fromIteration+fromMesh*fromMesh) + spurious
				return f, nil
			}
			if negative < mostNegative && residual < convergedShape*negative*min(1, c.relaxationRate(n.q))/c.amplification() {
				return FixedPoint{}, errNotDistribution
			}
		}
		gainSlope, linearRange := n.gainSlope, n.linearRange()
		accuracy := min(max(1e-4, 0.1*margin), searchAccuracy*min(1, math.Abs(gainSlope)/min(n.q, 1)))
		size, taken := c.correct(n, accuracy, damping*residual)
		if damping = max(1, damping/2); !taken {
			damping *= 20
		}
		switch {
		case !taken || size > convergedShape || n.rootError > 0:
			n.gainSlope = gainSlope
		case n.gainSlope < 0 && math.Abs(n.step()) < linearRange/2:
			n.move(n.q + n.step())
		default:
			return FixedPoint{}, errNoConvergence
		}
	}
	return FixedPoint{}, errNoConvergence
}

// sensitivity returns the largest overlap at the state last measured, and how far it moves for a
// relative error in the strength, and for one in the shape.
func (c *corrector) sensitivity(q float64) (overlap, along, across float64) {
	for i := range c.sides {
		s := &c.sides[i]
		o := s.overlap()
		overlap, along = max(overlap, o), max(along, min(o, 1-o+1e-15)*(1+4*q))
		across = max(across, 4*norm(c.state)*s.chi.Re[0]/math.Sqrt(min(s.P, 1-s.P)))
	}
	// Where a shape relaxes slowly, its error exceeds its residual.
	return overlap, along, across*(1+1/c.relaxationRate(q)) + 1e-300
}

// observePrior returns the fixed point of no strength. The first side may still learn from side information.
func (c *corrector) observePrior() FixedPoint {
	if c.model.Uninformative {
		return c.model.prior()
	}
	clear(c.state)
	c.apply(c.image, c.state)
	f := c.observe(c.state, c.image)
	f.OverlapError = c.noise() + math.Sqrt(leastStrength)
	return f
}
