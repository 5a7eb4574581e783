package grid

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/phasescan/phasescan/core/kernel"
)

// Merged returns the sweep that holds the means of the repeats of s, with one row for each point of the Plain sweep.
// Each number x has a column x_error, each column of words or flags has x_share, and the Counts come last.
// It has the ID and the Spec of s, and is only for reading results.
func (s *Sweep) Merged() *Sweep {
	m := s.Plain()
	d, plain := *m.Kernel, s.Plain()
	d.Columns, m.Columns = nil, nil
	m.Kernel, m.Spec, m.plain, m.id = &d, s.Spec, s.plain, s.id
	add := func(c kernel.Column) {
		m.Columns = append(m.Columns, slices.Repeat([]int{len(d.Columns)}, max(c.Length, 1))...)
		d.Columns = append(d.Columns, c)
	}
	for f := range plain.Fields() {
		if !plain.isError(f.Name) {
			add(*f.Column)
			add(spreadOf(f.Column))
		}
	}
	samples, failed := s.Counts()
	add(kernel.Column{Name: samples, Help: "how many samples the row is the mean of"})
	add(kernel.Column{Name: failed, Symbol: "failed samples", Help: "how many samples failed"})
	// The kernel's lines may name columns that the sweep does not compute.
	for _, c := range plain.Kernel.Columns {
		if d.Column(c.Name) < 0 {
			d.Columns = append(d.Columns, c)
		}
	}
	return m
}

// Counts returns the names of the Merged columns that count the samples that are ok, and those that failed.
func (s *Sweep) Counts() (samples, failed string) {
	d := s.Plain().Kernel
	return unusedName(d, "samples"), unusedName(d, "failed_samples")
}

// SpreadName returns the name of the Merged column that tells how far the samples of c agree.
func SpreadName(c *kernel.Column) string {
	if c.Type == kernel.Number {
		return c.Name + "_error"
	}
	return c.Name + "_share"
}

func spreadOf(c *kernel.Column) kernel.Column {
	spread := kernel.Column{Name: SpreadName(c), Length: c.Length, When: c.When}
	spread.Symbol, spread.Help = "error of "+cmp.Or(c.Symbol, c.Name), "the one-sigma error of the mean of "+c.Name
	if c.Type != kernel.Number {
		spread.Symbol, spread.Help = "share of the commonest "+cmp.Or(c.Symbol, c.Name), "the share of the samples that agree with "+c.Name
	}
	return spread
}

// isError reports whether a column is the kernel's own one-sigma error of another number in the sweep.
func (s *Sweep) isError(name string) bool {
	of, found := strings.CutSuffix(name, "_error")
	isNumber := func(name string) bool { return s.Column(name) >= 0 && s.FieldAt(s.Column(name)).Type == kernel.Number }
	return found && isNumber(name) && isNumber(of) && !s.isError(of)
}

// checkMergedNames refuses a kernel that has another use for the name of a Merged column.
func (s *Sweep) checkMergedNames() error {
	for f := range s.Fields() {
		name := SpreadName(f.Column)
		if !s.isError(f.Name) && !s.isError(name) && (s.Column(name) >= 0 || s.Kernel.Param(name) >= 0) {
			return fmt.Errorf("repeats add a column %s, and %s uses that name already; rename it", name, s.Kernel.Name)
		}
	}
	return nil
}
