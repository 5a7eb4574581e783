package boundary

import "math"

// secant returns the root of the straight line through the indicator's values at the ends of b.
// It is false if there is no indicator, or its root is not in the bracket or just beside it.
func (r *row) secant(c *classifier, b bracket) (float64, bool) {
	if !c.signed {
		return 0, false
	}
	lo, hi := r.ends(b)
	f, g := c.height(&r.samples[b.lo]), c.height(&r.samples[b.hi])
	x, margin := lo+(hi-lo)*(f/(f-g)), r.finest(lo)/2
	return min(max(x, lo), hi), x >= lo-margin && x <= hi+margin && !math.IsInf(f-g, 0)
}

// root estimates where the indicator crosses its level between two adjacent
// samples. With a third sample beside them it uses inverse quadratic interpolation,
// where Chandrupatla's test (Adv. Eng. Softw. 28, 145) says that this is safe. It is
// false if the three are not monotonic, where bisection is the better choice.
// Unlike the solvers of core/scalar it keeps no state, since all lines share a row's samples.
func (r *row) root(c *classifier, b bracket) (float64, bool) {
	x, ok := r.secant(c, b)
	lo, hi := r.ends(b)
	if near := r.finest(lo); !ok || c.noisy || r.samples[b.lo].origin == fromGrid && x-lo < near || r.samples[b.hi].origin == fromGrid && hi-x < near {
		return x, ok && !c.noisy
	}
	var a, other, third *sample
	for _, i := range [][3]int{{b.lo, b.hi, b.lo - 1}, {b.hi, b.lo, b.hi + 1}} {
		if i[2] < 0 || i[2] >= len(r.samples) || c.side(&r.samples[i[2]]) < 0 {
			continue
		}
		if third == nil || math.Abs(r.samples[i[2]].at-r.samples[i[0]].at) < math.Abs(third.at-a.at) {
			a, other, third = &r.samples[i[0]], &r.samples[i[1]], &r.samples[i[2]]
		}
	}
	if third == nil {
		return x, true
	}
	fa, fb, fc := c.height(a), c.height(other), c.height(third)
	xi, phi := (a.at-other.at)/(third.at-other.at), (fa-fb)/(fc-fb)
	if phi*phi < xi && (1-phi)*(1-phi) < 1-xi {
		return a.at + (other.at-a.at)*fa/(fb-fa)*fc/(fb-fc) + (third.at-a.at)*fa/(fc-fa)*fb/(fc-fb), true
	}
	// A hyperbola through the three suits an indicator with a pole nearby, such as 1 − c/T.
	slopeB, slopeC := (fb-fa)/(other.at-a.at), (fc-fa)/(third.at-a.at)
	return a.at - fa*(fb-fc)/(fb*slopeC-fc*slopeB), phi > 0 && phi < 1
}
