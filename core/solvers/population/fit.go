package population

import (
	"math"
	"slices"
	"sort"

	"github.com/phasescan/phasescan/core/scalar"
)

// This file reads values off the curve, at a position t = log w, and finds their errors.

const (
	// order is the number of nearest nodes that interpolation passes through. One polynomial
	// through a whole curve is far less accurate at its turning points.
	order = 6
	// tail is how far below the first node the prior is taken to lie.
	tail = 30
	// positionTolerance is far below any sampling error.
	positionTolerance = 1e-9
)

// bottom is the position of the prior if that is a fixed point, and otherwise of the first node.
func (c *curve) bottom() float64 {
	if c.priorFixed {
		return c.nodes[0].logStrength() - tail
	}
	return c.nodes[0].logStrength()
}

func (c *curve) top() float64 { return c.nodes[len(c.nodes)-1].logStrength() }

// isPrior reports whether a position is that of the prior.
func (c *curve) isPrior(t float64) bool { return c.priorFixed && t <= c.bottom() }

// above returns the index of the first node past t.
func (c *curve) above(t float64) int {
	return sort.Search(len(c.nodes), func(i int) bool { return c.nodes[i].logStrength() > t })
}

// value interpolates a quantity.
func (c *curve) value(t float64, q quantity) float64 {
	var xs, ys [order]float64
	if c.priorFixed && t < c.nodes[0].logStrength() {
		return c.nearPrior(t, q)
	}
	n := order
	if c.rough {
		n -= 2
	}
	for i, node := range c.nodes[min(max(c.above(t)-n/2, 0), len(c.nodes)-n):][:n] {
		xs[i], ys[i] = node.logStrength(), node.mean[q]
	}
	return neville(xs[:n], ys[:n], t)
}

// nearPrior interpolates between the prior and the first nodes, in w itself.
func (c *curve) nearPrior(t float64, q quantity) float64 {
	// The nodes lie apart, so that their noise is not amplified.
	first, second := c.nodes[0], c.nodes[order-2]
	xs, ys, x := []float64{0, first.strength, second.strength}, []float64{0, first.mean[q], second.mean[q]}, math.Exp(t)
	if c.isPrior(t) {
		x = 0
	}
	switch q {
	case logSlope:
		return first.mean[q] + 2*(t-first.logStrength())
	case logControl:
		ys[0] = c.logControlAt(1)
	case accuracy:
		// It grows as the root of the overlap, if labels tie under the prior.
		ys[0], xs[1], xs[2], x = c.priorAccuracy(), math.Sqrt(xs[1]), math.Sqrt(xs[2]), math.Sqrt(x)
	default:
	}
	if c.rough {
		xs, ys = xs[:2], ys[:2]
	}
	return neville(xs, ys, x)
}

// neville evaluates the polynomial through some points by Neville's algorithm. It overwrites ys.
func neville(xs, ys []float64, x float64) float64 {
	for gap := 1; gap < len(xs); gap++ {
		for i := range len(xs) - gap {
			ys[i] += (x - xs[i]) * (ys[i+1] - ys[i]) / (xs[i+gap] - xs[i])
		}
	}
	return ys[0]
}

// rise returns where a rising function passes zero between two positions, or else the nearer of them.
func rise(f func(t float64) float64, from, to float64) float64 {
	a, b := scalar.Sample{X: from, Y: f(from)}, scalar.Sample{X: to, Y: f(to)}
	switch {
	case a.Y >= 0:
		return from
	case b.Y <= 0:
		return to
	}
	t, err := scalar.Root(func(t float64) (float64, error) { return f(t), nil }, a, b, positionTolerance)
	if err != nil {
		return math.NaN()
	}
	return t
}

// integral is ∫ (∂F/∂log u) d log u along the curve: the gain in free energy F from one position to a later one.
func (c *curve) integral(from, to float64) (sum float64) {
	if first := c.nodes[0].logStrength(); c.priorFixed && from < first {
		// The slope grows as w², and log u as w.
		fromPrior := func(t float64) float64 {
			return math.Exp(c.value(t, logSlope)) * (c.value(t, logControl) - c.logControlAt(1)) / 3
		}
		sum, from = fromPrior(min(to, first))-fromPrior(from), first
	}
	// Three-point Gauss–Legendre quadrature between each node and the next.
	const offset, step = 0.7745966692414834 / 2, 1e-4
	for next := c.above(from); from < to && next < len(c.nodes); next++ {
		width := min(to, c.nodes[next].logStrength()) - from
		for i, weight := range [...]float64{5.0 / 18, 8.0 / 18, 5.0 / 18} {
			t := from + width*(0.5+offset*float64(i-1))
			change := c.value(t+step*width, logControl) - c.value(t-step*width, logControl)
			sum += weight * math.Exp(c.value(t, logSlope)) * change / (2 * step)
		}
		from += width
	}
	return sum
}

// onPath reports whether a node is a fixed point of one of the family's models.
func (c *curve) onPath(node *measurement) bool { return node.mean[logControl] < math.Log(c.end) }

// measuredFreeEnergy is the weighted mean of what the nearest nodes on the path measured, carried along the curve to t.
func (c *curve) measuredFreeEnergy(t float64) float64 {
	const reach = 3 // nodes on each side
	if c.isPrior(t) {
		return 0
	}
	var sum, weights float64
	next := c.above(t)
	for _, node := range c.nodes[max(next-reach, 0):min(next+reach, len(c.nodes))] {
		at, sigma := node.logStrength(), node.summaries[freeEnergy].sampling()
		weight := 1 / (sigma*sigma + roundoff*roundoff)
		if !c.onPath(node) {
			// Such a node counts only if there is no other.
			weight *= roundoff
		}
		sum, weights = sum+weight*(node.mean[freeEnergy]+c.integral(at, t)-c.integral(t, at)), weights+weight
	}
	return sum / weights
}

// gain is the free energy at one position less that at an earlier one.
func (c *curve) gain(from, to float64) float64 {
	if c.integrable {
		return c.integral(from, to)
	}
	return c.measuredFreeEnergy(to) - c.measuredFreeEnergy(from)
}

// errorBudget holds the independent parts of an error.
type errorBudget struct {
	sampling, fit, bias float64
	// noiseShift is the mean effect of sampling errors, from second differences. It is no part of the total.
	noiseShift float64
	// byNode is the sampling error that each measurement gives.
	byNode []float64
}

func (b *errorBudget) total() float64 {
	return math.Sqrt(b.sampling*b.sampling + b.fit*b.fit + b.bias*b.bias)
}

// misfit is the change in f at a lower order of interpolation.
func (c *curve) misfit(f func() float64) float64 {
	c.rough = true
	rough := f()
	c.rough = false
	return math.Abs(f() - rough)
}

// estimate returns f, which reads these quantities off the curve and from any other runs, with its errors.
// Sampling errors pass through the derivatives of f to a sum of each run's quantities, whose correlations they so include.
func (c *curve) estimate(f func() float64, reads []quantity, runs ...*measurement) (Estimate, errorBudget) {
	value, budget := f(), errorBudget{fit: c.misfit(f)}
	runs = slices.Concat(c.nodes, runs)
	means := make([]sample, len(runs))
	for i, m := range runs {
		var gradient sample
		means[i] = m.mean
		for _, q := range reads {
			if step := m.summaries[q].sampling(); step > 0 {
				m.mean[q] += step
				if up := f(); up != value {
					m.mean[q] -= 2 * step
					down := f()
					gradient[q], budget.noiseShift = (up-down)/(2*step), budget.noiseShift+(up+down)/2-value
				}
				m.mean = means[i]
			}
		}
		share := 0.0
		if gradient != (sample{}) {
			share = m.combination(&gradient).sampling()
		}
		budget.sampling, budget.byNode = math.Hypot(budget.sampling, share), append(budget.byNode, share)
	}
	// The bias may have one sign along the whole curve.
	bias := c.groupBias()
	for _, m := range runs {
		m.mean[logControl] += bias / float64(m.groupSize)
	}
	budget.bias = math.Abs(f() - value)
	for i, m := range runs {
		m.mean = means[i]
	}
	return Estimate{value, budget.total()}, budget
}
