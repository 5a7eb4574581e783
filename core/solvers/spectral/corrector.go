package spectral

import (
	"errors"
	"math"

	"github.com/phasescan/phasescan/core/vec"
)

// sample is a point of the curve map(x) = gain·x, where x = q·shape and shape[0] = 1.
// Plain iteration of the map moves along that curve, toward more strength where gain > 1.
type sample struct {
	q           float64
	excess      float64 // gain − 1
	gainSlope   float64 // q·d(gain)/dq
	noise       float64 // the mesh's error in the gain
	source      float64 // the part of the gain that needs no informed neighbour
	spectralGap float64
	shape       []float64
	tangent     []float64 // q·d(shape)/dq
	root        bool
	prior       bool // the sample at q = 0
	// rootError is the error in q of a root that is too weak for the mesh to locate. Such a root keeps its q.
	rootError float64
}

// drift is the strength that one plain step adds.
func (n *sample) drift() float64 { return n.q * n.excess }

// slope is the derivative of drift.
func (n *sample) slope() float64 { return n.excess + n.gainSlope }

// move follows the tangent to strength q.
func (n *sample) move(q float64) {
	vec.AddScaled(n.shape, (q-n.q)/n.q, n.tangent)
	n.q = q
}

// step is Newton's change in q toward gain 1.
func (n *sample) step() float64 { return -n.q * n.excess / n.gainSlope }

// linearRange is the distance from a root within which the gain is nearly linear. The gain curves
// over the spectral gap, as the map saturates, and as the source's share of it falls.
func (n *sample) linearRange() float64 {
	return min(n.q, math.Abs(n.gainSlope)*min(max(1, n.q/4, 0.1*n.spectralGap/n.q), n.q/(2*n.source)))
}

const (
	// mostSteps ends a Newton iteration that goes nowhere. A hard shape takes about 20.
	mostSteps = 100
	// plainAbove is the damping beyond which a Newton step gains little on a plain one, which is far cheaper.
	plainAbove = 0.1
	// plainRelaxation shortens plain steps, which damps the oscillation of a disassortative model.
	plainRelaxation = 0.6
	// longestStep is the largest relative change of shape in one step. A step that leaves the probability
	// distributions is halved as far as shortestStep, beyond which more damping does better.
	longestStep, shortestStep = 0.5, 0.02
	// factoriseBelow is the relaxation rate below which no linear solve succeeds without a preconditioner.
	factoriseBelow = 0.03
	// A step is strongly nonlinear if its residual exceeds nonlinearResidual times a relaxation rate below slowRate.
	// It is then accurate and short, or it could carry a high frequency to a spurious root.
	slowRate, nonlinearResidual      = 0.3, 0.03
	nonlinearAccuracy, nonlinearStep = 5e-4, 0.25
)

var errNoConvergence = errors.New("the iteration did not converge")

// corrector brings shapes onto the curve by Newton's method. Its steps are damped in proportion to the residual,
// which is pseudo-transient continuation (Kelley and Keyes, SIAM J. Numer. Anal. 35, 508, 1998). So they follow
// the plain iteration, which cannot settle on an unstable shape.
type corrector struct {
	operator
	state, image          []float64 // where measure last looked, and its map
	residual, rhs, change []float64
	saved                 []float64 // the shape before the last Newton step
	gain                  float64
	source                float64 // the strength of the map of no information, which the first search measures
}

func (c *corrector) build(model *Model, m *mesh, a *arena) {
	c.operator.build(model, m, a)
	for _, v := range []*[]float64{&c.state, &c.image, &c.residual, &c.rhs, &c.change, &c.saved} {
		*v = a.take(c.width)
	}
}

// sampleAt returns a sample with this state, not yet measured.
func (c *corrector) sampleAt(state []float64) sample {
	return sample{q: state[0], shape: vec.ScaleTo(c.arena.take(c.width), 1/state[0], state), tangent: c.arena.zeros(c.width)}
}

// gaussian returns the shape of a Gaussian law, which every weak law approaches.
func (c *corrector) gaussian() []float64 {
	shape := c.arena.zeros(c.width)
	for i := range c.size.n {
		k := float64(i) * c.size.step()
		shape[i] = -1 - k*k
	}
	c.sides[0].pack(shape)
	return shape
}

// measure applies the map at n, and returns how far the image's shape is from n's, relative to it.
func (c *corrector) measure(n *sample) float64 {
	c.apply(c.image, vec.ScaleTo(c.state, n.q, n.shape))
	c.gain = c.image[0] / n.q
	n.excess, n.noise, n.source, n.spectralGap = c.gain-1, c.noise(), c.source/n.q, c.spectralGap
	vec.ScaleTo(c.residual, 1/c.image[0], c.image)
	vec.AddScaled(c.residual, -1, n.shape)
	c.residual[0] = 0
	return norm(c.residual) / norm(n.shape)
}

// correct takes a Newton step in the shape of the sample just measured, with linear solves of this relative
// accuracy. It sets the gain's slope and the tangent, and returns the step's relative size. It does not take
// a step that leads away from the probability distributions.
//
// The unknown of each solve holds a change of shape, except that its first entry,
// which a change of shape leaves free, holds the relative change in the gain.
func (c *corrector) correct(n *sample, accuracy, damping float64) (size float64, taken bool) {
	residual, length, rate := norm(c.residual), norm(n.shape), c.relaxationRate(n.q)
	longest := longestStep
	if rate < slowRate && residual > nonlinearResidual*rate*length {
		accuracy, longest = min(accuracy, nonlinearAccuracy), nonlinearStep
	}
	multiply := func(dst, v []float64) {
		gainChange := v[0]
		v[0] = 0
		c.derive(dst, v)
		vec.ScaleTo(dst, -1/c.gain, dst)
		vec.AddScaled(dst, 1+damping, v)
		vec.AddScaled(dst, gainChange, n.shape)
		v[0] = gainChange
	}
	c.derive(c.rhs, n.shape)
	vec.ScaleTo(c.rhs, 1/c.gain, c.rhs)
	vec.AddScaled(c.rhs, -1/c.image[0], c.image)
	direct := c.rhs[0] // the relative slope of the gain at a fixed shape
	vec.AddScaled(c.rhs, -direct, n.shape)
	floor := 0.1 * c.rounding * length
	solve := func() bool {
		return c.linear.solve(n.tangent, c.rhs, max(floor, accuracy*(norm(c.rhs)+math.Abs(direct))), multiply) &&
			c.linear.solve(c.change, c.residual, max(floor, accuracy*residual), multiply)
	}
	if c.linear.newMatrix(); c.linear.preconditioner == nil && rate < factoriseBelow || !solve() {
		c.linear.factorise(func(i int, row []float64) {
			c.jacobianRow(row, i)
			vec.ScaleTo(row, -1/c.gain, row)
			row[i] += 1 + damping
			row[0] = n.shape[i]
		})
		solve() // only a singular matrix fails now, and its step is rejected below
	}
	n.gainSlope, n.tangent[0] = c.gain*(direct+n.tangent[0]), 0
	n.excess, c.change[0] = n.excess+c.gain*c.change[0], 0
	size = norm(c.change) / length
	// A whole step may carry the errors of the mesh and the solves. A shortened one may not, or it could creep.
	for share, room := min(1, longest/size), mostNegative; ; share, room = share/2, 0 {
		next := vec.ScaleTo(c.rhs, share, c.change)
		if vec.AddScaled(next, 1, n.shape); c.sides[0].admit(next, n, c.spectralGap, room) {
			copy(n.shape, next)
			return size, true
		}
		if !(share*size > shortestStep) {
			return size, false
		}
	}
}

// approach brings n near enough to the curve that its excess is good to this share of itself, or to its noise.
func (c *corrector) approach(n *sample, share float64) error {
	damping, before := 1.0, math.Inf(1) // the damping is relative to the residual
	for steps := 0; steps < mostSteps && c.evaluations < c.budget; steps++ {
		residual := c.measure(n)
		switch {
		case c.gain > 0 && residual < 2*before+c.rounding:
			damping = max(1, damping/2)
		case before < 1:
			// The last Newton step overshot.
			copy(n.shape, c.saved)
			residual, damping = c.measure(n), 10*damping
		default:
			copy(n.shape, c.gaussian())
			damping *= 10
			continue
		}
		if before = math.Inf(1); residual*damping > plainAbove {
			if steps > 0 {
				vec.ScaleTo(c.residual, plainRelaxation, c.residual)
			}
			vec.AddScaled(n.shape, 1, c.residual)
			continue
		}
		// Beside a spinodal the gain's slope is a small difference, and needs more digits.
		scale := max(math.Sqrt(math.Abs(n.excess)), math.Abs(n.gainSlope)/min(n.q, 1), 1e-5)
		amplification := c.amplification()
		accuracy := share * min(1, scale) / amplification
		copy(c.saved, n.shape)
		size, taken := c.correct(n, accuracy, damping*residual)
		if !taken {
			damping *= 20
			continue
		}
		// The damping, the linear solve and the second order each leave an error in the excess.
		left := 2 * c.gain * amplification * (residual*(damping*size+accuracy) + size*size*min(n.q, 1))
		allowed := share * max(min(math.Abs(n.excess), c.gain), rootStep*n.linearRange()*math.Abs(n.gainSlope)/n.q)
		if left <= allowed || left <= 0.1*n.noise || residual < c.rounding {
			return nil
		}
		before = residual
	}
	return errNoConvergence
}
