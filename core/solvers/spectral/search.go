package spectral

import (
	"errors"
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/vec"
)

const (
	// rootStep is the Newton step, as a share of the linear range, below which a sample counts as a root.
	rootStep = 0.02
	// searchAccuracy is the relative error allowed in a sample's excess, of which the search needs little but the sign.
	searchAccuracy = 0.05
	// leastStrength changes no digit of any result.
	leastStrength = 1e-20
	// mostSamples ends a search that does not close. Hard models need a few dozen.
	mostSamples = 300
	// sourceSlope is the slope of the gain below which a weak source still shapes the state, and sourceRatio
	// is the longest step in strength from there. Near percolation that effect fades only as a small power.
	sourceSlope, sourceRatio = -0.03, 30
	// lowMargin and highMargin move the ends of the bracket outward, by more than the coarse mesh's error.
	lowMargin, highMargin = 0.9, 0.002
	// saturation is the strength at which the map begins to level off.
	saturation = 0.3
)

// search finds every root of gain = 1. It keeps samples in order of strength, from one below
// all roots to one above them, and adds more until no interval can hide another.
type search struct {
	corrector
	samples []sample
	// negligible is a strength that changes no overlap by its tolerance.
	negligible float64
	// single says that there is one stable fixed point, which is a theorem for the
	// symmetric model (Yu and Polyanskiy, arXiv:2211.15242).
	single bool
}

var errNearSpinodal = errors.New("the point is too near a spinodal to count its fixed points; move it a little")

// run returns the stable roots, the weakest first.
func (s *search) run(tolerance float64) ([]sample, error) {
	s.single, s.negligible = len(s.sides) == 1 && s.sides[0].real, 10*tolerance
	if err := s.bracket(); err != nil {
		return nil, err
	}
	for i := len(s.samples) - 1; i > 0; i-- {
		n, needed, err := s.between(&s.samples[i-1], &s.samples[i])
		if err != nil {
			return nil, err
		}
		if !needed {
			continue
		}
		if s.samples = slices.Insert(s.samples, i, n); len(s.samples) > mostSamples {
			return nil, errNoConvergence
		}
		i += 2
	}
	roots := slices.DeleteFunc(s.samples, func(n sample) bool { return !n.root || n.slope() > 0 })
	if len(roots) == 0 {
		return nil, errNoConvergence
	}
	return roots, nil
}

// bracket starts the samples with the images of no information and of full information,
// each moved outward a little, so that no root lies at an end.
func (s *search) bracket() error {
	var low sample
	s.apply(s.image, s.arena.zeros(s.width))
	if s.source = max(0, s.image[0]); s.source > leastStrength {
		low = s.sampleAt(s.image)
		low.q *= lowMargin
		if err := s.place(&low, 0, math.Inf(1)); err != nil {
			return err
		}
	} else {
		low = s.sampleAt(s.gaussian())
		low.q, low.excess, low.root, low.prior = 0, math.Pow(s.model.KS, float64(len(s.sides)))-1, true, true
	}
	s.samples = append(s.samples[:0], low)
	if s.single && low.root && low.rising() <= 0 {
		return nil
	}
	// Plain steps are the cheapest way down while they halve the strength.
	copy(s.state, s.last().certainty(s.arena))
	for s.apply(s.image, s.state); s.image[0] < 0.5*s.state[0] && s.image[0] > low.q; s.apply(s.image, s.state) {
		if low.prior && low.excess < -0.1 && s.state[0] < 1e-3*s.model.rarest() {
			return nil // the state is deep in the basin of a stable prior
		}
		copy(s.state, s.image)
	}
	if s.image[0] <= max(leastStrength, low.q) {
		return nil
	}
	high := s.sampleAt(s.image)
	high.q = min(high.q, max(s.model.percolationBound(), 2*s.anchor()))
	high.q += highMargin * min(high.q, 1)
	if err := s.place(&high, low.q, math.Inf(1)); err != nil {
		return err
	}
	if s.samples = append(s.samples, high); high.rising() > 0 && !high.root {
		return errNoConvergence // no strength rises from above all fixed points
	}
	return nil
}

// between returns a sample that is needed between neighbours a and b, if any is.
func (s *search) between(a, b *sample) (n sample, needed bool, err error) {
	q := s.anchor()
	switch {
	case b.rootError > 0 && a.prior:
		return n, false, nil
	case s.atThreshold(a) && s.model.onset() > steepOnset && s.spectralGap > s.negligible:
		n = s.onsetSample(a)
		return n, n.q < b.q, nil
	case s.atThreshold(a) && b.q < 1.5*q:
		return s.interpolate(a, b)
	case !s.atThreshold(a):
		if q, needed = s.probe(a, b); !needed {
			return n, false, nil
		}
	}
	n = s.guess(a, b, q)
	return n, true, s.place(&n, a.q, b.q)
}

// place brings n to the curve, and steps it onto a root between lo and hi if it is that near to one.
func (s *search) place(n *sample, lo, hi float64) error {
	if err := s.approach(n, searchAccuracy); err != nil {
		return err
	}
	switch to := n.q + n.step(); {
	case math.Abs(n.step()) <= rootStep*n.linearRange() && lo < to && to < hi:
		n.move(to)
	case math.Abs(n.excess) > n.noise:
		return nil
	}
	// If noise could move the root by much of its linear range, it must be stable and too weak to matter.
	if shift := n.q * n.noise / math.Abs(n.gainSlope); !(shift < 0.1*n.linearRange()) {
		if n.rootError = shift + 4*n.noise; !(n.gainSlope < 0 && n.q+n.rootError < 3*s.negligible) {
			return errNearSpinodal
		}
	}
	n.root, n.excess = true, 0
	return nil
}

// rising has the sign of the drift just above n, and falling that just below it.
func (n *sample) rising() float64 {
	if n.root {
		return n.slope()
	}
	return n.excess
}

func (n *sample) falling() float64 {
	if n.root {
		return -n.slope()
	}
	return n.excess
}

// guess returns a sample at strength q, between a and b.
func (s *search) guess(a, b *sample, q float64) sample {
	near := b
	if !a.prior && q-a.q < b.q-q {
		near = a
	}
	n := sample{q: near.q, gainSlope: near.gainSlope, shape: s.arena.clone(near.shape), tangent: s.arena.clone(near.tangent)}
	if math.Abs(q-near.q) < 0.3*min(near.q, 1) {
		if n.move(q); s.sides[0].isDistribution(n.shape) {
			return n
		}
	}
	// The shape changes most while q is below the spectral gap.
	progress := func(q float64) float64 { return q / (q + s.spectralGap) }
	share := (q - a.q) / (b.q - a.q)
	if a.q < s.spectralGap {
		share = (progress(q) - progress(a.q)) / (progress(b.q) - progress(a.q))
	}
	vec.AddScaled(vec.ScaleTo(n.shape, 1-share, a.shape), share, b.shape)
	n.q = q
	return n
}

// probe returns a strength between neighbours a and b that needs a sample, if any does.
func (s *search) probe(a, b *sample) (q float64, open bool) {
	width, h := b.q-a.q, newHermite(a, b, s.spectralGap)
	if a.rising() > 0 && b.falling() < 0 {
		return crossing(a, b, h), true
	}
	// The map is monotone, so a plain step passes no fixed point.
	if s.single || a.drift() >= width || -b.drift() >= width || width < 1e-6*b.q || b.q < s.negligible || a.rootError+b.rootError > 0 {
		return 0, false
	}
	// While a weak source shapes the state, the slope says nothing of stronger states, and may take all of a small excess.
	if (a.gainSlope < sourceSlope || a.excess > 0 && a.gainSlope < sourceSlope*a.excess) && !a.root && b.q > 20*a.q {
		return min(sourceRatio*a.q, math.Sqrt(a.q*b.q)), true
	}
	// A tangent that soon reaches zero points to a root too near its end for the cubic to show.
	for _, n := range []*sample{a, b} {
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
func middle(a, b *sample) float64 {
	if b.q < saturation {
		return (a.q + b.q) / 2
	}
	return math.Sqrt((a.q+saturation)*(b.q+saturation)) - saturation
}

// crossing estimates the stable root between a and b.
func crossing(a, b *sample, h hermite) float64 {
	width := b.q - a.q
	// Newton's step is best if it is short, and bisection if the interval spans the saturation.
	for _, n := range []*sample{b, a} {
		step := -n.drift() / n.slope()
		if !n.root && n.slope() < 0 && math.Abs(step) < 0.1*width && (width > 1 || math.Abs(step) < 1e-3*width) {
			return n.q + step
		}
	}
	if b.q > 8*(a.q+0.5) {
		return middle(a, b)
	}
	// Interpolation stalls near an end point whose own slope disagrees, so step further inward.
	switch t := h.c.fall(0); {
	case t < 0.1 && !a.prior && -a.slope()*t*width < a.drift()/2:
		return a.q + width*math.Sqrt(t)/2
	case t > 0.9 && b.slope()*(1-t)*width > b.drift()/2:
		return b.q - width*math.Sqrt(1-t)/2
	default:
		return a.q + width*t
	}
}
