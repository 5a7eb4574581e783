package spectral

import "math"

// Beside the Kesten–Stigum threshold, the gain of a faint state differs from 1 by less than its noise.
// But its value and slope at the prior are known exactly. With them, one node at a small strength,
// the anchor, gives the gain up to there as a cubic, and so the root.

// atThreshold reports whether the roots beside this node come from an anchor.
func (s *search) atThreshold(n *node) bool {
	return n.prior && math.Abs(n.excess) <= max(1e-6*s.slack, 1.5*s.negligible)
}

// anchor is the strength up to which the gain is a cubic, or changes no result.
func (s *search) anchor() float64 { return max(4e-4*s.slack, 2*s.negligible) }

// onset is d(log gain)/dq at the prior. It is the same at every degree, and
// changes sign at the tricritical share p = ½ − 1/√12.
func (m *Model) onset() (slope float64) {
	for _, s := range m.Sides {
		slope += 4 - 24*s.P*(1-s.P)
	}
	return slope
}

// foothill is the share of the slack up to which the gain follows its onset.
const foothill = 0.01

// foothillOf stands in for the anchor with a rare label beside a zero rate, where a mesh's noise is too much
// amplified to measure one. The gain rises steeply there, so no stable root is near, and the onset gives this node to a tenth.
func (s *search) foothillOf(prior *node) node {
	n := s.nodeAt(s.gaussian())
	n.q = foothill * s.slack
	n.bend = s.model.onset() * n.q
	n.excess = prior.excess + n.bend
	return n
}

// interpolate returns the stable root between the prior and the anchor, if there is one.
func (s *search) interpolate(prior, anchor *node) (root node, found bool, err error) {
	if anchor.falling() > 0 {
		return root, false, nil
	}
	if anchor.root {
		return root, false, errDoubt
	}
	// The second pass measures the bend on the curve itself.
	for range 2 {
		if err := s.settle(anchor, 1e-5); err != nil {
			return root, false, err
		}
	}
	from, rise := (1+prior.excess)*s.model.onset()*anchor.q, anchor.excess-prior.excess
	excess := cubic{prior.excess, from, 3*rise - 2*from - anchor.bend, from + anchor.bend - 2*rise}
	t := excess.lastFall()
	if t == 0 {
		return root, false, nil
	}
	root = s.guess(prior, anchor, t*anchor.q)
	root.root, root.noise, root.bend = true, anchor.noise, min(t*excess.slope(t), -1e-300)
	// The anchor's error bends the cubic.
	excess[2] += 4*anchor.noise + 3e-5*math.Abs(anchor.excess)
	root.vague = excess.lastFall()*anchor.q - root.q + 1e-5*root.q
	if s.anchor() <= 2*s.negligible {
		root.vague = anchor.q
	}
	return root, true, nil
}
