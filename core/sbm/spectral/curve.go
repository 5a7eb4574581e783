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
func (n *node) spread() float64 { return n.q * n.noise / math.Abs(n.bend) }

// reach is the distance from a root within which the gain is nearly linear.
func (n *node) reach() float64 { return min(n.q, math.Abs(n.bend)*max(1, n.q/4)) }

var errStuck = errors.New("the iteration did not converge")

// corrector brings shapes onto the curve by Newton's method.
type corrector struct {
	*operator
	state, image        []float64 // where measure last looked, and its map
	misfit, rhs, change []float64
	gain                float64
	stiffness           float64 // how much larger the last correction was than its misfit
}

func (c *corrector) build(model *Model, m *mesh, a *arena) {
	if c.operator == nil {
		c.operator = new(operator)
	}
	c.operator.build(model, m, a)
	for _, v := range []*[]float64{&c.state, &c.image, &c.misfit, &c.rhs, &c.change} {
		*v = a.take(c.width)
	}
	c.stiffness = 1
}

// nodeAt returns a node with this state, not yet measured.
func (c *corrector) nodeAt(state []float64) node {
	return node{q: state[0], shape: vec.ScaleTo(c.arena.take(c.width), 1/state[0], state), tangent: c.arena.zeros(c.width)}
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
func (c *corrector) correct(n *node, accuracy float64) float64 {
	multiply := func(dst, v []float64) {
		lift := v[0]
		v[0] = 0
		c.derive(dst, v)
		vec.ScaleTo(dst, -1/c.gain, dst)
		vec.AddScaled(dst, 1, v)
		vec.AddScaled(dst, lift, n.shape)
		v[0] = lift
	}
	c.krylov.forget()
	c.derive(c.rhs, n.shape)
	vec.ScaleTo(c.rhs, 1/c.gain, c.rhs)
	vec.AddScaled(c.rhs, -1/c.image[0], c.image)
	lift := c.rhs[0]
	vec.AddScaled(c.rhs, -lift, n.shape)
	accuracy /= c.stiffness
	floor, misfit := 1e-15*norm(n.shape), norm(c.misfit)
	c.krylov.solve(n.tangent, c.rhs, max(floor, accuracy*(norm(c.rhs)+math.Abs(lift))), multiply)
	c.krylov.solve(c.change, c.misfit, max(floor, accuracy*misfit), multiply)
	n.bend, n.tangent[0] = c.gain*(lift+n.tangent[0]), 0
	n.excess, c.change[0] = n.excess+c.gain*c.change[0], 0
	size := norm(c.change)
	if misfit > 10*floor {
		c.stiffness = max(1, size/misfit/2)
	}
	size /= norm(n.shape)
	vec.AddScaled(n.shape, min(1, 0.3/size), c.change)
	return size
}

// settle brings n near enough to the curve that its excess is good to a few per cent, or to its noise.
func (c *corrector) settle(n *node) error {
	for range 200 {
		misfit := c.measure(n)
		if !(c.gain > 0 && misfit < math.MaxFloat64) {
			break
		}
		if misfit > 0.1 {
			vec.AddScaled(n.shape, 1, c.misfit)
			continue
		}
		// Beside a spinodal the bend is a small difference, and needs more digits.
		scale := max(math.Sqrt(math.Abs(n.excess)), math.Abs(n.bend)/min(n.q, 1), 1e-5)
		accuracy := 0.05 * min(1, scale)
		size := c.correct(n, accuracy)
		if c.gain*size*(size+accuracy) <= 0.05*max(math.Abs(n.excess), n.noise) ||
			size*(size+accuracy) <= 0.01*n.reach()*math.Abs(n.bend)*rootSlack || misfit < c.rounding {
			return nil
		}
	}
	return errStuck
}
