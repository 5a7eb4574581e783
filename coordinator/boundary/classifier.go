package boundary

import (
	"math"
	"strconv"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
)

// A sample that is on no side of a line is one of these.
const (
	// undecided samples cannot tell: they failed, or their errors reach across the line.
	undecided = -1
	// absent samples lie where the line's column does not exist.
	absent = -2
)

// sigmas is how many of its errors a noisy indicator must lie from its level to be on a side.
// One sample in 160 is then on the wrong one, if it is taken on the line itself.
const sigmas = 2.5

// classifier tells which side of a line, or which phase, a sample is in.
type classifier struct {
	line kernel.Line
	// cell, sigma and param are the positions in sample.cells of the column, its one-sigma
	// error and the parameter line.At, or -1.
	cell, sigma, param int
	// signed is for an indicator, whose sides are 0 up to the level and 1 above it.
	signed bool
	// stated is for a line whose position the grid gives, so that it needs no extra points.
	stated bool
	// noisy is for Monte Carlo sides, which may be wrong near the line.
	noisy bool
	// unresolved is the level that is undecided, and outside the side of points beyond the domain.
	unresolved, outside int
	// labels names the sides, unless they are only those of a declared line.
	labels []string
	// numbers gives the side of each value met so far, if the phases are whole numbers.
	numbers map[float64]int
	// tally is nil unless the sweep is repeated.
	tally *tally
}

func (c *classifier) side(s *sample) int {
	switch {
	case s.status == table.Outside:
		return c.outside
	case s.status != table.OK:
		return undecided
	}
	x := s.cells[c.cell]
	switch {
	case math.IsNaN(x) && c.outside == absent:
		return absent
	case math.IsNaN(x):
		return undecided
	case c.numbers != nil:
		return c.numberedSide(c.tally.roundedMajority(s, x))
	case !c.signed && (int(x) == c.unresolved || c.tally.split(s)):
		return undecided
	case !c.signed:
		return int(x)
	case !c.stated && math.Abs(c.height(s)) < c.tally.sigmas(s)*c.error(s):
		return undecided
	case c.height(s) > 0:
		return 1
	}
	return 0
}

// unsure reports whether a sample has a value, whose errors reach across the line.
func (c *classifier) unsure(s *sample) bool {
	return s.status == table.OK && !math.IsNaN(s.cells[c.cell]) && c.side(s) == undecided
}

// height is the indicator, which is zero on the line.
func (c *classifier) height(s *sample) float64 {
	if c.param >= 0 {
		return s.cells[c.param] - s.cells[c.cell]
	}
	return s.cells[c.cell] - c.line.Level
}

// error is the one-sigma error of the indicator, or 0 if it has none.
func (c *classifier) error(s *sample) float64 {
	if c.sigma < 0 || math.IsNaN(s.cells[c.sigma]) {
		return 0
	}
	return s.cells[c.sigma]
}

// nearlyWhole allows for an invariant, such as a winding number, that is computed as an integral.
func nearlyWhole(x float64) bool { return math.Abs(x-math.Round(x)) <= 0.01 }

// maxNumberedPhases bounds the search where a count is mistaken for a phase, and every probe finds another.
const maxNumberedPhases = 1000

func (c *classifier) numberedSide(x float64) int {
	if !nearlyWhole(x) {
		return undecided
	}
	x = math.Round(x) + 0 // The sum turns -0 into 0.
	side, known := c.numbers[x]
	if !known {
		if c.full() {
			return undecided
		}
		side = len(c.labels)
		c.numbers[x], c.labels = side, append(c.labels, strconv.FormatFloat(x, 'f', -1, 64))
	}
	return side
}

// full reports whether no more phases can be told apart.
func (c *classifier) full() bool { return len(c.numbers) >= maxNumberedPhases }
