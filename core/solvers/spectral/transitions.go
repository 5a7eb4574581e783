package spectral

import (
	"errors"
	"math"

	"github.com/phasescan/phasescan/core/scalar"
)

// Thresholds are the controls at which a family of models changes phase. One that does not exist,
// or lies outside the range that was searched, is NaN.
type Thresholds struct {
	// Spinodal is where the informed fixed point appears.
	Spinodal float64
	// FirstOrder is where it takes over, as its mutual information becomes the least.
	FirstOrder float64
	// Algorithmic is where the uninformed branch ends: the Kesten–Stigum point, if that branch is the prior.
	Algorithmic float64
	// Continuous says that the informed branch grows out of the prior. All three are then the Kesten–Stigum point.
	Continuous bool
}

const (
	// thresholdTolerance is the relative error allowed in a threshold.
	thresholdTolerance = 1e-7
	// windowMargin is the share of the window of two stable fixed points that keeps a solve clear of its ends.
	windowMargin = 1e-3
)

// Thresholds returns the thresholds of a family for controls from lo to hi, to about 1e-7 of their size.
func (s *Solver) Thresholds(family Family, lo, hi float64) (Thresholds, error) {
	found := Thresholds{Spinodal: math.NaN(), FirstOrder: math.NaN(), Algorithmic: math.NaN()}
	curve, err := s.Curve(family, lo, hi)
	if err != nil {
		return found, err
	}
	from, to, unstable, kestenStigum := lo, hi, false, math.NaN()
	for _, p := range curve {
		if p.Prior && p.Control < hi {
			kestenStigum = p.Control
		} else if p.Prior {
			kestenStigum = math.NaN()
		}
		switch unstable = unstable || !p.Stable; {
		case p.turning && p.Stable:
			found.Spinodal, from = p.Control, p.Control
		case p.turning && to == hi:
			found.Algorithmic, to = p.Control, p.Control
		}
	}
	switch {
	case !unstable && !math.IsNaN(kestenStigum):
		return Thresholds{kestenStigum, kestenStigum, kestenStigum, true}, nil
	case unstable:
		found.FirstOrder, err = s.firstOrder(family, from, to, from > lo, to < hi)
	}
	return found, err
}

// firstOrder returns the control at which the outermost stable fixed points have equal mutual informations.
// Both exist from lo to hi, and the flags say which of those ends are turning points.
func (s *Solver) firstOrder(family Family, lo, hi float64, loTurns, hiTurns bool) (float64, error) {
	if hi-lo < thresholdTolerance*hi {
		return (lo + hi) / 2, nil
	}
	margin := math.Pow(hi/lo, windowMargin)
	if loTurns {
		lo *= margin
	}
	if hiTurns {
		hi /= margin
	}
	gap := scalar.Func(func(control float64) (float64, error) {
		uninformed, informed, err := s.extremes(family(control))
		if err == nil && informed.strength == uninformed.strength {
			err = errNearSpinodal
		}
		return informed.Information - uninformed.Information, err
	})
	a, errLo := gap.At(lo)
	b, errHi := gap.At(hi)
	switch err := errors.Join(errLo, errHi); {
	case err != nil:
		return math.NaN(), err
	case a.Y*b.Y <= 0:
		return scalar.Root(gap, a, b, thresholdTolerance*lo/100)
	case loTurns && hiTurns:
		return (lo + hi) / 2, nil // the window is so narrow that rounding hides the gap
	}
	return math.NaN(), nil
}
