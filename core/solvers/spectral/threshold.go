package spectral

import "math"

// Beside the Kesten–Stigum threshold, the gain of a weak state differs from 1 by less than its noise.
// But its value and slope at the prior are known exactly. With them, one sample at a small strength,
// the anchor, gives the gain up to there as a cubic, and so the root.
const (
	// anchorShare is the anchor's strength over the spectral gap, which is the scale on which the gain curves.
	anchorShare = 4e-4
	// anchorAccuracy is the relative error in the anchor's excess, which the cubic's coefficients magnify.
	anchorAccuracy = 1e-5
	// thresholdWidth is the excess, over the spectral gap, within which a root lies well below the anchor.
	thresholdWidth = 1e-6
	// Above steepOnset, the gain follows its onset to a tenth as far as onsetRange times the spectral gap.
	steepOnset, onsetRange = 1, 0.01
)

// atThreshold reports whether the roots beside this sample come from an anchor.
func (s *search) atThreshold(n *sample) bool {
	return n.prior && math.Abs(n.excess) <= max(thresholdWidth*s.spectralGap, 1.5*s.negligible)
}

// anchor is the strength up to which the gain is a cubic, or changes no result.
func (s *search) anchor() float64 { return max(anchorShare*s.spectralGap, 2*s.negligible) }

// onset is d(log gain)/dq at the prior. It is the same at every degree, and
// changes sign at the tricritical share p = ½ − 1/√12 (Caltagirone, Lelarge and Miolane, arXiv:1610.03680).
func (m *Model) onset() (slope float64) {
	for _, s := range m.Sides {
		slope += 4 - 24*s.P*(1-s.P)
	}
	return slope
}

// onsetSample stands in for the anchor if a label is rare, which amplifies a mesh's noise too much to
// measure one. The gain rises steeply there, so no stable root is near.
func (s *search) onsetSample(prior *sample) sample {
	n := s.sampleAt(s.gaussian())
	n.q = onsetRange * s.spectralGap
	n.gainSlope = s.model.onset() * n.q
	n.excess = prior.excess + n.gainSlope
	return n
}

// interpolate returns the stable root between the prior and the anchor, if there is one.
func (s *search) interpolate(prior, anchor *sample) (root sample, found bool, err error) {
	if anchor.falling() > 0 {
		return root, false, nil
	}
	if anchor.root {
		return root, false, errNearSpinodal
	}
	// The second pass measures the slope on the curve itself.
	for range 2 {
		if err := s.approach(anchor, anchorAccuracy); err != nil {
			return root, false, err
		}
	}
	from, rise := (1+prior.excess)*s.model.onset()*anchor.q, anchor.excess-prior.excess
	excess := cubic{prior.excess, from, 3*rise - 2*from - anchor.gainSlope, from + anchor.gainSlope - 2*rise}
	t := excess.lastFall()
	if t == 0 {
		return root, false, nil
	}
	root = s.guess(prior, anchor, t*anchor.q)
	root.root, root.noise, root.gainSlope = true, anchor.noise, min(t*excess.slope(t), -1e-300)
	// The anchor's error bends the cubic.
	excess[2] += 4*anchor.noise + 3*anchorAccuracy*math.Abs(anchor.excess)
	root.rootError = excess.lastFall()*anchor.q - root.q + anchorAccuracy*root.q
	if s.anchor() <= 2*s.negligible {
		root.rootError = anchor.q
	}
	return root, true, nil
}
