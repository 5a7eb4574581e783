package spectral

import (
	"errors"
	"math"

	"github.com/phasescan/phasescan/core/vec"
)

// node is a point of the curve map(x) = gain·x, where x = q·shape and shape[0] = 1.
// The plain iteration moves along that curve, toward more strength where gain > 1.
type node struct {
	q       float64
	excess  float64 // gain − 1
	bend    float64 // q·d(gain)/dq
	noise   float64 // in the gain
	shape   []float64
	tangent []float64 // q·d(shape)/dq
	root    bool
	// prior marks the node at q = 0. A root that was interpolated from it keeps its q, whose error is vague.
	prior bool
	vague float64
}

// drift is the strength that one plain step adds.
func (n *node) drift() float64 { return n.q * n.excess }

// slope is the derivative of drift.
func (n *node) slope() float64 { return n.excess + n.bend }

// move follows the tangent to strength q.
func (n *node) move(q float64) {
	vec.AddScaled(n.shape, (q-n.q)/n.q, n.tangent)
	n.q = q
}

// step is Newton's change in q toward gain 1.
func (n *node) step() float64 { return -n.q * n.excess / n.bend }

// spread bounds how far the noise can move a root.
func (n *node) spread() float64 {
	if n.vague > 0 {
		return n.vague
	}
	return n.q * n.noise / math.Abs(n.bend)
}

// doubtful reports whether noise could move a root by much of its reach.
func (n *node) doubtful() bool { return !n.prior && !(n.spread() < 0.1*n.reach()) }

// reach is the distance from a root within which the gain is nearly linear.
func (n *node) reach() float64 { return min(n.q, math.Abs(n.bend)*max(1, n.q/4, 0.1/n.q)) }

// These end an iteration that goes nowhere, within a few seconds.
const (
	mostSteps        = 100
	mostApplications = 100_000
)

var errStuck = errors.New("the iteration did not converge")

// corrector brings shapes onto the curve by Newton's method.
type corrector struct {
	*operator
	state, image        []float64 // where measure last looked, and its map
	misfit, rhs, change []float64
	saved               []float64 // the shape before the last step
	gain                float64
}

func (c *corrector) build(model *Model, m *mesh, a *arena) {
	if c.operator == nil {
		c.operator = new(operator)
	}
	c.operator.build(model, m, a)
	for _, v := range []*[]float64{&c.state, &c.image, &c.misfit, &c.rhs, &c.change, &c.saved} {
		*v = a.take(c.width)
	}
}

// nodeAt returns a node with this state, not yet measured.
func (c *corrector) nodeAt(state []float64) node {
	return node{q: state[0], shape: vec.ScaleTo(c.arena.take(c.width), 1/state[0], state), tangent: c.arena.zeros(c.width)}
}

// gaussian returns the shape of a Gaussian law, which every faint law approaches.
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
func (c *corrector) measure(n *node) float64 {
	c.apply(c.image, vec.ScaleTo(c.state, n.q, n.shape))
	c.gain = c.image[0] / n.q
	n.excess, n.noise = c.gain-1, c.noise()
	vec.ScaleTo(c.misfit, 1/c.image[0], c.image)
	vec.AddScaled(c.misfit, -1, n.shape)
	c.misfit[0] = 0
	return norm(c.misfit) / norm(n.shape)
}

// correct takes a Newton step in the shape of the node just measured, with linear
// solves of this relative accuracy. It sets the bend and tangent, and returns the step's relative size.
//
// The unknown of each solve holds a change of shape, except that its first entry,
// which a change of shape leaves free, holds the relative change in the gain.
// Damping turns the step toward the plain iteration, which cannot settle on a shape that is unstable.
func (c *corrector) correct(n *node, accuracy, damping float64) float64 {
	misfit, length := norm(c.misfit), norm(n.shape)
	multiply := func(dst, v []float64) {
		lift := v[0]
		v[0] = 0
		c.derive(dst, v)
		vec.ScaleTo(dst, -1/c.gain, dst)
		vec.AddScaled(dst, 1+damping, v)
		vec.AddScaled(dst, lift, n.shape)
		v[0] = lift
	}
	c.linear.forget()
	c.derive(c.rhs, n.shape)
	vec.ScaleTo(c.rhs, 1/c.gain, c.rhs)
	vec.AddScaled(c.rhs, -1/c.image[0], c.image)
	lift := c.rhs[0]
	vec.AddScaled(c.rhs, -lift, n.shape)
	floor := 0.1 * c.rounding * length
	c.linear.solve(n.tangent, c.rhs, max(floor, accuracy*(norm(c.rhs)+math.Abs(lift))), multiply)
	c.linear.solve(c.change, c.misfit, max(floor, accuracy*misfit), multiply)
	n.bend, n.tangent[0] = c.gain*(lift+n.tangent[0]), 0
	n.excess, c.change[0] = n.excess+c.gain*c.change[0], 0
	size := norm(c.change) / length
	vec.AddScaled(n.shape, min(1, 0.5/size), c.change)
	if size > 1e-3 {
		// Every law has Re x(k) ≤ x(0), and beyond that lie unstable shapes.
		for i, w := range c.sides[0].weight {
			n.shape[i] = max(n.shape[i], -0.9*w)
		}
	}
	return size
}

// settle brings n near enough to the curve that its excess is good to this share of itself, or to its noise.
func (c *corrector) settle(n *node, share float64) error {
	caution, before := 1.0, math.Inf(1)
	for steps := 0; steps < mostSteps && c.applications < mostApplications; steps++ {
		misfit := c.measure(n)
		if !(misfit < 0.7*before) {
			c.linear.struggled()
		}
		switch {
		case c.gain > 0 && misfit < 2*before+c.rounding:
			caution = max(1, caution/2)
		case before < 1:
			// The last Newton step left the shapes that laws have.
			copy(n.shape, c.saved)
			misfit, caution = c.measure(n), 10*caution
		default:
			copy(n.shape, c.gaussian())
			caution *= 10
			continue
		}
		if before = math.Inf(1); misfit*caution > 0.1 {
			// Short steps damp the swings of a disassortative model.
			vec.AddScaled(n.shape, 1-0.4*float64(min(steps, 1)), c.misfit)
			continue
		}
		// Beside a spinodal the bend is a small difference, and needs more digits.
		scale := max(math.Sqrt(math.Abs(n.excess)), math.Abs(n.bend)/min(n.q, 1), 1e-5)
		leverage := c.leverage()
		accuracy := share * min(1, scale) / leverage
		lawful := c.gain <= c.ceiling()/n.q+2*share*math.Abs(n.excess)+4*n.noise
		copy(c.saved, n.shape)
		size := c.correct(n, accuracy, caution*misfit)
		left := 2 * c.gain * leverage * (misfit*(caution*size+accuracy) + size*size*min(n.q, 1))
		allowed := share * max(min(math.Abs(n.excess), c.gain), rootSlack*n.reach()*math.Abs(n.bend)/n.q)
		if lawful && (left <= allowed || left <= 0.1*n.noise || misfit < c.rounding) {
			return nil
		}
		before = misfit
	}
	return errStuck
}
