package hopfield

import (
	"errors"
	"math"

	"github.com/phasescan/phasescan/core/scalar"
	"github.com/phasescan/phasescan/core/solvers/parisi"
)

// saturated is the largest atanh(m) that is searched: 1 − m is 4e-16 there.
const saturated = 18

// landscape is Λ(m) at one load α > 0 and temperature, searched in u = atanh(m).
//
// Its lift, 1 − field/m, is positive on the inner wall of a well. From its limit
// at m = 0 the lift may dip, and it then has at most one peak.
type landscape struct {
	solver   *parisi.Solver
	alpha, t float64
	steps    int
	tol      float64
	// signOnly lets the search for the peak stop once its sign is plain.
	signOnly bool

	// last is the newest slice, at u.
	last parisi.Solution
	u    float64
	m    [1]float64
}

// state is a stationary point of Λ.
type state struct {
	m, tLambda, replicon, err float64
}

func (l *landscape) slice(m float64, steps int, goal parisi.Goal) (err error) {
	l.m[0] = m
	l.last, err = solve(l.solver, l.alpha, parisi.Problem{T: l.t, M: l.m[:], Steps: steps, Near: &l.last}, goal)
	return err
}

// lift returns the lift with this many steps, to this accuracy, and TΛ with it to the given one.
func (l *landscape) lift(steps int, accuracy, value float64) scalar.Func {
	return func(u float64) (float64, error) {
		m := math.Tanh(u)
		l.u = u
		err := l.slice(m, steps, parisi.Goal{Value: value, Field: accuracy * m, Bulk: math.Inf(1), Ends: math.Inf(1)})
		return 1 - l.last.Field/m, err
	}
}

func (l *landscape) symmetric() scalar.Func { return l.lift(0, 1, 1) }

// broken reports whether the newest replica-symmetric slice differs from the one with l.steps.
func (l *landscape) broken() bool { return l.steps != 0 && (l.last.Replicon < 0 || l.t == 0) }

// zero returns the state at m = 0 to this accuracy, and the lift's limit there.
func (l *landscape) zero(accuracy float64) (state, float64, error) {
	goal := parisi.Goal{Value: accuracy, Field: math.Inf(1), Bulk: math.Inf(1), Ends: math.Inf(1)}
	l.last = parisi.Solution{}
	err := l.slice(0, l.steps, goal)
	limit := 1 - 1/l.last.Chi
	if l.steps == parisi.Full {
		limit = l.fullLimit()
	}
	return state{0, l.last.Value, l.last.Replicon, l.last.Error}, limit, err
}

func (l *landscape) fullLimit() float64 { return -max(l.t-1, math.Sqrt(l.alpha)) }

// scale is the u below which the lift has no features.
func (l *landscape) scale() float64 {
	return min(1, math.Sqrt(math.Abs(1-l.t)+math.Sqrt(l.alpha))) / 8
}

// peak returns the lift's peak, or a lift of −∞ if it has none. It is accurate to
// 10·tol, or to a part in a thousand of that near zero, and to 3e-4 below −0.012.
func (l *landscape) peak() (scalar.Sample, error) {
	// This start is never on the far side of the dip.
	start := min(2.2-0.3*math.Log(min(l.alpha, 1)/0.14), 1.5*math.Atanh(math.Sqrt(max(0, 1-l.t)))+1.5*math.Pow(l.alpha, 0.25), saturated-1)
	best, err := l.climb(l.symmetric(), start, 1.2, 0)
	if err == nil && best.X > 0 {
		_, err = l.symmetric()(best.X)
	}
	if err != nil || math.IsInf(best.Y, -1) || !l.broken() || l.settled(best.Y, 0.02) {
		return best, err
	}
	if best.Y > -0.01 && !l.signOnly {
		if near, found, err := l.nearby(best); found || err != nil {
			return near, err
		}
	}
	if best, err = l.climb(l.lift(l.steps, 2e-5, 1), best.X, 1.08, 3e-4); err != nil || best.Y < -0.012 || l.settled(best.Y, 2e-3) {
		return best, err
	}
	return l.climb(l.lift(l.steps, l.tol, 1), best.X, 1.02, 5*l.tol)
}

// nearby finds the peak from four broken slices, if it lies beside the symmetric one and is not near zero.
// Breaking adds little to the lift there, so a parabola stands for what it adds.
func (l *landscape) nearby(symmetric scalar.Sample) (peak scalar.Sample, found bool, err error) {
	const width = 0.02
	plain, broken := l.symmetric(), l.lift(l.steps, 10*l.tol, 1)
	var added [3]float64
	for i := range added {
		u := symmetric.X + float64(i-1)*width
		with, err := broken(u)
		without, failure := plain(u)
		if err = errors.Join(err, failure); err != nil {
			return peak, false, err
		}
		added[i] = with - without
	}
	model, u := func(u float64) (float64, error) {
		y, err := plain(u)
		d := (u - symmetric.X) / width
		return y + added[1] + d*(added[2]-added[0])/2 + d*d*(added[2]-2*added[1]+added[0])/2, err
	}, symmetric.X
	height, err := summit(model, &u, width/10)
	if err != nil || math.Abs(u-symmetric.X) > 1.5*width || math.Abs(height) < 1e3*l.tol {
		return peak, false, nil //nolint:nilerr // the caller searches the long way
	}
	peak, err = broken.At(u)
	// The parabola's miss there shows how well it placed the peak.
	return peak, math.Abs(peak.Y-height) < math.Sqrt(l.tol)/30, err
}

func (l *landscape) settled(lift, doubt float64) bool { return l.signOnly && math.Abs(lift) > doubt }

// climb walks uphill from start, by this factor at first, and refines the peak no further than noise allows.
func (l *landscape) climb(lift scalar.Func, start, factor, noise float64) (scalar.Sample, error) {
	b, err := lift.At(start)
	if err != nil {
		return b, err
	}
	a, err := lift.At(start / factor)
	if a.Y > b.Y {
		a, b, factor = b, a, 1/factor
	}
	for err == nil {
		if b.X == saturated {
			return b, nil
		}
		if b.X < l.scale() {
			return scalar.Sample{Y: math.Inf(-1)}, nil
		}
		var c scalar.Sample
		if c, err = lift.At(min(b.X*factor, saturated)); err == nil && c.Y <= b.Y {
			if c.X < a.X {
				a, c = c, a
			}
			return scalar.Maximum(lift, a, b, c, func(best scalar.Sample, rise float64) bool {
				if l.settled(best.Y, 0.02) && rise < math.Abs(best.Y)/4 {
					return true
				}
				if best.Y+rise < -0.012 {
					return rise < 3e-4
				}
				return rise < max(noise, min(10*l.tol, math.Abs(best.Y)/100), 1e-14)
			})
		}
		a, b, factor = b, c, min(max(factor*factor, 1/1.3), 1.3)
	}
	return b, err
}

// Sides of the peak.
const (
	inner = -1 // the barrier
	outer = 1  // the floor of the well
)

var errState = errors.New("the search for a stationary overlap did not converge")

// stationary finds the zero of the lift on one side of a positive peak.
func (l *landscape) stationary(peak scalar.Sample, side float64) (state, error) {
	// x runs away from the peak, so that the lift falls along it.
	along := func(lift scalar.Func) scalar.Func {
		return func(x float64) (float64, error) { return lift(peak.X * math.Exp(side*x)) }
	}
	end := 12.0
	if side == outer {
		end = math.Log(saturated / peak.X)
		if y, err := l.symmetric()(saturated); err != nil || y > 0 {
			err = errors.Join(err, l.slice(1, 0, goalOf(l.tol)))
			return state{1, l.last.Value + 0.5, 1, l.last.Error + 1e-15}, err
		}
	}
	x, symmetric := 0.0, along(l.symmetric())
	y, err := symmetric(0)
	if err == nil && y > 0 {
		x, err = scalar.Descend(symmetric, min(math.Sqrt(y), 0.5, end/2), 0.3*math.Sqrt(y), 0, end, 1e-11)
	}
	if err != nil || y > 0 && !l.broken() {
		return l.state(0), err
	}

	// An error in the lift moves the zero by about itself over the root of the peak.
	accuracy := max(l.tol/20, min(30*l.tol, 30*l.tol*math.Sqrt(peak.Y)))
	fine := along(l.lift(l.steps, accuracy, l.tol))
	if peak.Y > 3e-3 && y > 0 {
		// Cheap slices find the place and the slope, so that few fine ones are needed.
		// On the outer side the symmetric ones are close, and the replicon needs the last slice at the zero itself.
		cheap, within := symmetric, 10*l.tol
		if side == inner {
			cheap, within = along(l.lift(l.steps, 1e-3, 1)), 5000*l.tol
		}
		// Where m is within rounding of 1 this shortcut can fail, and the bracketing search below does not.
		if at, slope, err := roughZero(cheap, x, end); err == nil {
			if move, done, err := newton(fine, at, slope, end, within, accuracy); done {
				return l.state(side * move), err
			}
		}
	}
	_, err = scalar.Descend(fine, x, 0.05*math.Sqrt(peak.Y), 0, end, 10*l.tol)
	return l.state(0), err
}

// newton steps toward the zero of f on [0, end], from x, where its slope is about this. If the step
// that is left comes within the limit, it returns that step, which starts where f was last called.
func newton(f scalar.Func, x, slope, end, within, noise float64) (move float64, done bool, err error) {
	var before scalar.Sample
	for i := range 5 {
		now, err := f.At(x)
		if i > 0 && math.Abs(now.Y-before.Y) > 100*noise {
			slope = (now.Y - before.Y) / (now.X - before.X)
		}
		if move = -now.Y / slope; err != nil || math.Abs(move) < within {
			return move, true, err
		}
		before, x = now, min(max(x+move, 0), end)
	}
	return 0, false, nil
}

// roughZero returns the zero of a falling function on [0, end], and the slope there.
func roughZero(f scalar.Func, x, end float64) (zero, slope float64, err error) {
	a, err := f.At(x)
	next := min(x+0.02, end)
	for range 40 {
		b, failure := f.At(next)
		if err = errors.Join(err, failure); err != nil {
			return 0, 0, err
		}
		slope = min((b.Y-a.Y)/(b.X-a.X), -1e-9)
		next = min(max(b.X-b.Y/slope, b.X/2), b.X+0.3, end)
		if math.Abs((next-b.X)*(next-a.X)) < 1e-6 && math.Abs(b.X-a.X) < 0.01 || next == b.X {
			return next, slope, nil
		}
		a = b
	}
	return 0, 0, errState
}

// state reads the newest slice, moved by this much in log u, which leaves Λ stationary.
func (l *landscape) state(move float64) state {
	m, moved := l.m[0], math.Tanh(l.u*math.Exp(move))
	return state{moved, l.last.Value + m*m/2 + (moved-m)*(m-l.last.Field)/2, l.last.Replicon, l.last.Error}
}
