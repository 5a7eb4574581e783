package boundary

import (
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
)

// bracket is a change of side between two samples of a track. Any samples between
// them are blind, or else contradict each other.
type bracket struct {
	lo, hi    int // positions in track.samples
	low, high int // their sides
	// disputed is set if samples between them contradict each other.
	disputed bool
}

// brackets returns the changes that w sees from sample first to sample last, absent stretches included.
func (k *track) brackets(w *watcher, first, last int) []bracket {
	var all []bracket
	lo, low := -1, blind
	for hi := first; hi <= last; hi++ {
		high := w.side(&k.samples[hi])
		if high == blind {
			continue
		}
		if lo >= 0 && high != low {
			all = append(all, bracket{lo: lo, hi: hi, low: low, high: high})
			if n := len(all); w.noisy && n >= 3 && k.flickers(all[n-3], all[n-2], all[n-1]) {
				all = append(all[:n-3], bracket{lo: all[n-3].lo, hi: hi, low: low, high: high, disputed: true})
			}
		}
		lo, low = hi, high
	}
	return all
}

// changes returns the brackets of the phase. A track that ends unresolved has no
// bracket there, unless an exact indicator shows that a declared line is passed.
func (p *plan) changes(k *track) []bracket {
	if p.phases == nil {
		return nil
	}
	last := len(k.samples) - 1
	all := k.brackets(p.phase, 0, last)
	for _, end := range [][2]int{{0, 1}, {last, -1}} {
		inner := end[0]
		for inner >= 0 && inner <= last && p.phase.side(&k.samples[inner]) == blind {
			inner += end[1]
		}
		if inner < 0 || inner > last || p.phaseName(&k.samples[end[0]]) != kernel.Unresolved {
			continue
		}
		side := p.phase.side(&k.samples[inner])
		b, position := bracket{lo: end[0], hi: inner, low: p.phase.unresolved, high: side}, 0
		if end[1] < 0 {
			b, position = bracket{lo: inner, hi: end[0], low: side, high: p.phase.unresolved}, len(all)
		}
		if w, _, ok := p.indicated(k, b); ok && !w.noisy && p.settles(w, b) {
			all = slices.Insert(all, position, b)
		}
	}
	return all
}

// flickers reports whether three changes in a row are one change, and noise.
func (k *track) flickers(a, b, c bracket) bool {
	brief := func(from, to int) bool {
		return k.samples[to].at-k.samples[from].at < 1.5*k.spacing(k.samples[from].at)
	}
	return a.low == c.low && a.high == c.high && brief(a.hi, b.lo) && brief(b.hi, c.lo)
}

func (k *track) ends(b bracket) (lo, hi float64) { return k.samples[b.lo].at, k.samples[b.hi].at }

// limit returns the width at which the search for the line of w is over.
func (k *track) limit(w *watcher, b bracket) float64 {
	if w.noisy {
		return k.width(noisyPrecision, k.samples[b.lo].at)
	}
	return k.width(Precision, k.samples[b.lo].at)
}

// secant returns the root of the straight line through the indicator's values at the ends of b.
// It is false if there is no indicator, or its root is not in the bracket or just beside it.
func (k *track) secant(w *watcher, b bracket) (float64, bool) {
	if !w.signed {
		return 0, false
	}
	lo, hi := k.ends(b)
	f, g := w.height(&k.samples[b.lo]), w.height(&k.samples[b.hi])
	x, slack := lo+(hi-lo)*(f/(f-g)), k.width(Precision, lo)/2
	return min(max(x, lo), hi), x >= lo-slack && x <= hi+slack && !math.IsInf(f-g, 0)
}

// root estimates where the indicator crosses its level between two adjacent
// samples. With a third sample beside them it uses inverse quadratic interpolation,
// where Chandrupatla's test (Adv. Eng. Softw. 28, 145) says that this is safe. It is
// false if the three are not monotonic, where bisection is the better choice.
func (k *track) root(w *watcher, b bracket) (float64, bool) {
	x, ok := k.secant(w, b)
	lo, hi := k.ends(b)
	if near := k.width(Precision, lo); !ok || w.noisy || k.samples[b.lo].origin == fromGrid && x-lo < near || k.samples[b.hi].origin == fromGrid && hi-x < near {
		return x, ok && !w.noisy
	}
	var a, other, third *sample
	for _, c := range [][3]int{{b.lo, b.hi, b.lo - 1}, {b.hi, b.lo, b.hi + 1}} {
		if c[2] < 0 || c[2] >= len(k.samples) || w.side(&k.samples[c[2]]) < 0 {
			continue
		}
		if third == nil || math.Abs(k.samples[c[2]].at-k.samples[c[0]].at) < math.Abs(third.at-a.at) {
			a, other, third = &k.samples[c[0]], &k.samples[c[1]], &k.samples[c[2]]
		}
	}
	if third == nil {
		return x, true
	}
	fa, fb, fc := w.height(a), w.height(other), w.height(third)
	xi, phi := (a.at-other.at)/(third.at-other.at), (fa-fb)/(fc-fb)
	if phi*phi < xi && (1-phi)*(1-phi) < 1-xi {
		return a.at + (other.at-a.at)*fa/(fb-fa)*fc/(fb-fc) + (third.at-a.at)*fa/(fc-fa)*fb/(fc-fb), true
	}
	// A hyperbola through the three suits an indicator with a pole nearby, such as 1 − c/T.
	slopeB, slopeC := (fb-fa)/(other.at-a.at), (fc-fa)/(third.at-a.at)
	return a.at - fa*(fb-fc)/(fb*slopeC-fc*slopeB), phi > 0 && phi < 1
}

// indicated returns the part of a bracket of the phase in which a parting line's
// column changes side. Lines declared to part these two phases come first.
func (p *plan) indicated(k *track, b bracket) (*watcher, bracket, bool) {
	for _, declared := range []bool{true, false} {
		for _, w := range p.parting {
			if w.cell < 0 || p.parts(w, b.low, b.high) != declared {
				continue
			}
			for _, part := range k.brackets(w, b.lo, b.hi) {
				if part.low != absent && part.high != absent {
					return w, part, true
				}
			}
			if _, ok := k.secant(w, b); ok && !w.noisy {
				return w, b, true
			}
		}
	}
	return nil, b, false
}
