package boundary

import (
	"math"
	"strconv"
)

// search chooses one round's probes on a row, from its samples alone. Every line
// reads every sample, so a transition hidden inside a cell becomes one more bracket,
// and lines that coincide share their points.
type search struct {
	*row
	probes []probe
	// taken marks the gaps that have a probe, by their lower sample.
	taken []bool
	// cautious rounds bisect, which bounds the damage of a misleading indicator.
	cautious bool
}

// trustedRounds is how many rounds pass before every second one bisects.
const trustedRounds = 10

func (p *plan) probes(r *row, round int) []probe {
	s := search{row: r, taken: make([]bool, len(r.samples)), cautious: round >= trustedRounds && round%2 == 0}
	_, changes, ambiguous := p.statedPhaseChanges(r)
	for _, b := range ambiguous {
		s.bisect(b.lo)
	}
	// A gap goes to the first that asks for it: root-finders, and then bisection.
	var unguided []bracket
	for _, b := range changes {
		c, part, ok := p.indicated(r, b)
		if ok && b.crossed() {
			s.narrow(c, part)
		}
		if !ok || !p.accountsFor(c, b) || b.disputed {
			unguided = append(unguided, b)
		}
	}
	others := make([][]bracket, len(p.otherLines))
	for _, signed := range []bool{true, false} {
		for i, c := range p.otherLines {
			if c.signed != signed || c.stated {
				continue
			}
			others[i] = p.brackets(r, c, 0, len(r.samples)-1)
			for _, b := range others[i] {
				if b.low != absent && b.high != absent {
					s.narrow(c, b)
				}
			}
		}
	}
	for _, b := range unguided {
		if p.leftToOtherRows(r, b) {
			continue
		}
		if !b.disputed && (b.low == p.phase.outside || b.high == p.phase.outside) {
			s.approachEdge(b, b.high == p.phase.outside, r.limit(p.phase, b))
		} else {
			s.narrow(p.phase, b)
		}
	}
	for _, brackets := range others {
		for _, b := range brackets {
			p.searchBeforeEnd(&s, b)
		}
	}
	return s.probes
}

// searchBeforeEnd looks for a line between the last sample that has its column and the first that does not.
func (p *plan) searchBeforeEnd(s *search, b bracket) {
	lo, hi := &s.samples[b.lo], &s.samples[b.hi]
	// Where the phase changes too, its own search brings samples up to the end of the column.
	if (b.low == absent || b.high == absent) && b.hi == b.lo+1 && p.phaseOf(lo) == p.phaseOf(hi) {
		limit := s.endWidth(endPrecision, lo.at)
		if p.noisy {
			limit = s.spacing(lo.at) / 3
		}
		s.approachEdge(b, b.low == absent, limit)
	}
}

// ask puts a probe in the gap above sample lo, unless it has one. It reports whether the gap has room.
func (s *search) ask(lo int, at float64) bool {
	below, above := s.samples[lo].at, s.samples[lo+1].at
	if s.integer {
		at = min(max(math.Round(at), below+1), above-1)
	}
	inside := at > below && at < above
	if inside && !s.taken[lo] {
		s.taken[lo], s.probes = true, append(s.probes, probe{at, fromSearch})
	}
	return inside
}

func (s *search) bisect(lo int) bool {
	return s.ask(lo, s.samples[lo].at+(s.samples[lo+1].at-s.samples[lo].at)/2)
}

// approachEdge searches for the edge of a domain. Such an edge often lies on the grid or
// at a round number, so it looks just beside those, at one end of the bracket.
func (s *search) approachEdge(b bracket, besideLow bool, limit float64) {
	lo, hi := s.ends(b)
	end, step := &s.samples[b.hi], -0.9*limit
	if besideLow {
		end, step = &s.samples[b.lo], -step
	}
	switch {
	case hi-lo <= limit:
	case b.hi > b.lo+1:
		s.closeIn(b, limit)
	case s.integer:
		s.bisect(b.lo)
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

func (s *search) narrow(c *classifier, b bracket) {
	if b.disputed {
		s.testRuns(c, b)
	}
	lo, hi := s.ends(b)
	limit := s.limit(c, b)
	switch {
	case !b.crossed():
	case hi-lo > limit && b.hi == b.lo+1 && s.split(c, b, limit):
	case hi-lo > limit && b.hi > b.lo+1 && s.closeIn(b, limit):
	case c.noisy && !s.measured(c, b):
		s.checkBeside(c, lo, hi)
	}
}

// split puts a probe between the adjacent ends of b. It is false if there is no room for one.
func (s *search) split(c *classifier, b bracket, limit float64) bool {
	x, ok := s.root(c, b)
	if !ok || s.cautious {
		return s.bisect(b.lo)
	}
	// Once the estimate is that near an end, one step past it closes the bracket.
	lo, hi := s.ends(b)
	step := min(0.9*limit, (hi-lo)/2)
	return s.ask(b.lo, min(max(x, lo+step), hi-step))
}

// closeIn moves the ends of b toward the samples between them. It is false once they are close.
func (s *search) closeIn(b bracket, limit float64) bool {
	lo, hi := s.ends(b)
	busy := false
	for _, gap := range []int{b.lo, b.hi - 1} {
		if s.samples[gap+1].at-s.samples[gap].at > max(limit/2, (hi-lo)/4) && s.bisect(gap) {
			busy = true
		}
	}
	return busy
}
