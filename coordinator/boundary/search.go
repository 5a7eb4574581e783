package boundary

import (
	"math"
	"slices"
	"strconv"
)

// probe is a point that a track asks for.
type probe struct {
	at     float64
	origin origin
}

// search chooses one round's probes on a track, from its samples alone. Every line
// reads every sample, so a transition hidden inside a cell becomes one more bracket,
// and lines that coincide share their points.
type search struct {
	*track
	probes []probe
	// taken marks the gaps that have a probe, by their lower sample.
	taken map[int]bool
	// cautious rounds bisect, which bounds the damage of a misleading indicator.
	cautious bool
}

// trustedRounds is how many rounds pass before every second one bisects.
const trustedRounds = 10

func (p *plan) probes(k *track, round int) []probe {
	s := search{track: k, taken: map[int]bool{}, cautious: round >= trustedRounds && round%2 == 0}
	last := len(k.samples) - 1
	// A gap goes to the first that asks for it: root-finders, and then bisection.
	var unguided []bracket
	for _, b := range p.changes(k) {
		w, part, ok := p.indicated(k, b)
		if ok {
			s.narrow(w, part)
		}
		if !ok || !p.settles(w, b) {
			unguided = append(unguided, b)
		}
	}
	for _, signed := range []bool{true, false} {
		for _, w := range p.free {
			for _, b := range k.brackets(w, 0, last) {
				if w.signed == signed && b.low != absent && b.high != absent {
					s.narrow(w, b)
				}
			}
		}
	}
	for _, b := range unguided {
		if b.low == p.phase.outside || b.high == p.phase.outside {
			s.leave(b, b.high == p.phase.outside, k.limit(p.phase, b))
		} else {
			s.narrow(p.phase, b)
		}
	}
	for _, w := range p.free {
		p.searchRim(&s, w)
	}
	return s.probes
}

// settles reports whether the line of w, once found inside a bracket of the phase, is that change of phase.
func (p *plan) settles(w *watcher, b bracket) bool {
	return p.parts(w, b.low, b.high) && (w.signed || !p.noisy)
}

// searchRim looks for the line of w between the last sample that has its column and the first that does not.
func (p *plan) searchRim(s *search, w *watcher) {
	for _, b := range s.brackets(w, 0, len(s.samples)-1) {
		lo, hi := &s.samples[b.lo], &s.samples[b.hi]
		// Where the phase changes too, its own search brings samples up to the rim.
		if (b.low == absent || b.high == absent) && b.hi == b.lo+1 && (p.phases == nil || p.phase.side(lo) == p.phase.side(hi)) {
			limit := s.width(rimPrecision, lo.at)
			if p.noisy {
				limit = s.spacing(lo.at) / 3
			}
			s.leave(b, b.low == absent, limit)
		}
	}
}

// ask puts a probe in the gap above sample lo, unless it has one.
func (s *search) ask(lo int, at float64) {
	if !s.taken[lo] && at > s.samples[lo].at && at < s.samples[lo+1].at {
		s.taken[lo], s.probes = true, append(s.probes, probe{at, fromSearch})
	}
}

func (s *search) bisect(lo int) { s.ask(lo, s.samples[lo].at+(s.samples[lo+1].at-s.samples[lo].at)/2) }

// leave searches for the edge of a domain. Such an edge often lies on the grid or
// at a round number, so it looks just beside those, at one end of the bracket.
func (s *search) leave(b bracket, besideLow bool, limit float64) {
	lo, hi := s.ends(b)
	end, step := &s.samples[b.hi], -0.9*limit
	if besideLow {
		end, step = &s.samples[b.lo], -step
	}
	switch {
	case hi-lo <= limit:
	case b.hi > b.lo+1:
		s.closeIn(b, limit)
	case end.origin == fromGrid || end.at == rounded(end.at):
		s.ask(b.lo, end.at+step)
	default:
		if middle := rounded(lo + (hi-lo)/2); middle > lo+(hi-lo)/4 && middle < hi-(hi-lo)/4 {
			s.ask(b.lo, middle)
		}
		s.bisect(b.lo)
	}
}

// roundDigits is the most significant digits of a round number.
const roundDigits = 3

func rounded(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', roundDigits-1, 64), 64)
	return x
}

func (s *search) narrow(w *watcher, b bracket) {
	lo, hi := s.ends(b)
	limit := s.limit(w, b)
	switch {
	case hi-lo > limit && b.hi == b.lo+1:
		if x, ok := s.root(w, b); ok && !s.cautious {
			// Once the estimate is that near an end, one step past it closes the bracket.
			step := min(0.9*limit, (hi-lo)/2)
			s.ask(b.lo, min(max(x, lo+step), hi-step))
		} else {
			s.bisect(b.lo)
		}
	case hi-lo > limit && s.closeIn(b, limit):
	case w.noisy && w.sigma < 0 && (b.disputed || b.hi == b.lo+1):
		s.check(lo, hi)
	}
}

// closeIn moves the ends of b toward the blind samples between them. It is false once they are close.
func (s *search) closeIn(b bracket, limit float64) bool {
	lo, hi := s.ends(b)
	busy := false
	for _, gap := range []int{b.lo, b.hi - 1} {
		if s.samples[gap+1].at-s.samples[gap].at > max(limit/2, (hi-lo)/4) {
			s.bisect(gap)
			busy = true
		}
	}
	return busy
}

// check tests a noisy bracket with three more samples on each side. Bisection alone
// never contradicts itself, however loud the noise. A check that does widens the bracket.
func (s *search) check(lo, hi float64) {
	w := hi - lo
	for _, at := range []float64{lo - 2.7*w, lo - 1.7*w, lo - 0.7*w, hi + 0.7*w, hi + 1.7*w, hi + 2.7*w} {
		covered := slices.ContainsFunc(s.samples, func(o sample) bool { return o.origin != fromSearch && math.Abs(o.at-at) < w/2 })
		if !covered && at > s.min && at < s.max && w < 2*s.spacing(at) {
			s.probes = append(s.probes, probe{at, fromCheck})
		}
	}
}
