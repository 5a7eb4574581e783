package conformance

import (
	"errors"
	"fmt"
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
)

// references finds the names in a description that stand for nothing. The engine
// passes over them, so a misspelling would silently lose a line or a plot.
func references(d *kernel.Description) error {
	var params, columns, phases []string
	var conditions kernel.Condition
	for i := range d.Params {
		params = slices.Concat(params, d.Params[i].Needs, d.Params[i].Excludes)
	}
	for i := range d.Columns {
		conditions = append(conditions, d.Columns[i].When...)
	}
	for _, l := range d.Lines {
		conditions = append(conditions, l.When...)
		for _, pair := range l.Between {
			phases = append(phases, pair[:]...)
		}
	}
	for _, f := range d.Figures {
		conditions = append(conditions, f.When...)
		params, columns = append(append(params, f.Axes...), f.Landscape), append(columns, f.Value, f.Profile)
	}
	for _, rule := range d.Blocks {
		conditions = append(conditions, rule.When...)
	}
	var errs []error
	for _, c := range conditions {
		params = append(params, c.Param)
		if i := d.Param(c.Param); i >= 0 && c.Word != "" && !slices.Contains(d.Params[i].Words, c.Word) {
			errs = append(errs, fmt.Errorf("%s takes no word %q", c.Param, c.Word))
		}
	}
	for _, name := range append(params, d.Along) {
		if name != "" && d.Param(name) < 0 {
			errs = append(errs, fmt.Errorf("there is no parameter %q", name))
		}
	}
	for _, name := range columns {
		if name != "" && d.Column(name) < 0 {
			errs = append(errs, fmt.Errorf("there is no column %q", name))
		}
	}
	for _, name := range phases {
		if i := d.Column(kernel.PhaseColumn); i < 0 || !slices.Contains(d.Columns[i].Levels, name) {
			errs = append(errs, fmt.Errorf("there is no phase %q", name))
		}
	}
	return errors.Join(errs...)
}
