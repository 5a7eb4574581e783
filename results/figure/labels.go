package figure

import (
	"image/color"
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
	"github.com/phasescan/phasescan/results/lines"
)

// labelling numbers what a cell can be: a level of a Flag or Category column, and after those each of gaps.
type labelling struct {
	column *kernel.Column
	levels []string
	status []table.Status
	values []float64
}

// labels has no levels for a Number column, or for -1.
func (v *view) labels(c int) *labelling {
	l := &labelling{status: v.cells.status, values: v.cells.columns[c], column: &kernel.Column{}}
	if c != -1 {
		l.column = v.column(c)
	}
	l.levels = table.Levels(l.column)
	return l
}

func (l *labelling) gap(s table.Status) int { return len(l.levels) + int(s) }

// of returns the label of a cell.
func (l *labelling) of(cell int) int {
	if l.status[cell] != table.OK || len(l.levels) == 0 || math.IsNaN(l.values[cell]) {
		return l.gap(l.status[cell])
	}
	return int(l.values[cell])
}

// named returns the label of a phase in boundaries.csv, or -1.
func (l *labelling) named(phase string) int {
	if i := slices.Index(l.levels, phase); i >= 0 || phase != lines.Outside {
		return i
	}
	return l.gap(table.Outside)
}

// certain is false for the labels of points whose phase is not known.
func (l *labelling) certain(label int) bool {
	return label < len(l.levels) && l.levels[label] != kernel.Unresolved || label == l.gap(table.Outside)
}

// color returns the colour of a label, and enters it in the legend.
func (l *labelling) color(label int, in *legend) color.NRGBA {
	k := key{group: regionKeys, rank: label}
	switch {
	case label >= len(l.levels):
		k.label, k.patch, k.rank = gaps[label-len(l.levels)].name, gaps[label-len(l.levels)].color, math.MaxInt32+label-l.gap(table.Pending)
	case l.levels[label] == kernel.Unresolved:
		k.label, k.patch = kernel.Unresolved, unresolvedColor
	case l.column.Name == kernel.PhaseColumn:
		k.label, k.patch = caption("", l.levels[label]), regionColor(label)
	default:
		k.label, k.patch = caption(l.column.Symbol, l.column.Name)+": "+caption("", l.levels[label]), regionColor(label)
	}
	in.add(k)
	return k.patch
}

// change is a change of label between two neighbours on a row.
type change struct {
	at        float64
	low, high int
	// mark is nil if no refined line accounts for it.
	mark *mark
}

// changes returns how a row gets from label low at lo to label high at hi: through
// the refined lines of the phase if they account for it, and otherwise at once, midway.
func (v *view) changes(l *labelling, marks []mark, lo, hi, midway float64, low, high int) []change {
	first, _ := slices.BinarySearchFunc(marks, lo, func(m mark, x float64) int {
		if m.at < x {
			return -1
		}
		return 1
	})
	var between []*mark
	for i := first; i < len(marks) && marks[i].at <= hi; i++ {
		if v.bounds(marks[i].line, l.column) {
			between = append(between, &marks[i])
		}
	}
	const mostOnAnEdge = 12
	if len(between) > mostOnAnEdge {
		between = nil
	}
	if chain, ok := l.chain(between, lo, hi, low, high); ok {
		return chain
	}
	// A point of unknown phase takes half of what lies between it and the nearest line.
	for phase := range l.levels {
		if chain, _ := l.chain(between, lo, hi, low, phase); len(chain) > 0 && l.certain(low) && !l.certain(high) && phase != high {
			return append(chain, change{at: (chain[len(chain)-1].at + hi) / 2, low: phase, high: high})
		}
		if chain, _ := l.chain(between, lo, hi, phase, high); len(chain) > 0 && !l.certain(low) && l.certain(high) && phase != low {
			return slices.Insert(chain, 0, change{at: (lo + chain[0].at) / 2, low: low, high: phase})
		}
	}
	if low == high {
		return nil
	}
	return []change{{at: midway, low: low, high: high}}
}

// chain finds the marks that lead from low to high. One that lies exactly on a point
// of the grid may belong to the next edge, and is used only if it fits.
func (l *labelling) chain(marks []*mark, lo, hi float64, low, high int) ([]change, bool) {
	if len(marks) == 0 {
		return nil, low == high
	}
	m := marks[0]
	if m.at == lo || m.at == hi {
		if rest, ok := l.chain(marks[1:], lo, hi, low, high); ok {
			return rest, true
		}
	}
	from, to := l.named(m.from), l.named(m.to)
	if from < 0 || to < 0 || low != from && low != to {
		return nil, false
	}
	rest, ok := l.chain(marks[1:], lo, hi, from+to-low, high)
	if !ok {
		return nil, false
	}
	return append([]change{{m.at, low, from + to - low, m}}, rest...), true
}
