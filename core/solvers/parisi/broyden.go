package parisi

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/phasescan/phasescan/core/solvers/parisi/pde"
	"github.com/phasescan/phasescan/core/vec"
)

// system is n equations in n unknowns, each of which is of order one.
type system interface{ residual(z, r []float64) error }

// broyden is Broyden's quasi-Newton method [8]. A step is damped unless the next correction is shorter [9],
// and the Jacobian is differenced afresh when the one in hand stops working.
type broyden struct {
	z       []float64 // the unknowns
	weights []float64 // how much each unknown matters
	watched []float64 // the gradient of one more quantity, whose change counts like that of a weighted unknown
	inverse []float64 // the inverse Jacobian by rows, or empty if none is known
	central bool      // use central differences, which cost double and suffer less from rounding

	r, step, trial, next, change, row, jacobian []float64
}

const (
	maxMove, undampedMove                   = 0.7, 1e-4     // of any unknown: at most a factor of two, and where the residual is too noisy to judge a step
	maxIterations, maxJacobians, minDamping = 400, 30, 1e-3 // beyond these the iteration has failed
	refreshAfter, refreshEvery              = 6, 8          // iterations that do not halve the step, before a new Jacobian
	stalledAfter, stalledFactor             = 9, 50         // after these a step within this factor of the tolerance is rounding, and is reported
	minCurvature                            = 0.05          // of the expected change in the correction; an update from less is nearly singular
	forwardStep, centralStep                = 1e-5, 1e-3    // about the square and cube roots of the residuals' rounding
)

// solve moves z until the weighted Newton step is below tol or stops shrinking,
// and returns its size. The last residual evaluated is that of z.
func (s *broyden) solve(sys system, tol float64) (float64, error) {
	n := len(s.z)
	s.r, s.step, s.trial, s.next = resize(s.r, n), resize(s.step, n), resize(s.trial, n), resize(s.next, n)
	s.change, s.row = resize(s.change, n), resize(s.row, n)
	if err := finiteResidual(sys, s.z, s.r); err != nil {
		return 0, err
	}
	evaluated, fresh := true, false
	best, damping, stalled, jacobians := math.Inf(1), 1.0, 0, 0
	for range maxIterations {
		if len(s.inverse) == 0 {
			if jacobians++; jacobians > maxJacobians || s.differentiate(sys) != nil {
				break
			}
			evaluated, fresh = false, true
		}
		s.correct(s.step, s.r)
		size := math.Abs(vec.Dot(s.step, s.watched))
		for i, d := range s.step {
			size = max(size, math.Abs(d)*s.weights[i])
		}
		length := floats.Norm(s.step, math.Inf(1))
		if stalled++; size < best/2 {
			best, stalled = size, 0
		}
		if size <= tol || stalled > stalledAfter && size < stalledFactor*tol {
			if evaluated {
				return size, nil
			}
			return size, finiteResidual(sys, s.z, s.r)
		}
		if stalled%refreshEvery == refreshAfter && !fresh {
			s.inverse = s.inverse[:0]
			continue
		}
		a := min(1, maxMove/length) * damping
		floats.AddScaledTo(s.trial, s.z, a, s.step)
		evaluated = false
		if finiteResidual(sys, s.trial, s.next) == nil {
			s.correct(s.change, s.next)
			if length < undampedMove || vec.Dot(s.change, s.change) < (1-a/4)*vec.Dot(s.step, s.step) {
				s.update(a)
				s.z, s.trial, s.r, s.next = s.trial, s.z, s.next, s.r
				evaluated, fresh, damping = true, false, min(1, 2*damping)
				continue
			}
		}
		if !fresh {
			s.inverse = s.inverse[:0]
		} else if damping /= 3; damping < minDamping {
			break
		}
	}
	return 0, errors.New("the stationarity equations did not converge")
}

func finiteResidual(sys system, z, r []float64) error {
	err := sys.residual(z, r)
	if sum := floats.Sum(r); err == nil && (math.IsNaN(sum) || math.IsInf(sum, 0)) {
		return pde.ErrRange
	}
	return err
}

// correct sets step to the Newton step for the residual r.
func (s *broyden) correct(step, r []float64) {
	for i := range step {
		step[i] = -vec.Dot(r, s.inverse[i*len(r):])
	}
}

// update is the rank-one update after a move by a·step, from where the Newton step is change.
func (s *broyden) update(a float64) {
	n := len(s.z)
	along := vec.Dot(s.step, s.step) - vec.Dot(s.step, s.change)
	if !(math.Abs(along) > minCurvature*a*vec.Dot(s.step, s.step)) {
		return
	}
	clear(s.row)
	for i, d := range s.step {
		floats.AddScaled(s.row, d/along, s.inverse[i*n:(i+1)*n])
	}
	for i, d := range s.step {
		floats.AddScaled(s.inverse[i*n:(i+1)*n], (a-1)*d+s.change[i], s.row)
	}
}

func (s *broyden) differentiate(sys system) error {
	n := len(s.z)
	s.jacobian = resize(s.jacobian, n*n)
	moved := func(j int, by float64, r []float64) error {
		copy(s.trial, s.z)
		s.trial[j] += by
		return finiteResidual(sys, s.trial, r)
	}
	for j := range n {
		high, up, down := s.r, 0.0, forwardStep
		var err error
		if s.central {
			high, up, down = s.change, centralStep, centralStep
			err = moved(j, up, high)
		}
		if err := errors.Join(err, moved(j, -down, s.next)); err != nil {
			return err
		}
		for i := range n {
			s.jacobian[i*n+j] = (high[i] - s.next[i]) / (up + down)
		}
	}
	s.inverse = resize(s.inverse, n*n)
	err := mat.NewDense(n, n, s.inverse).Inverse(mat.NewDense(n, n, s.jacobian))
	// Rows differ in scale by many orders, which is harmless.
	if condition := mat.Condition(0); errors.As(err, &condition) && !math.IsInf(float64(condition), 0) {
		return nil
	}
	return err
}
