package sbm

import (
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/population"
)

// thresholdLine is a line of the phase diagram.
type thresholdLine struct {
	name, label string
	// where completes "the value at which", and indicator is the column that changes there.
	where, indicator string
	between          [][2]string
	field            func(*population.Thresholds) *estimate
}

// column is the name of the column that states the line in a control.
func (l thresholdLine) column(c control) string { return l.name + "_" + c.param }

func phasePair(a, b int) [2]string { return [2]string{phases[a], phases[b]} }

var (
	kestenStigumLine = thresholdLine{
		"kesten_stigum", "Kesten–Stigum", "the prior turns unstable", ksMargin.Name,
		[][2]string{phasePair(undetectable, easy), phasePair(hard, easy)}, func(t *population.Thresholds) *estimate { return &t.KestenStigum },
	}
	firstOrderLine = thresholdLine{
		"first_order", "first-order transition", "the informed fixed point takes over", freeEnergyGap.Name,
		[][2]string{phasePair(undetectable, hard), phasePair(easy, hard)}, func(t *population.Thresholds) *estimate { return &t.FirstOrder },
	}
	algorithmicLine = thresholdLine{
		"algorithmic", "algorithmic threshold", "the uninformed branch ends", twoBranches.Name,
		[][2]string{phasePair(hard, easy)}, func(t *population.Thresholds) *estimate { return &t.Algorithmic },
	}
	spinodalLine = thresholdLine{
		"spinodal", "spinodal", "the informed fixed point appears", twoBranches.Name,
		nil, func(t *population.Thresholds) *estimate { return &t.Spinodal },
	}
	// Of lines that coincide, the first gives the name: where the uninformed branch is the prior, it ends at the Kesten–Stigum line.
	thresholdLines = []thresholdLine{kestenStigumLine, firstOrderLine, algorithmicLine, spinodalLine}
)

// lines declares each line in each control, and then by its indicator, for sweeps that have no control.
func lines(controls []control) (all []kernel.Line) {
	for _, c := range controls {
		for _, l := range thresholdLines {
			all = append(all, kernel.Line{Name: l.name, Label: l.label, Between: l.between, Column: l.column(c), At: c.param, When: c.given})
		}
	}
	for _, l := range thresholdLines {
		all = append(all, kernel.Line{Name: l.name, Label: l.label, Between: l.between, Column: l.indicator})
	}
	return all
}

// lineColumns state where the lines are, in each control.
func lineColumns(controls []control) (columns []column) {
	for i, c := range controls {
		for _, l := range slices.Backward(thresholdLines) {
			col := estimated(l.column(c), c.symbol+" at the "+l.label, "the value of "+c.param+" at which "+l.where,
				func(a *answer) estimate {
					if a.thresholds[i] == nil {
						return missing
					}
					return *l.field(a.thresholds[i])
				})
			if col.When = c.when; l.name == kestenStigumLine.name {
				col.sigma = nil
			}
			columns = append(columns, col)
		}
	}
	return columns
}
