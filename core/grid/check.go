package grid

import (
	"fmt"
	"math"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/pack"
)

// CheckRows refuses anything but n well-formed rows of this sweep.
func (s *Sweep) CheckRows(p *Packed, n int) error {
	if len(p.Values) != len(s.Columns) {
		return fmt.Errorf("the results have %d columns, not %d", len(p.Values), len(s.Columns))
	}
	if p.Len != n {
		return fmt.Errorf("the results have %d rows, not %d", p.Len, n)
	}
	for i, cells := range p.Values {
		if err := checkColumn(&s.Kernel.Columns[s.Columns[i]], cells, n); err != nil {
			return err
		}
	}
	if len(p.Errors) > 0 && !p.Errors.Holds(n) {
		return fmt.Errorf("the errors do not have %d rows", n)
	}
	next := 0
	for _, f := range p.Faults {
		if err := checkFault(f, next, n); err != nil {
			return err
		}
		next = f.End()
	}
	return nil
}

func checkColumn(c *kernel.Column, cells pack.Column, n int) error {
	if !cells.Holds(n) {
		return fmt.Errorf("column %s does not have %d rows", c.Name, n)
	}
	if c.Type == kernel.Number {
		return nil
	}
	for x := range cells.Changes(n) {
		if err := checkCell(c, x); err != nil {
			return err
		}
	}
	return nil
}

// checkCell refuses a cell of a Flag or Category column that stands for no level.
func checkCell(c *kernel.Column, x float64) error {
	levels := len(c.Levels)
	if c.Type == kernel.Flag {
		levels = 2
	}
	if !math.IsNaN(x) && (x < 0 || x >= float64(levels) || x != math.Trunc(x)) {
		return fmt.Errorf("column %s holds %g, but its levels are 0 to %d", c.Name, x, levels-1)
	}
	return nil
}

// checkFault wants f among the rows from first up to end.
func checkFault(f Streak, first, end int) error {
	if f.Row < first || f.Len < 1 || f.Len > end-f.Row || f.Status != Outside && f.Status != Failed || len(f.Message) > MaxMessage {
		return fmt.Errorf("the fault of row %d is malformed or out of order", f.Row)
	}
	return nil
}
