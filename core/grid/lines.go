package grid

import (
	"slices"
	"strings"

	"github.com/phasescan/phasescan/core/kernel"
)

// A kernel may be able to state its lines in any of several parameters (see kernel.Line.At), at a
// cost for each. A sweep asks for one: the first that is an axis, or else the first that has a number.

// linesAt returns the parameter in which the sweep's lines are stated, or "".
func (s *Sweep) linesAt() string {
	fixed := ""
	for _, line := range s.Kernel.Lines {
		param, column := s.Kernel.Param(line.At), s.Kernel.Column(line.Column)
		switch {
		case param < 0 || column < 0 || !s.Holds(line.When) || !s.Holds(s.Kernel.Columns[column].When):
		case s.isRead(param): // The kernel states a line with every other parameter held fixed.
		case s.Axis(line.At) >= 0:
			return line.At
		case fixed == "" && s.Fixed[param].Set && s.Fixed[param].Word == "":
			fixed = line.At
		}
	}
	return fixed
}

// statesOtherLine reports whether a column, or the one whose error it is, states a line in another parameter than at.
func (s *Sweep) statesOtherLine(column, at string) bool {
	return slices.ContainsFunc(s.Kernel.Lines, func(line kernel.Line) bool {
		return line.At != "" && line.At != at && line.Column == strings.TrimSuffix(column, "_error")
	})
}
