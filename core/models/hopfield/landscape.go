package hopfield

import (
	"errors"
	"math"

	"github.com/phasescan/phasescan/core/scalar"
	"github.com/phasescan/phasescan/core/solvers/parisi"
)

// landscapeKey says which Λ(m) is meant, and how accurately.
type landscapeKey struct {
	alpha, t, tol float64
	steps         int
}

// landscape searches Λ(m) at a load α > 0, in u = atanh m. The margin at m, 1 − field/m, is positive
// on the inner wall of a well. From its limit at m = 0 it may dip, and it then has at most one peak.
type landscape struct {
	landscapeKey
	solver   *parisi.Solver
	signOnly bool // lets the search for the peak stop once its sign is plain

	last parisi.Solution // the newest slice, at u and m
	u    float64
	m    [1]float64
}

// state is a stationary point of Λ.
type state struct{ m, tLambda, replicon, err float64 }

const (
	maxU = 18 // 1 − m is 4e-16 here

	// The margin column is held to 1e-3 only below −0.01, and the search keeps inside both numbers.
	fineMargin, coarseMargin, coarseMarginTol = -0.01, -0.012, 3e-4
	roughTol                                  = 2e-5 // of the slices in such a coarse search

	// A peak beyond these has a sure sign: from replica-symmetric slices, and from a coarse search.
	symmetricDoubt, coarseDoubt = 0.02, 2e-3

	// Walks to a peak multiply u by these at first, the less the better their start, and by at most the last.
	firstFactor, coarseFactor, fineFactor, maxFactor = 1.2, 1.08, 1.02, 1.3
)

// solveAt solves the slice at m to these tolerances, of which an infinite one costs nothing.
func (l *landscape) solveAt(m float64, steps int, tol parisi.Tolerance) (err error) {
	l.m[0] = m
	l.last, err = solve(l.solver, l.alpha, parisi.Problem{T: l.t, M: l.m[:], Steps: steps, Near: &l.last}, tol)
	return err
}

func valueAndField(value, field float64) parisi.Tolerance {
	return parisi.Tolerance{Value: value, Field: field, Means: math.Inf(1), Ends: math.Inf(1)}
}

// margin returns the margin as a function of u, to marginTol, and leaves TΛ in l.last to valueTol.
func (l *landscape) margin(steps int, marginTol, valueTol float64) scalar.Func {
	return func(u float64) (float64, error) {
		m := math.Tanh(u)
		l.u = u
		err := l.solveAt(m, steps, valueAndField(valueTol, marginTol*m))
		return 1 - l.last.Field/m, err
	}
}

// symmetric is the replica-symmetric margin, which is always exact to rounding.
func (l *landscape) symmetric() scalar.Func { return l.margin(0, 1, 1) }

// broken reports whether the newest replica-symmetric slice differs from the one with l.steps.
func (l *landscape) broken() bool { return l.steps != 0 && (l.last.Replicon < 0 || l.t == 0) }

// zero returns the state at m = 0, and the margin's limit there.
func (l *landscape) zero(tol float64) (state, float64, error) {
	l.last = parisi.Solution{}
	err := l.solveAt(0, l.steps, valueAndField(tol, math.Inf(1)))
	limit := 1 - 1/l.last.Chi
	if l.steps == parisi.Full {
		limit = -max(l.t-1, math.Sqrt(l.alpha))
	}
	return state{0, l.last.Value, l.last.Replicon, l.last.Error}, limit, err
}

// peak returns the margin's peak, or −∞ if it has none. It is accurate to 10·tol, more so near zero, and less below coarseMargin.
func (l *landscape) peak() (scalar.Sample, error) {
	// These fits to the peak's place, at low T and near T = 1, are never on the far side of the dip.
	start := min(2.2-0.3*math.Log(min(l.alpha, 1)/0.14), 1.5*math.Atanh(math.Sqrt(max(0, 1-l.t)))+1.5*math.Pow(l.alpha, 0.25), maxU-1)
	best, err := l.climb(l.symmetric(), start, firstFactor, 0)
	if err == nil && best.X > 0 {
		_, err = l.symmetric()(best.X)
	}
	if err != nil || math.IsInf(best.Y, -1) || !l.broken() || l.settled(best.Y, symmetricDoubt) {
		return best, err
	}
	if best.Y > fineMargin && !l.signOnly {
		if near, found, err := l.peakBeside(best); found || err != nil {
			return near, err
		}
	}
	best, err = l.climb(l.margin(l.steps, roughTol, 1), best.X, coarseFactor, coarseMarginTol)
	if err != nil || best.Y < coarseMargin || l.settled(best.Y, coarseDoubt) {
		return best, err
	}
	return l.climb(l.margin(l.steps, l.tol, 1), best.X, fineFactor, 5*l.tol)
}

// peakBeside finds the peak from four broken slices, if it lies beside the symmetric one and is not near zero.
// Breaking adds little to the margin there, so a parabola stands for what it adds.
func (l *landscape) peakBeside(symmetric scalar.Sample) (peak scalar.Sample, found bool, err error) {
	const spacing, trusted = 0.02, 0.03 // in u: of the parabola's points, and how far from the middle one it holds
	const nearZero = 1000               // times tol: a lower peak needs more digits than this gives
	const maxMiss = 1.0 / 30            // times √tol, since an error in the peak's place enters its height squared
	plain, broken := l.symmetric(), l.margin(l.steps, 10*l.tol, 1)
	var added [3]float64
	for i := range added {
		u := symmetric.X + float64(i-1)*spacing
		with, err := broken(u)
		without, failure := plain(u)
		if err = errors.Join(err, failure); err != nil {
			return peak, false, err
		}
		added[i] = with - without
	}
	guess, err := scalar.SmoothMaximum(func(u float64) (float64, error) {
		y, err := plain(u)
		d := (u - symmetric.X) / spacing
		return y + added[1] + d*(added[2]-added[0])/2 + d*d*(added[2]-2*added[1]+added[0])/2, err
	}, symmetric.X, spacing/10)
	if err != nil || math.Abs(guess.X-symmetric.X) > trusted || math.Abs(guess.Y) < nearZero*l.tol {
		return peak, false, nil //nolint:nilerr // the caller searches the long way
	}
	peak, err = broken.At(guess.X)
	return peak, math.Abs(peak.Y-guess.Y) < maxMiss*math.Sqrt(l.tol), err
}

func (l *landscape) settled(margin, doubt float64) bool {
	return l.signOnly && math.Abs(margin) > doubt
}

// climb walks uphill from start, by this factor at first, and refines the peak no further than noise allows.
func (l *landscape) climb(margin scalar.Func, start, factor, noise float64) (scalar.Sample, error) {
	// The margin has no features well below the critical scale of m.
	minU := min(1, math.Sqrt(math.Abs(1-l.t)+math.Sqrt(l.alpha))) / 8
	b, err := margin.At(start)
	if err != nil {
		return b, err
	}
	a, err := margin.At(start / factor)
	if a.Y > b.Y {
		a, b, factor = b, a, 1/factor
	}
	for err == nil && b.X != maxU {
		if b.X < minU {
			return scalar.Sample{Y: math.Inf(-1)}, nil
		}
		var c scalar.Sample
		if c, err = margin.At(min(b.X*factor, maxU)); err == nil && c.Y <= b.Y {
			if c.X < a.X {
				a, c = c, a
			}
			return scalar.Maximum(margin, a, b, c, func(best scalar.Sample, rise float64) bool {
				if l.settled(best.Y, symmetricDoubt) && rise < math.Abs(best.Y)/4 {
					return true
				}
				if best.Y+rise < coarseMargin {
					return rise < coarseMarginTol
				}
				// Near zero the peak is held to 1% of itself, so that its sign is right.
				return rise < max(noise, min(10*l.tol, math.Abs(best.Y)/100), 10*rounding)
			})
		}
		a, b, factor = b, c, min(max(factor*factor, 1/maxFactor), maxFactor)
	}
	return b, err
}
