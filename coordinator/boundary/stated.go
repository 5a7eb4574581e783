package boundary

import (
	"cmp"
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
)

// A stated line is one whose position the kernel computes itself: see kernel.Line.At.

// statedSigmas is the error of a stated line in units of the kernel's one-sigma error.
// It misses the truth once in 370 times.
const statedSigmas = 3

func anyStated(lines []*classifier) bool {
	return slices.ContainsFunc(lines, func(c *classifier) bool { return c.stated })
}

// runsAlong reports whether this is the direction in which the line of c is stated.
func (d *direction) runsAlong(c *classifier) bool { return c.stated && d.Name == c.line.At }

// leftToOtherRows reports whether b is an edge of the domain that only the rows along a stated line's parameter search for.
// Across those rows, the kernel would compute its lines anew for each probe.
func (p *plan) leftToOtherRows(r *row, b bracket) bool {
	return (b.low == p.phase.outside || b.high == p.phase.outside) && anyStated(p.phaseLines) &&
		!slices.ContainsFunc(p.phaseLines, r.runsAlong)
}

// statesNear reports whether a sample places the line of c between itself and a neighbour. The sides
// alone would not tell, since the samples may state different lines, one for each sign of a coupling.
func (c *classifier) statesNear(s, neighbour *sample) bool {
	here, there, margin := s.cells[c.param], neighbour.cells[c.param], statedSigmas*c.error(s)
	return c.side(s) >= 0 && s.cells[c.cell] >= min(here, there)-margin && s.cells[c.cell] <= max(here, there)+margin
}

// readStated returns the positions that the samples of a row state, where the row runs along the line's parameter.
func (p *plan) readStated(r *row, c *classifier) []*crossing {
	var all []*crossing
	for i := range r.samples {
		s := &r.samples[i]
		at, uncertainty := s.cells[c.cell], max(statedSigmas*c.error(s), r.finest(s.at))
		if !c.statesNear(s, &r.samples[max(i-1, 0)]) && !c.statesNear(s, &r.samples[min(i+1, len(r.samples)-1)]) || at < r.min || at > r.max {
			continue
		}
		if n := len(all) - 1; n >= 0 && math.Abs(at-all[n].at) <= uncertainty+all[n].error {
			continue
		}
		// The sample on the line itself is on its lower side.
		above := slices.IndexFunc(r.samples, func(o sample) bool { return o.at > at })
		if above < 0 {
			above = len(r.samples) - 1
		}
		phases := [2]string{p.phaseName(&r.samples[max(above-1, 0)]), p.phaseName(&r.samples[above])}
		all = append(all, &crossing{
			edge: edge{r.along, r.node, r.cell(at)}, at: at, across: r.across, error: uncertainty,
			family: c, low: 0, high: 1, line: c.line.Name, phases: phases,
		})
	}
	return all
}

// phasesAround corrects the phases beside a stated line that changes none, by the changes of phase in its cell.
func phasesAround(x *crossing, changes []*crossing) {
	if i := slices.Index(x.phases[:], kernel.Unresolved); i >= 0 {
		x.phases[i] = x.phases[1-i]
	}
	for _, change := range changes {
		if change.cell != x.cell {
			continue
		}
		if change.at > x.at {
			x.phases = [2]string{change.phases[0], change.phases[0]}
			return
		}
		x.phases = [2]string{change.phases[1], change.phases[1]}
	}
}

// statedPhaseChanges returns the changes of phase on a row that stated lines account for, the brackets
// of the rest, and the stretches whose stated lines could lie between the phases in more than one way.
func (p *plan) statedPhaseChanges(r *row) (found []*crossing, rest, ambiguous []bracket) {
	rest = p.phaseChanges(r)
	var stated []*crossing
	for _, c := range p.phaseLines {
		if !c.stated {
			continue
		}
		for _, x := range p.located(r, c) {
			// Of lines that coincide, the first declared gives the name.
			if !slices.ContainsFunc(stated, func(o *crossing) bool { return o.at == x.at }) {
				stated = append(stated, x)
			}
		}
	}
	if len(stated) == 0 {
		return nil, rest, nil
	}
	slices.SortStableFunc(stated, func(a, b *crossing) int { return cmp.Compare(a.at, b.at) })
	for _, b := range p.stretches(r) {
		lo, hi := r.ends(b)
		inside := slices.DeleteFunc(slices.Clone(stated), func(x *crossing) bool { return x.at < lo || x.at > hi || slices.Contains(found, x) })
		ways := slices.DeleteFunc(p.chains(inside, b.low, b.high), func(way []link) bool { return len(way) == 0 })
		if len(ways) == 0 {
			continue
		}
		if changes, ok := p.choose(ways, b.low, b.high); ok {
			found = append(found, changes...)
			rest = slices.DeleteFunc(rest, func(o bracket) bool { return o.lo >= b.lo && o.hi <= b.hi })
		} else if hi-lo > r.limit(p.phase, b) && b.hi == b.lo+1 && !inside[0].interpolated {
			ambiguous = append(ambiguous, b)
		}
	}
	return found, rest, ambiguous
}

// stretches cuts a row at each sample whose phase is known.
func (p *plan) stretches(r *row) []bracket {
	all, lo := p.unresolvedEnds(r), -1
	for hi := range r.samples {
		if high := p.phase.side(&r.samples[hi]); high != undecided {
			if lo >= 0 {
				all = append(all, bracket{lo: lo, hi: hi, low: p.phase.side(&r.samples[lo]), high: high})
			}
			lo = hi
		}
	}
	return all
}

// link is a stated crossing, and the phases that it is taken to separate.
type link struct {
	*crossing
	below, above int
}

// choose makes changes of phase of the longest way from one phase to another. It is false if several are as long.
func (p *plan) choose(ways [][]link, from, to int) ([]*crossing, bool) {
	best := slices.Clone(slices.MaxFunc(ways, func(a, b []link) int { return len(a) - len(b) }))
	for _, way := range ways {
		for i := 0; len(way) == len(best) && i < len(best); i++ {
			// Beyond the last line, an unresolved end stays so if it could be either of two phases.
			if i == 0 && from == p.phase.unresolved && way[i].below != best[i].below {
				way[i].below, best[i].below = from, from
			}
			if i == len(best)-1 && to == p.phase.unresolved && way[i].above != best[i].above {
				way[i].above, best[i].above = to, to
			}
			if way[i] != best[i] {
				return nil, false
			}
		}
	}
	var changes []*crossing
	for _, l := range best {
		if !l.interpolated || l.below != p.phase.unresolved && l.above != p.phase.unresolved {
			changes = append(changes, p.asPhaseChange(l.crossing, l.below, l.above))
		}
	}
	return changes, true
}

// chains returns every way from one phase to another through some of the crossings, each
// between phases that its line is declared to separate. There are never more than a few.
func (p *plan) chains(crossings []*crossing, from, to int) [][]link {
	unknown := p.phase.unresolved
	if len(crossings) == 0 {
		if from == to || from == unknown || to == unknown {
			return [][]link{nil}
		}
		return nil
	}
	ways := p.chains(crossings[1:], from, to)
	for _, pair := range crossings[0].family.line.Between {
		for i := range pair {
			l := link{crossings[0], slices.Index(p.phase.labels, pair[i]), slices.Index(p.phase.labels, pair[1-i])}
			if l.below < 0 || l.above < 0 || from != l.below && from != unknown {
				continue
			}
			for _, rest := range p.chains(crossings[1:], l.above, to) {
				ways = append(ways, append([]link{l}, rest...))
			}
		}
	}
	return ways
}
