package spectral

import (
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
	// single says that there is one stable fixed point, which is a theorem for the
	// symmetric model (Yu and Polyanskiy, on the uniqueness of solutions to its cavity equations).
	single bool
}

// run returns the nodes that are roots, the weakest first. The prior is the one with no shape.
func (s *search) run() ([]node, error) {
	s.single = len(s.sides) == 1 && s.sides[0].real
	if err := s.bracket(); err != nil {
		return nil, err
	}
	for i := len(s.nodes) - 1; i > 0; i-- {
		a, b := &s.nodes[i-1], &s.nodes[i]
		q, open := s.probe(a, b)
		if !open {
			continue
		}
		n := s.guess(a, b, q)
		if len(s.nodes) > mostNodes {
			return nil, errStuck
		}
		if err := s.place(&n, a.q, b.q); err != nil {
			return nil, err
		}
		s.nodes = slices.Insert(s.nodes, i, n)
		i += 2
	}
	return slices.DeleteFunc(s.nodes, func(n node) bool { return !n.root }), nil
}

// bracket starts the nodes with the images of no information and of full information,
// each moved outward a little, so that no root lies at an end.
func (s *search) bracket() error {
	low := node{excess: math.Pow(s.model.KS, float64(len(s.sides))) - 1, root: true}
	if s.apply(s.image, s.arena.zeros(s.width)); s.image[0] > faint {
		low = s.nodeAt(s.image)
		low.q *= 0.9
		if err := s.place(&low, 0, math.Inf(1)); err != nil {
			return err
		}
	}
	s.nodes = append(s.nodes[:0], low)
	if s.single && low.root && low.rising() <= 0 {
		return nil
	}
	if s.apply(s.image, s.last().certainty(1, s.arena)); s.image[0] <= max(faint, low.q) {
		return nil
	}
	high := s.nodeAt(s.image)
	high.q += 0.002 * min(high.q, 1)
	err := s.place(&high, low.q, math.Inf(1))
	s.nodes = append(s.nodes, high)
	return err
}

// place settles n, and steps it onto a root between lo and hi if it is that near to one.
func (s *search) place(n *node, lo, hi float64) error {
	if err := s.settle(n); err != nil {
		return err
	}
	switch to := n.q + n.step(); {
	case math.Abs(n.step()) <= rootSlack*n.reach() && lo < to && to < hi:
		n.move(to)
	case math.Abs(n.excess) > n.noise:
		return nil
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
	if a.shape != nil && q-a.q < b.q-q {
		near = a
	}
	n := node{q: near.q, bend: near.bend, shape: s.arena.clone(near.shape), tangent: s.arena.clone(near.tangent)}
	if math.Abs(q-near.q) < 0.4 && q < 2*near.q {
		n.move(q)
	}
	n.q = q
	if a.shape != nil && math.Abs(q-near.q) >= 0.4 {
		share := (q - a.q) / (b.q - a.q)
		vec.AddScaled(vec.ScaleTo(n.shape, 1-share, a.shape), share, b.shape)
	}
	return n
}

// probe returns a strength between neighbours a and b that needs a node, if any does.
func (s *search) probe(a, b *node) (q float64, open bool) {
	width := b.q - a.q
	if a.rising() > 0 && b.falling() < 0 {
		return crossing(a, b), true
	}
	// The map is monotone, so a plain step passes no fixed point.
	if s.single || a.drift() >= width || -b.drift() >= width || width < 1e-6*b.q || width < 1e-5 && a.shape == nil {
		return 0, false
	}
	h := newHermite(a, b)
	if t, dips := h.dip(); dips && a.rising()*b.falling() > 0 {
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
func crossing(a, b *node) float64 {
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
	return a.q + width*newHermite(a, b).root()
}

// hermite is the cubic through the drifts and slopes of two nodes, over t from 0 to 1.
type hermite struct {
	c     [4]float64
	least float64 // the smaller drift in size
	// doubt·t²(1−t)² estimates its error, from the fourth derivative of a map that saturates at q ≈ ½.
	doubt float64
}

func newHermite(a, b *node) hermite {
	width, rise := b.q-a.q, b.drift()-a.drift()
	from, to := width*a.slope(), width*b.slope()
	steepest, scale := 1+max(a.slope(), b.slope(), rise/width), 1+2*a.q
	return hermite{
		c:     [4]float64{a.drift(), from, 3*rise - 2*from - to, from + to - 2*rise},
		least: min(math.Abs(a.drift()), math.Abs(b.drift())),
		doubt: 30 * max(steepest, 0) * (width * width) * (width * width) / (scale * scale * scale),
	}
}

func (h hermite) at(t float64) float64 { return h.c[0] + t*(h.c[1]+t*(h.c[2]+t*h.c[3])) }

// root returns a place where the cubic falls through zero.
func (h hermite) root() float64 {
	lo, hi := 0.0, 1.0
	for i := 0; i < 80 && hi-lo > 1e-4*min(lo, 1-hi); i++ {
		if mid := (lo + hi) / 2; h.at(mid) > 0 {
			lo = mid
		} else {
			hi = mid
		}
	}
	return min((lo+hi)/2, 1-1e-9)
}

// dip returns a turning point that comes much nearer to zero than the ends, or crosses it.
func (h hermite) dip() (t float64, found bool) {
	sign := math.Copysign(1, h.at(0)+h.at(1)+1e-9*h.at(0.5))
	if h.least == 0 && h.c[0] == 0 {
		sign = math.Copysign(1, h.c[1])
	}
	// The root of the derivative at which the cubic turns away from zero.
	discriminant := h.c[2]*h.c[2] - 3*h.c[3]*h.c[1]
	t = -h.c[1] / (h.c[2] + sign*math.Sqrt(discriminant))
	if h.c[2]*sign < 0 {
		t = (sign*math.Sqrt(discriminant) - h.c[2]) / (3 * h.c[3])
	}
	return t, t > 1e-6 && t < 1-1e-6 && sign*h.at(t) < 0.5*h.least
}

// certain reports whether, for all its error, the cubic goes from the sign of
// one end to that of the other with no crossing to spare.
func (h hermite) certain(from, to float64) bool {
	const samples = 16
	for _, side := range []float64{-1, 1} {
		positive, changes := from > 0, 0
		for i := 1; i <= samples; i++ {
			t := float64(i) / samples
			value := h.at(t) + side*h.doubt*t*t*(1-t)*(1-t)
			if i == samples {
				value = to
			}
			if value > 0 != positive {
				positive, changes = !positive, changes+1
			}
		}
		if changes > 1 {
			return false
		}
	}
	return true
}
