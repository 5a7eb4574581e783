package sbm

import (
	"math"

	"github.com/phasescan/phasescan/core/solvers/population"
	"github.com/phasescan/phasescan/core/solvers/spectral"
)

type estimate = population.Estimate

// branch is a fixed point, by either method.
type branch struct {
	information, accuracy estimate
	overlaps              [2]estimate // normalised
	prior                 bool
	laws                  [][]spectral.Atom
}

// answer is the outcome of both starts.
type answer struct {
	informed, uninformed, best branch
	phase                      int
	updates                    int
	// differ says that the starts did not meet, and unsure that more sweeps might change that.
	differ, unsure bool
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

// cells returns every quantity that the answer gives, and NaN for the others.
func (a *answer) cells(m *model) (cells [quantityCount]estimate) {
	for i := range cells {
		cells[i] = estimate{Value: math.NaN(), Error: math.NaN()}
	}
	square := func(b *branch, which int) estimate {
		s := &m.sides[which]
		return affine(s.mean*s.mean, s.variance, b.overlaps[which])
	}
	cells[mutualInformation], cells[freeEnergy] = a.best.information, affine(m.total(), -1, a.best.information)
	cells[overlap], cells[overlapX], cells[overlapY] = square(&a.best, 0), square(&a.best, 0), square(&a.best, len(m.sides)-1)
	cells[overlapNormalised], cells[accuracy] = a.best.overlaps[0], a.best.accuracy
	cells[mmse] = affine(m.sides[0].variance, -m.sides[0].variance, a.best.overlaps[0])
	cells[informationInformed], cells[informationUninformed] = a.informed.information, a.uninformed.information
	cells[overlapInformed], cells[overlapUninformed] = square(&a.informed, 0), square(&a.uninformed, 0)
	cells[phase].Value, cells[basis].Value, cells[updates].Value = float64(a.phase), unique, float64(a.updates)
	if !math.IsInf(m.ks, 0) {
		cells[ksRatio].Value = m.ks
	}
	if m.uninformative() {
		cells[ksMargin].Value = m.ks - 1
	}
	switch {
	case a.differ:
		cells[freeEnergyGap] = difference(a.uninformed.information, a.informed.information)
		if cells[basis].Value = conjectured; m.delta < 0 && len(m.sides) == 1 {
			cells[basis].Value = variational
		}
		if !a.unsure {
			cells[twoBranches].Value = 1
		}
	case !(cells[ksMargin].Value > 0):
		cells[twoBranches].Value = 0
	}
	return cells
}
