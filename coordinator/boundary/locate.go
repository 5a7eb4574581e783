package boundary

import (
	"cmp"
	"math"
	"slices"

	"github.com/phasescan/phasescan/results/lines"
)

// edge is the part of a row that lies in one cell.
type edge struct{ along, node, cell int }

func (e edge) compare(o edge) int { return cmp.Or(e.along-o.along, e.node-o.node, e.cell-o.cell) }

// crossing is where a line crosses a row.
type crossing struct {
	edge
	at, across, error float64
	// family is the classifier whose sides low and high are.
	family    *classifier
	low, high int
	line      string
	// phases are those below and above at, along the row.
	phases [2]string
	// interpolated is set if at only lies between two rows on which a stated line is known.
	interpolated bool
	// paths are what following the line has found in the cells ahead and behind, or nil.
	paths [2]*path
}

// place returns the values on both directions.
func (x *crossing) place() (values [2]float64) {
	values[x.along], values[1-x.along] = x.at, x.across
	return values
}

// cancels reports whether x undoes the crossing before it, too soon for their errors to show that anything lies between.
// Rounding does that where an indicator only touches its level.
func (x *crossing) cancels(before *crossing) bool {
	return x.family == before.family && !x.family.noisy && x.cell == before.cell && x.high == before.low &&
		x.at-before.at < min(x.error, before.error)
}

// crossings returns the lines that cross a row, ascending within each family.
func (p *plan) crossings(r *row) []*crossing {
	all, changes, _ := p.statedPhaseChanges(r)
	for _, b := range changes {
		if !b.crossed() {
			p.omitted.unrepeated++
			continue
		}
		by, part, ok := p.indicated(r, b)
		if ok = ok && p.accountsFor(by, b); !ok {
			by, part = p.phase, b
		}
		x := p.locate(r, by, part)
		if !ok {
			x.line = p.lineName(r, b, x)
		}
		x.interpolated = x.interpolated || p.leftToOtherRows(r, b)
		all = append(all, p.asPhaseChange(x, b.low, b.high))
	}
	slices.SortStableFunc(all, func(a, b *crossing) int { return cmp.Compare(a.at, b.at) })
	phaseChanges := all
	for _, c := range p.otherLines {
		for _, x := range p.located(r, c) {
			if c.stated {
				phasesAround(x, phaseChanges)
			}
			if !slices.ContainsFunc(phaseChanges, func(change *crossing) bool { return p.claims(change, x) }) {
				all = append(all, x)
			}
		}
	}
	kept := all[:0]
	for _, x := range all {
		if n := len(kept) - 1; n >= 0 && x.cancels(kept[n]) {
			kept = kept[:n]
		} else {
			kept = append(kept, x)
		}
	}
	return kept
}

func (p *plan) asPhaseChange(x *crossing, low, high int) *crossing {
	x.family, x.low, x.high, x.phases = p.phase, low, high, [2]string{p.phase.labels[low], p.phase.labels[high]}
	return x
}

// claims reports whether a change of phase is named after the very change of a column that x is.
// The end of a branch is a spinodal only where it does not change the phase.
func (p *plan) claims(change, x *crossing) bool {
	return math.Abs(change.at-x.at) <= change.error+x.error && slices.ContainsFunc(p.phaseLines, func(c *classifier) bool {
		return c.line.Name == change.line && c.cell == x.family.cell && c.line.Level == x.family.line.Level
	})
}

// located returns the crossings of one line's own column.
func (p *plan) located(r *row, c *classifier) []*crossing {
	if r.runsAlong(c) {
		return p.readStated(r, c)
	}
	var all []*crossing
	for _, b := range p.brackets(r, c, 0, len(r.samples)-1) {
		if b.low == b.high {
			p.omitted.unrepeated++
		} else if b.crossed() {
			all = append(all, p.locate(r, c, b))
		}
	}
	return all
}

// lineName names the change of phase in b, which lies at x. A line is named only where its column says so.
func (p *plan) lineName(r *row, b bracket, x *crossing) string {
	if b.low == p.phase.outside || b.high == p.phase.outside {
		return lines.DomainLine
	}
	candidates := slices.DeleteFunc(slices.Clone(p.phaseLines), func(c *classifier) bool { return !p.separates(c, b.low, b.high) })
	for _, c := range candidates {
		// If the sweep lacks the column, the kernel's word that no other line lies between these phases must do.
		if c.cell < 0 && len(candidates) == 1 || c.cell >= 0 && (p.changesNear(r, c, x) || r.vanishesAt(c, b)) {
			return c.line.Name
		}
	}
	return lines.PhaseLine
}

// changesNear reports whether the column of c changes side at x, within the errors of both.
func (p *plan) changesNear(r *row, c *classifier, x *crossing) bool {
	return slices.ContainsFunc(p.brackets(r, c, 0, len(r.samples)-1), func(b bracket) bool {
		if !b.crossed() {
			return false
		}
		// A kernel may decide its phase by a rougher solve than it gives its indicator with.
		const precisions = 10
		own, allowed := p.locate(r, c, b), x.error+precisions*r.width(Precision, x.at)
		if c.noisy {
			allowed += own.error
		}
		return math.Abs(own.at-x.at) <= allowed
	})
}

// vanishesAt reports whether an indicator exists on only one side of b, and all but reaches its level there.
func (r *row) vanishesAt(c *classifier, b bracket) bool {
	end, step := b.lo, -1
	if c.side(&r.samples[b.lo]) == absent {
		end, step = b.hi, 1
	} else if c.side(&r.samples[b.hi]) != absent {
		return false
	}
	// A square root falls to this share of its value a step of the grid away.
	const share = 0.01
	for i := end + step; c.signed && i >= 0 && i < len(r.samples); i += step {
		if r.samples[i].origin == fromGrid {
			return math.Abs(c.height(&r.samples[end])) <= share*math.Abs(c.height(&r.samples[i]))
		}
	}
	return false
}

// locate returns the best place in a bracket of c, with an error that reaches both of its ends.
func (p *plan) locate(r *row, c *classifier, b bracket) *crossing {
	lo, hi := r.ends(b)
	below, above := &r.samples[b.lo], &r.samples[b.hi]
	x := &crossing{edge: edge{along: r.along, node: r.node}, across: r.across, family: c, low: b.low, high: b.high, line: c.line.Name}
	if x.phases = [2]string{p.phaseName(below), p.phaseName(above)}; c != p.phase && c.labels != nil {
		x.phases = [2]string{c.labels[b.low], c.labels[b.high]}
	}
	var indicated bool
	if x.at, indicated = r.secant(c, b); !indicated || r.integer {
		x.at, indicated = lo+(hi-lo)/2, false
	}
	x.error = max(x.at-lo, hi-x.at)
	slope := math.Abs(c.height(above)-c.height(below)) / (hi - lo)
	switch {
	case c.stated:
		x.interpolated = true
		x.error += min(statedSigmas*max(c.error(below), c.error(above))/slope, r.max-r.min)
	case indicated && !p.noisy:
		// The kernel's own error moves the root of its indicator.
		if shift := max(below.cells[errorCell], above.cells[errorCell]) / slope; shift > 0 {
			x.error += min(shift, r.spacing(x.at))
		}
	case c.noisy:
		x.error = p.noisyError(r, c, b, x)
	}
	if x.cell = r.cell(x.at); b.hi == b.lo+1 {
		x.cell = r.cell(lo + (hi-lo)/2)
	}
	return x
}
