package sbm

import (
	"math"

	"github.com/phasescan/phasescan/core/solvers/population"
	"github.com/phasescan/phasescan/core/solvers/spectral"
)

type estimate = population.Estimate

// missing is the estimate of a value that does not exist.
var missing = estimate{Value: math.NaN(), Error: math.NaN()}

// branch is a fixed point, by either method.
type branch struct {
	information, accuracy estimate
	overlaps              [2]estimate // normalised
	prior                 bool
	laws                  [][]spectral.Atom
}

// answer is the outcome of both starts.
type answer struct {
	model                      *model
	informed, uninformed, best branch
	phase                      int
	updates                    int
	// differ says that the starts did not meet, and unsure that more sweeps might change that.
	differ, unsure bool
	trials         trials
}

// phaseOf is the phase in which this branch is the answer.
func phaseOf(best *branch, reachedUninformed bool) int {
	switch {
	case best.prior:
		return undetectable
	case reachedUninformed:
		return easy
	}
	return hard
}

// affine is shift + factor·e.
func affine(shift, factor float64, e estimate) estimate {
	return estimate{Value: shift + factor*e.Value, Error: math.Abs(factor) * e.Error}
}

// difference is a − b, for independent estimates.
func difference(a, b estimate) estimate {
	return estimate{Value: a.Value - b.Value, Error: math.Hypot(a.Error, b.Error)}
}

// numberIf is x if it exists, and otherwise an empty cell.
func numberIf(exists bool, x float64) float64 {
	if exists {
		return x
	}
	return math.NaN()
}

// overlap is the mean square of one side's posterior mean.
func (a *answer) overlap(b *branch, which int) estimate {
	s := &a.model.sides[which]
	return affine(s.mean*s.mean, s.variance, b.overlaps[which])
}

func (a *answer) gap() estimate {
	if !a.differ {
		return missing
	}
	return difference(a.uninformed.information, a.informed.information)
}

// basis follows Proposition 1.4 of the paper, which proves the choice for disassortative models.
func (a *answer) basis() float64 {
	switch {
	case !a.differ:
		return unique
	case a.model.delta < 0 && len(a.model.sides) == 1:
		return variational
	}
	return conjectured
}

// twoBranches is empty beyond the Kesten–Stigum line, so that crossing that line is not taken for a spinodal.
func (a *answer) twoBranches() float64 {
	if a.differ {
		return numberIf(!a.unsure, 1)
	}
	return numberIf(!a.model.priorIsFixed() || a.model.ks <= 1, 0)
}
