package spectral

import (
	"errors"
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/vec"
)

const (
	// rootSlack is the Newton step, as a share of a node's reach, below which the search calls it a root.
	rootSlack = 0.02
	// faint is a strength that changes no digit of any result.
	faint = 1e-20
	// mostNodes ends a search that does not close. Hard models need a few dozen.
	mostNodes = 300
)

// search finds every root of gain = 1. It keeps nodes in order of strength, from one below
// all roots to one above them, and adds more until no interval can hide another.
type search struct {
	corrector
	nodes []node
	slack float64
	// negligible is a strength that changes no overlap by its tolerance.
	negligible float64
	// single says that there is one stable fixed point, which is a theorem for the
	// symmetric model (Yu and Polyanskiy, on the uniqueness of solutions to its cavity equations).
	single bool
	// patient takes plain steps all the way down to the top root.
	patient bool
}

var errDoubt = errors.New("the point is too near a spinodal to count its fixed points; move it a little")

// run returns the stable roots, the weakest first.
func (s *search) run(tolerance float64) ([]node, error) {
	s.single, s.slack, s.negligible = len(s.sides) == 1 && s.sides[0].real, s.model.slack(), 10*tolerance
	if err := s.bracket(); err != nil {
		return nil, err
	}
	for i := len(s.nodes) - 1; i > 0; i-- {
		n, needed, err := s.between(&s.nodes[i-1], &s.nodes[i])
		if err != nil {
			return nil, err
		}
		if !needed {
			continue
		}
		if s.nodes = slices.Insert(s.nodes, i, n); len(s.nodes) > mostNodes {
			return nil, errStuck
		}
		i += 2
	}
	roots := slices.DeleteFunc(s.nodes, func(n node) bool { return !n.root || n.slope() > 0 })
	if len(roots) == 0 {
		return nil, errStuck
	}
	return roots, nil
}

// bracket starts the nodes with the images of no information and of full information,
// each moved outward a little, so that no root lies at an end.
func (s *search) bracket() error {
	var low node
	if s.apply(s.image, s.arena.zeros(s.width)); s.image[0] > faint {
		low = s.nodeAt(s.image)
		low.q *= 0.9
		if err := s.place(&low, 0, math.Inf(1)); err != nil {
			return err
		}
	} else {
		low = s.nodeAt(s.gaussian())
		low.q, low.excess, low.root, low.prior = 0, math.Pow(s.model.KS, float64(len(s.sides)))-1, true, true
	}
	s.nodes = append(s.nodes[:0], low)
	if s.single && low.root && low.rising() <= 0 {
		return nil
	}
	copy(s.state, s.last().certainty(s.arena))
	for s.apply(s.image, s.state); s.worthAnotherStep() && s.image[0] > low.q; s.apply(s.image, s.state) {
		if low.prior && low.excess < -0.1 && s.state[0] < 1e-3*s.model.rarest() {
			return nil
		}
		copy(s.state, s.image)
	}
	switch {
	case s.image[0] < low.q && s.slack < 0.5:
		return errStuck // edges that tell so much cannot get lost in the noise, so an error of the mesh has grown
	case s.image[0] <= max(faint, low.q):
		return nil
	}
	high := s.nodeAt(s.image)
	high.q += 0.002 * min(high.q, 1)
	if err := s.place(&high, low.q, math.Inf(1)); err != nil {
		return err
	}
	if s.nodes = append(s.nodes, high); high.rising() > 0 && !high.root {
		return errStuck // no strength rises from above all fixed points
	}
	return nil
}

// worthAnotherStep reports whether the plain step from state to image was long, which makes it the cheapest way down.
func (s *search) worthAnotherStep() bool {
	q, next := s.state[0], s.image[0]
	// A step that the mesh's noise could account for may pass a fixed point.
	return next < 0.5*q || s.patient && next < (1-max(3e-4, 2*s.noise()))*q && q > foothill*s.slack && s.applications < mostApplications/25
}

// between returns a node that is needed between neighbours a and b, if any is.
func (s *search) between(a, b *node) (n node, needed bool, err error) {
	q := s.anchor()
	switch {
	case b.vague > 0 && a.prior:
		return n, false, nil
	case s.atThreshold(a) && s.model.needsPatience() && s.model.onset() > 1 && s.slack > s.negligible:
		n = s.foothillOf(a)
		return n, n.q < b.q, nil
	case s.atThreshold(a) && b.q < 1.5*q:
		return s.interpolate(a, b)
	case !s.atThreshold(a):
		if q, needed = s.probe(a, b); !needed {
			return n, false, nil
		}
	}
	if s.model.needsPatience() && q > foothill*s.slack {
		// Other sheets come near below the slack, so the curve is followed down in steps that its tangent covers.
		q = max(q, 0.72*min(b.q, 4*s.slack))
	}
	n = s.guess(a, b, q)
	return n, true, s.place(&n, a.q, b.q)
}

// place settles n, and steps it onto a root between lo and hi if it is that near to one.
func (s *search) place(n *node, lo, hi float64) error {
	if err := s.settle(n, 0.05); err != nil {
		return err
	}
	switch to := n.q + n.step(); {
	case math.Abs(n.step()) <= rootSlack*n.reach() && lo < to && to < hi:
		n.move(to)
	case math.Abs(n.excess) > n.noise:
		return nil
	}
	if n.doubtful() {
		if n.vague = n.spread() + 4*n.noise; !(n.bend < 0 && n.q+n.vague < s.negligible) {
			return errDoubt
		}
	}
	n.root, n.excess = true, 0
	return nil
}

// rising has the sign of the drift just above n, and falling that just below it.
func (n *node) rising() float64 {
	if n.root {
		return n.slope()
	}
	return n.excess
}

func (n *node) falling() float64 {
	if n.root {
		return -n.slope()
	}
	return n.excess
}

// guess returns a node at strength q, between a and b.
func (s *search) guess(a, b *node, q float64) node {
	near := b
	if !a.prior && q-a.q < b.q-q {
		near = a
	}
	n := node{q: near.q, bend: near.bend, shape: s.arena.clone(near.shape), tangent: s.arena.clone(near.tangent)}
	if math.Abs(q-near.q) < 0.3*min(near.q, 1) {
		n.move(q)
		return n
	}
	// The shape changes most while q is below the slack.
	progress := func(q float64) float64 { return q / (q + s.slack) }
	share := (q - a.q) / (b.q - a.q)
	if a.q < s.slack {
		share = (progress(q) - progress(a.q)) / (progress(b.q) - progress(a.q))
	}
	vec.AddScaled(vec.ScaleTo(n.shape, 1-share, a.shape), share, b.shape)
	n.q = q
	return n
}

// probe returns a strength between neighbours a and b that needs a node, if any does.
func (s *search) probe(a, b *node) (q float64, open bool) {
	width, h := b.q-a.q, newHermite(a, b, s.slack)
	if a.rising() > 0 && b.falling() < 0 {
		return crossing(a, b, h), true
	}
	// The map is monotone, so a plain step passes no fixed point.
	if s.single || a.drift() >= width || -b.drift() >= width || width < 1e-6*b.q || b.q < s.negligible || a.vague+b.vague > 0 {
		return 0, false
	}
	// While a faint source still shapes the state, its slope says nothing of stronger ones. Beside
	// a zero rate that fades as a small power of the strength, and may yet take all of a small excess.
	if (a.bend < -0.03 || a.excess > 0 && a.bend < -0.03*a.excess) && !a.root && b.q > 20*a.q {
		return min(30*a.q, math.Sqrt(a.q*b.q)), true
	}
	// A tangent that soon reaches zero points to a root too near its end for the cubic to show.
	for _, n := range []*node{a, b} {
		if q := n.q - 1.05*n.drift()/n.slope(); !n.root && a.q < q && q < b.q && math.Abs(q-n.q) < 0.1*width && a.rising()*b.falling() > 0 {
			return q, true
		}
	}
	if t, dips := h.dip(); dips && a.rising()*b.falling() > 0 && (!a.prior || t > 0.01) {
		return a.q + t*width, true
	}
	return middle(a, b), !h.certain(a.rising(), b.falling())
}

// middle halves an interval: evenly among weak states, and in ratio among strong ones.
func middle(a, b *node) float64 {
	const knee = 0.3
	if b.q < knee {
		return (a.q + b.q) / 2
	}
	return math.Sqrt((a.q+knee)*(b.q+knee)) - knee
}

// crossing estimates the stable root between a and b.
func crossing(a, b *node, h hermite) float64 {
	width := b.q - a.q
	for _, n := range []*node{b, a} {
		step := -n.drift() / n.slope()
		if !n.root && n.slope() < 0 && math.Abs(step) < 0.1*width && (width > 1 || math.Abs(step) < 1e-3*width) {
			return n.q + step
		}
	}
	if b.q > 8*(a.q+0.5) {
		return middle(a, b)
	}
	// A cubic that clings to an end whose own slope disagrees would creep.
	switch t := h.c.fall(0, 1); {
	case t < 0.1 && !a.prior && -a.slope()*t*width < a.drift()/2:
		return a.q + width*math.Sqrt(t)/2
	case t > 0.9 && b.slope()*(1-t)*width > b.drift()/2:
		return b.q - width*math.Sqrt(1-t)/2
	default:
		return a.q + width*t
	}
}
