package parisi

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/phasescan/phasescan/core/vec"
)

// system is n equations in n unknowns, each of which is of order one.
type system interface {
	residual(z, r []float64) error
}

// newton is Broyden's method, damped, which differences a new Jacobian when the one it holds stops working.
type newton struct {
	z []float64
	// weights say how much each unknown matters.
	weights []float64
	// watched is the gradient of one more quantity, whose change counts like that of a weighted unknown.
	watched []float64
	// inverse is the inverse Jacobian by rows, or empty if none is known.
	inverse []float64
	// central asks for wide, central differences, which cost double and suffer less from rounding.
	central bool

	r, step, trial, next, change, row, jacobian []float64
}

var errNewton = errors.New("the stationarity equations did not converge")

// solve moves z until the weighted Newton step is below tol or stops shrinking,
// and returns its size. The last residual evaluated is that of z.
func (s *newton) solve(sys system, tol float64) (float64, error) {
	const (
		longest = 0.7  // step in any unknown
		local   = 1e-4 // below which steps are not damped
	)
	n := len(s.z)
	s.r, s.step, s.trial, s.next = resize(s.r, n), resize(s.step, n), resize(s.trial, n), resize(s.next, n)
	s.change, s.row = resize(s.change, n), resize(s.row, n)
	if err := evaluate(sys, s.z, s.r); err != nil {
		return 0, err
	}
	current, fresh := true, false
	best, idle, jacobians := math.Inf(1), 0, 0
	damping := 1.0
	for range 400 {
		if len(s.inverse) == 0 {
			if jacobians++; jacobians > 30 || s.differentiate(sys) != nil {
				break
			}
			current, fresh = false, true
		}
		s.correct(s.step, s.r)
		size := math.Abs(vec.Dot(s.step, s.watched))
		for i, d := range s.step {
			size = max(size, math.Abs(d)*s.weights[i])
		}
		length := floats.Norm(s.step, math.Inf(1))
		if idle++; size < best/2 {
			best, idle = size, 0
		}
		if size <= tol || idle > 9 && size < 50*tol {
			if current {
				return size, nil
			}
			return size, evaluate(sys, s.z, s.r)
		}
		if idle%8 == 6 && !fresh {
			s.inverse = s.inverse[:0]
			continue
		}
		a := min(1, longest/length) * damping
		floats.AddScaledTo(s.trial, s.z, a, s.step)
		current = false
		if evaluate(sys, s.trial, s.next) == nil {
			s.correct(s.change, s.next)
			if length < local || vec.Dot(s.change, s.change) < (1-a/4)*vec.Dot(s.step, s.step) {
				s.update(a)
				s.z, s.trial, s.r, s.next = s.trial, s.z, s.next, s.r
				current, fresh, damping = true, false, min(1, 2*damping)
				continue
			}
		}
		if !fresh {
			s.inverse = s.inverse[:0]
		} else if damping /= 3; damping < 1e-3 {
			break
		}
	}
	return 0, errNewton
}

func evaluate(sys system, z, r []float64) error {
	if err := sys.residual(z, r); err != nil {
		return err
	}
	if sum := floats.Sum(r); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return errStaircase
	}
	return nil
}

// correct sets step to the Newton step for the residual r.
func (s *newton) correct(step, r []float64) {
	for i := range step {
		step[i] = -vec.Dot(r, s.inverse[i*len(r):])
	}
}

// update learns from having moved by a·step, after which the Newton step is change.
func (s *newton) update(a float64) {
	n := len(s.z)
	along := vec.Dot(s.step, s.step) - vec.Dot(s.step, s.change)
	if !(math.Abs(along) > 0.05*a*vec.Dot(s.step, s.step)) {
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

func (s *newton) differentiate(sys system) error {
	n := len(s.z)
	s.jacobian = resize(s.jacobian, n*n)
	moved := func(j int, by float64, r []float64) error {
		copy(s.trial, s.z)
		s.trial[j] += by
		return evaluate(sys, s.trial, r)
	}
	for j := range n {
		high, up, down := s.r, 0.0, 1e-5
		var err error
		if s.central {
			high, up, down = s.change, 1e-3, 1e-3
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
