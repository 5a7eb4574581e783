package boundary

import "cmp"

import (
	"slices"

	"github.com/phasescan/phasescan/core/table"
)

// bracket is a change of side between two samples of a row. Any samples between
// them are undecided, or else contradict each other.
type bracket struct {
	lo, hi    int // positions in row.samples
	low, high int // their sides
	// disputed is set if samples between them contradict each other. Then low may equal high.
	disputed bool
}

// crossed reports whether a line lies in b.
func (b bracket) crossed() bool { return b.low != b.high && b.low != absent && b.high != absent }

func (r *row) ends(b bracket) (lo, hi float64) { return r.samples[b.lo].at, r.samples[b.hi].at }

// limit returns the width at which the search for the line of c is over.
func (r *row) limit(c *classifier, b bracket) float64 {
	if c.noisy {
		return r.width(cmp.Or(r.asked, noisyPrecision), r.samples[b.lo].at)
	}
	return r.width(cmp.Or(r.asked, Precision), r.samples[b.lo].at)
}

// brackets returns the changes that c sees from sample first to sample last, to and from absent stretches too.
func (p *plan) brackets(r *row, c *classifier, first, last int) []bracket {
	var all []bracket
	lo, low := -1, undecided
	for hi := first; hi <= last; hi++ {
		high := c.side(&r.samples[hi])
		if high == undecided {
			continue
		}
		if lo >= 0 && high != low {
			b := bracket{lo: lo, hi: hi, low: low, high: high}
			if n := len(all) - 1; n >= 0 && low == absent && p.merelyUnsure(r, c, all[n].lo, hi) {
				b.lo, b.low, all = all[n].lo, all[n].low, all[:n]
			}
			if b.low != b.high {
				all = append(all, b)
			}
		}
		lo, low = hi, high
	}
	// The phases of a kernel that states its lines follow from those, and do not scatter.
	if c.noisy && !c.stated && (c != p.phase || !anyStated(p.phaseLines)) {
		return p.mergeNoise(r, c, all)
	}
	return all
}

// merelyUnsure reports whether the column of c is missing between two samples only because the
// kernel could not decide there, and not because another part of the diagram lies between.
func (p *plan) merelyUnsure(r *row, c *classifier, lo, hi int) bool {
	below, above := p.phaseOf(&r.samples[lo]), p.phaseOf(&r.samples[hi])
	return !slices.ContainsFunc(r.samples[lo+1:hi], func(s sample) bool {
		phase := p.phaseOf(&s)
		elsewhere := s.status == table.Outside || phase != undecided && phase != below && phase != above
		return elsewhere || !c.noisy && s.origin == fromGrid && c.side(&s) == absent
	})
}

// phaseChanges returns the brackets of the phase. A row that ends unresolved has no
// bracket there, unless an exact indicator shows that a declared line is passed.
func (p *plan) phaseChanges(r *row) []bracket {
	if p.phase == nil {
		return nil
	}
	all := p.brackets(r, p.phase, 0, len(r.samples)-1)
	for _, b := range p.unresolvedEnds(r) {
		if c, _, ok := p.indicated(r, b); ok && !c.noisy && p.accountsFor(c, b) {
			all = append(all, b)
		}
	}
	slices.SortFunc(all, func(a, b bracket) int { return a.lo - b.lo })
	return all
}

// unresolvedEnds returns a bracket for each end of a row that is unresolved, to the nearest sample whose phase is known.
func (p *plan) unresolvedEnds(r *row) []bracket {
	var all []bracket
	known := func(i int) bool { return p.phase.side(&r.samples[i]) != undecided }
	first, last := 0, len(r.samples)-1
	for first <= last && !known(first) {
		first++
	}
	for first <= last && !known(last) {
		last--
	}
	if first <= last && p.unresolved(&r.samples[0]) {
		all = append(all, bracket{lo: 0, hi: first, low: p.phase.unresolved, high: p.phase.side(&r.samples[first])})
	}
	if end := len(r.samples) - 1; first <= last && p.unresolved(&r.samples[end]) {
		all = append(all, bracket{lo: last, hi: end, low: p.phase.side(&r.samples[last]), high: p.phase.unresolved})
	}
	return all
}

// indicated returns the part of a bracket of the phase in which a declared line's
// column changes side. Lines declared to lie between these two phases come first.
func (p *plan) indicated(r *row, b bracket) (*classifier, bracket, bool) {
	for _, declared := range []bool{true, false} {
		for _, c := range p.phaseLines {
			if c.cell < 0 || c.stated || p.separates(c, b.low, b.high) != declared {
				continue
			}
			for _, part := range p.brackets(r, c, b.lo, b.hi) {
				if part.crossed() {
					return c, part, true
				}
			}
			if _, ok := r.secant(c, b); ok && !c.noisy {
				return c, b, true
			}
		}
	}
	return nil, b, false
}

// accountsFor reports whether the line of c, once found inside a bracket of the phase, is that change of phase.
func (p *plan) accountsFor(c *classifier, b bracket) bool {
	return p.separates(c, b.low, b.high) && (c.signed || !p.noisy)
}
