package boundary

import (
	"math"
	"slices"
)

// Near a Monte Carlo line, samples fall on either side by chance. This file tells such runs from
// thin phases, and tests a bracket, since bisection alone never contradicts itself.

const (
	// confirmations is how many independent samples in a row make a phase.
	confirmations = 5
	// noiseReach is how far stray samples are expected from a disputed bracket, in units of its width.
	noiseReach = 4
)

// mergeNoise joins the changes that are one change and noise, or noise alone, into disputed brackets.
func (p *plan) mergeNoise(r *row, c *classifier, changes []bracket) []bracket {
	type zone struct {
		bracket
		pair        [2]int
		first, next int // the changes that it covers
	}
	var zones []zone
	for i, b := range changes {
		zones = append(zones, zone{b, [2]int{min(b.low, b.high), max(b.low, b.high)}, i, i + 1})
		for merged := true; merged; {
			merged = false
			for count := 2; count <= min(3, len(zones)) && !merged; count++ {
				tail := zones[len(zones)-count:]
				first, last := tail[0], tail[count-1]
				reach, gap, alike := 0.0, 0.0, first.pair[0] != absent
				for n, z := range tail {
					if reach, alike = max(reach, noiseReach*r.dispute(z.bracket)), alike && z.pair == first.pair; n > 0 {
						gap = max(gap, r.samples[z.lo].at-r.samples[tail[n-1].hi].at)
					}
				}
				// Two changes that undo each other go only if the run between them is not confirmed.
				near := gap < reach && (first.low != last.high || first.low == first.high)
				if merged = alike && (near || count == 2 && !r.confirmed(c, first.hi, last.lo)); merged {
					whole := bracket{lo: first.lo, hi: last.hi, low: first.low, high: last.high, disputed: true}
					zones = append(zones[:len(zones)-count], zone{whole, first.pair, first.first, last.next})
				}
			}
		}
	}
	var all []bracket
	for _, z := range zones {
		if z.low == z.high && p.solve == nil {
			// Nothing can test what the grid shows.
			all = append(all, changes[z.first:z.next]...)
		} else {
			all = append(all, z.bracket)
		}
	}
	return all
}

// dispute returns the width over which the samples of b contradict each other.
func (r *row) dispute(b bracket) float64 {
	if !b.disputed {
		return 0
	}
	return r.samples[b.hi-1].at - r.samples[b.lo+1].at
}

// confirmed reports whether the samples from first to last, which agree, are too many to do so by chance.
func (r *row) confirmed(c *classifier, first, last int) bool {
	checks, onGrid := 0, 0
	for i := first; i <= last; i++ {
		switch s := &r.samples[i]; {
		case c.side(s) < 0:
		case s.origin == fromCheck:
			checks++
		case s.origin == fromGrid:
			onGrid++
		}
	}
	// The row leaves out most of the grid's points in a long run.
	onGrid = max(onGrid, int(r.Interval(r.samples[last].at)-r.Interval(r.samples[first].at)))
	return checks+onGrid >= confirmations
}

// testRuns gives each run inside a disputed bracket that holds a point of the grid one chance to be confirmed.
func (s *search) testRuns(c *classifier, b bracket) {
	first, last, side := b.lo, b.lo, b.low
	for i := b.lo + 1; i <= b.hi; i++ {
		now := c.side(&s.samples[i])
		if now < 0 {
			continue
		}
		if now != side {
			if first > b.lo {
				s.testRun(c, first, last, s.limit(c, b))
			}
			first, side = i, now
		}
		last = i
	}
}

// testRun finds roughly where a run ends, and then spreads checks through it.
func (s *search) testRun(c *classifier, first, last int, limit float64) {
	lo, hi := s.samples[first].at, s.samples[last].at
	// A check in the run or just beside it has had its say.
	tested := slices.ContainsFunc(s.samples[first-1:last+2], func(o sample) bool { return o.origin == fromCheck })
	if tested || s.confirmed(c, first, last) || !slices.ContainsFunc(s.samples[first:last+1], func(o sample) bool { return o.origin == fromGrid }) {
		return
	}
	asked := len(s.probes)
	for _, gap := range []int{first - 1, last} {
		if s.samples[gap+1].at-s.samples[gap].at > max(limit/2, hi-lo) {
			s.bisect(gap)
		}
	}
	if len(s.probes) > asked {
		return
	}
	for i := 1.0; i < confirmations; i++ {
		s.askCheck(lo + (hi-lo)*i/confirmations)
	}
}

// checkDistances are where a noisy bracket is tested on each side, in units of its width. In pure
// noise all eight checks agree once in 256 times. Half-integers would meet the points of bisection.
var checkDistances = []float64{0.7, 1.7, 2.7, 3.7}

// checkBeside tests a noisy bracket with more samples on each side. One that disagrees widens it.
func (s *search) checkBeside(c *classifier, lo, hi float64) {
	w := hi - lo
	for _, distance := range checkDistances {
		for _, at := range []float64{lo - distance*w, hi + distance*w} {
			// A check that gives no side is repeated a little further on.
			const mostTries = 3
			tries, done := 0.0, false
			for i := range s.samples {
				if o := &s.samples[i]; o.origin != fromSearch && math.Abs(o.at-at) <= w/2 {
					tries, done = tries+1, done || c.side(o) >= 0
				}
			}
			if at += tries * w / (2 * mostTries); !done && tries < mostTries && at > s.min && at < s.max {
				s.askCheck(at)
			}
		}
	}
}

// measured reports whether the kernel's own errors keep the ends of b on the right sides, so that it needs no checks.
func (r *row) measured(c *classifier, b bracket) bool {
	if c.tally.few() {
		return false
	}
	return c.sigma >= 0 || !b.disputed && slices.ContainsFunc(r.samples[b.lo:b.hi], func(s sample) bool { return c.unsure(&s) })
}

// noisyError widens the error of a Monte Carlo crossing, whose bracket b has ends that may be on the wrong side.
func (p *plan) noisyError(r *row, c *classifier, b bracket, x *crossing) float64 {
	below, above := &r.samples[b.lo], &r.samples[b.hi]
	switch checked := !r.measured(c, b) && below.status == above.status && p.solve != nil; {
	case checked && b.hi > b.lo+1:
		// It reaches the second check, since few samples can make the noise seem narrower than it is.
		return x.error + checkDistances[1]*(above.at-below.at)
	case checked || b.disputed:
		return x.error + above.at - below.at
	}
	// Unsure samples just beyond an end cast doubt on it.
	widened := x.error
	for _, end := range [][2]int{{b.lo, -1}, {b.hi, 1}} {
		for i := end[0]; i >= 0 && i < len(r.samples) && math.Abs(r.samples[i].at-x.at) <= 2*widened; i += end[1] {
			if c.unsure(&r.samples[i]) {
				widened = max(widened, math.Abs(r.samples[i].at-x.at))
			}
		}
	}
	return widened * c.tally.widening()
}

func (s *search) askCheck(at float64) {
	if s.integer {
		at = math.Round(at)
	}
	if !slices.ContainsFunc(s.samples, func(o sample) bool { return o.at == at }) && !slices.ContainsFunc(s.probes, func(o probe) bool { return o.at == at }) {
		s.probes = append(s.probes, probe{at, fromCheck})
	}
}
