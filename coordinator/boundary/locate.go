package boundary

import (
	"math"

	"github.com/phasescan/phasescan/results/lines"
)

// finding is one point of a line.
type finding struct {
	*track
	// family is the watcher whose sides low and high are.
	family    *watcher
	low, high int
	line      string
	// phases are those below and above at, along the track.
	phases    [2]string
	at, error float64
	// interval is the rank of the grid's point below.
	interval int64
}

// cancels reports whether f undoes the finding before it, too soon for their errors to show that anything lies between.
// Rounding does that where an indicator only touches its level.
func (f *finding) cancels(before *finding) bool {
	return f.family == before.family && !f.family.noisy && f.interval == before.interval && f.high == before.low &&
		f.at-before.at < min(f.error, before.error)
}

// findings returns the lines that cross a track, ascending within each family.
func (p *plan) findings(k *track) []finding {
	var all []finding
	last := len(k.samples) - 1
	add := func(family *watcher, b bracket, line string, by *watcher, part bracket) {
		f := finding{track: k, family: family, low: b.low, high: b.high, line: line}
		f.phases = [2]string{p.phaseName(&k.samples[b.lo]), p.phaseName(&k.samples[b.hi])}
		if family == p.phase {
			f.phases = [2]string{p.phases[b.low], p.phases[b.high]}
		}
		f.at, f.error = p.locate(k, by, part)
		lo, hi := k.ends(part)
		if f.interval = k.Interval(f.at); part.hi == part.lo+1 {
			f.interval = k.Interval(lo + (hi-lo)/2)
		}
		if n := len(all) - 1; n >= 0 && f.cancels(&all[n]) {
			all = all[:n]
		} else {
			all = append(all, f)
		}
	}
	for _, b := range p.changes(k) {
		if w, part, ok := p.indicated(k, b); ok && p.settles(w, b) {
			add(p.phase, b, w.line.Name, w, part)
		} else {
			add(p.phase, b, p.lineName(b), p.phase, b)
		}
	}
	for _, w := range p.free {
		for _, b := range k.brackets(w, 0, last) {
			if b.low != absent && b.high != absent {
				add(w, b, w.line.Name, w, b)
			}
		}
	}
	return all
}

// lineName names a change of phase that no indicator marks.
func (p *plan) lineName(b bracket) string {
	if b.low == p.phase.outside || b.high == p.phase.outside {
		return lines.DomainLine
	}
	for _, w := range p.parting {
		if p.parts(w, b.low, b.high) {
			return w.line.Name
		}
	}
	return lines.PhaseLine
}

// locate returns the best place in a bracket, and an error that reaches both of its ends.
func (p *plan) locate(k *track, w *watcher, b bracket) (at, uncertainty float64) {
	lo, hi := k.ends(b)
	at, indicated := k.secant(w, b)
	if !indicated {
		at = lo + (hi-lo)/2
	}
	uncertainty = max(at-lo, hi-at)
	below, above := &k.samples[b.lo], &k.samples[b.hi]
	switch {
	case indicated && !p.noisy:
		// The kernel's own error moves the root of its indicator.
		e := len(p.columns)
		if shift := max(below.cells[e], above.cells[e]) * (hi - lo) / math.Abs(w.height(above)-w.height(below)); shift > 0 {
			uncertainty += min(shift, k.spacing(at))
		}
	case w.noisy && w.sigma < 0 && (b.disputed || b.hi == b.lo+1) && below.status == above.status && (below.origin != fromGrid || above.origin != fromGrid):
		// The ends may be on the wrong side, but the checks beyond them agree.
		uncertainty += hi - lo
	}
	return at, uncertainty
}
