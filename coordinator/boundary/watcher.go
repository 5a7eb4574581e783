package boundary

import (
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
	"github.com/phasescan/phasescan/results/lines"
)

// sample is one solved point of a track.
type sample struct {
	at     float64
	status table.Status
	// cells has the columns that plan.columns lists, and then the row's error.
	cells  []float64
	origin origin
}

// origin says why a sample was taken.
type origin uint8

const (
	fromGrid origin = iota
	fromSearch
	fromCheck // beside a noisy bracket, to see whether it holds
)

// A sample that is on no side of a line is one of these.
const (
	// blind samples cannot tell: they failed, or their errors reach across the line.
	blind = -1
	// absent samples lie where the line's column does not exist.
	absent = -2
)

// sigmas is how many of its errors a noisy indicator must lie from its level to be on a side.
const sigmas = 2.5

// watcher tells which side of a line, or which phase, a sample is in.
type watcher struct {
	line kernel.Line
	// cell and sigma are positions in sample.cells, or -1.
	cell, sigma int
	// signed is for a Number column, whose sides are 0 up to the level and 1 above it.
	signed bool
	// noisy is for Monte Carlo sides, which may be wrong near the line.
	noisy bool
	// unresolved is the level that is blind, and outside the side of points beyond the domain.
	unresolved, outside int
}

func (w *watcher) side(s *sample) int {
	switch {
	case s.status == table.Outside:
		return w.outside
	case s.status != table.OK:
		return blind
	case w.cell < 0:
		return 0
	}
	x := s.cells[w.cell]
	switch {
	case math.IsNaN(x) && w.outside == absent:
		return absent
	case math.IsNaN(x), !w.signed && int(x) == w.unresolved, w.sigma >= 0 && math.Abs(w.height(s)) < sigmas*s.cells[w.sigma]:
		return blind
	case !w.signed:
		return int(x)
	case w.height(s) > 0:
		return 1
	}
	return 0
}

// height is the signed indicator.
func (w *watcher) height(s *sample) float64 { return s.cells[w.cell] - w.line.Level }

// plan is what refinement takes from a sweep's description.
type plan struct {
	sweep  *grid.Sweep
	layout table.Layout
	// directions are the axes of layout.Plane.
	directions []*direction
	// columns are the positions in Sweep.Columns that samples keep.
	columns []int
	phase   *watcher
	// phases names the sides of phase, and ends with lines.Outside. It is empty if the sweep has no phase.
	phases []string
	// parting lines lie where phases change. Free lines are followed on their own.
	parting, free []*watcher
	noisy         bool
}

func newPlan(s *grid.Sweep) *plan {
	p := &plan{sweep: s, layout: table.LayOut(s), noisy: s.Noisy()}
	for _, axis := range p.layout.Plane {
		p.directions = append(p.directions, newDirection(p, axis))
	}
	p.phase = &watcher{cell: -1, sigma: -1, unresolved: -1, noisy: p.noisy}
	if c := s.Column(kernel.PhaseColumn); c >= 0 && s.Kernel.Columns[s.Columns[c]].Type == kernel.Category {
		levels := s.Kernel.Columns[s.Columns[c]].Levels
		p.phases = append(slices.Clone(levels), lines.Outside)
		p.phase.cell, p.phase.unresolved, p.phase.outside = p.keep(kernel.PhaseColumn), slices.Index(levels, kernel.Unresolved), len(levels)
	}
	for _, line := range s.Kernel.Lines {
		if !s.Holds(line.When) {
			continue
		}
		w := &watcher{line: line, cell: p.keep(line.Column), sigma: p.keep(line.Column + "_error"), unresolved: -1, outside: absent}
		if w.cell >= 0 {
			column := &s.Kernel.Columns[s.Kernel.Column(line.Column)]
			w.signed, w.unresolved = column.Type == kernel.Number, slices.Index(column.Levels, kernel.Unresolved)
			w.noisy = w.sigma >= 0 || s.Random() || p.noisy && !w.signed
		}
		if len(line.Between) > 0 {
			p.parting = append(p.parting, w)
		} else if w.cell >= 0 {
			p.free = append(p.free, w)
		}
	}
	return p
}

// keep returns the position of a column in sample.cells, or -1 if the sweep lacks it.
func (p *plan) keep(name string) int {
	c := p.sweep.Column(name)
	if c >= 0 && !slices.Contains(p.columns, c) {
		p.columns = append(p.columns, c)
	}
	return slices.Index(p.columns, c)
}

// parts reports whether the line of w is declared to part two sides of the phase. An unresolved side may be any.
func (p *plan) parts(w *watcher, a, b int) bool {
	is := func(side int, name string) bool { return side == p.phase.unresolved || p.phases[side] == name }
	return slices.ContainsFunc(w.line.Between, func(pair [2]string) bool {
		return is(a, pair[0]) && is(b, pair[1]) || is(a, pair[1]) && is(b, pair[0])
	})
}

// phaseName returns the phase of a sample, or "" if it has none.
func (p *plan) phaseName(s *sample) string {
	if p.phase.cell < 0 || s.status != table.OK || math.IsNaN(s.cells[p.phase.cell]) {
		return ""
	}
	return p.phases[int(s.cells[p.phase.cell])]
}
