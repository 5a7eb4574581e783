package spectral

import (
	"errors"
	"fmt"
	"math"

	"github.com/phasescan/phasescan/core/vec"
)

// Solver owns scratch space, and keeps nothing else between models. The zero Solver is ready.
type Solver struct {
	meshes       meshes
	arena, spare arena
	searches     [2]search
	current      *search
	detail       corrector
	roots        []node
	found        []FixedPoint
}

// finest is the least error in the gain that rounding lets a mesh reach.
const finest = 1e-15

// Solve returns the stable fixed points, from the one that an infinitesimal start reaches to the one
// that full information reaches. Their mutual informations are good to tolerance, and their
// overlaps to 100 times that. The result lasts until the next call.
//
// A coarse mesh finds the roots, and finer ones polish them. Where a mesh's
// noise leaves the roots in doubt, the next mesh searches again.
func (s *Solver) Solve(m *Model, tolerance float64) ([]FixedPoint, error) {
	s.arena.reset()
	s.current, s.roots = nil, s.roots[:0]
	if m.Uninformative && (m.KS == 0 || m.KS <= 1 && len(m.Sides) == 1 && m.symmetric()) {
		s.found = append(s.found[:0], m.prior())
		return s.found, s.check(tolerance)
	}
	rarest := m.rarest()
	// If the coarse mesh fails, it leaves no roots, and the next one searches.
	_ = s.climb(m, sizeFor(1e-3, 1e-3, rarest), 0)
	for aim := min(10*tolerance, 1e-5); ; aim = max(finest, aim/1000) {
		err := s.climb(m, sizeFor(aim, max(aim/30, finest), rarest), tolerance)
		if err == nil {
			err = s.check(tolerance)
		}
		if err == nil || aim == finest {
			return s.found, err
		}
	}
}

func (s *Solver) check(tolerance float64) error {
	for _, f := range s.found {
		if !(f.InformationError <= tolerance && f.OverlapError <= 100*tolerance) {
			return fmt.Errorf("the mutual information is good to %.1e and the overlap to %.1e, which misses tol; raise tol",
				f.InformationError, f.OverlapError)
		}
	}
	return nil
}

var errDoubt = errors.New("the point is too near a spinodal to count its fixed points; move it a little")

// climb moves to a mesh of this size. With a tolerance, it also polishes and observes the roots.
func (s *Solver) climb(m *Model, to size, tolerance float64) error {
	from, next := s.current, &s.searches[0]
	if from == next {
		next = &s.searches[1]
	}
	next.build(m, s.meshes.get(to), &s.arena)
	s.current = next
	if len(s.roots) > 0 {
		for i, n := range s.roots {
			if n.shape != nil {
				s.roots[i] = next.nodeAt(from.transfer(vec.ScaleTo(from.state, n.q, n.shape), next.operator))
				s.roots[i].bend = n.bend
			}
		}
		if s.polish(tolerance) == nil {
			return nil
		}
	}
	sure, err := s.survey(tolerance)
	if err == nil && tolerance > 0 {
		err = s.polish(tolerance)
	}
	if err != nil || !sure {
		s.roots = s.roots[:0]
	}
	return err
}

// survey searches the current mesh for the stable roots, and reports whether a finer mesh can start from them.
func (s *Solver) survey(tolerance float64) (sure bool, err error) {
	roots, err := s.current.run()
	if err != nil {
		return false, err
	}
	s.roots, sure = s.roots[:0], true
	for _, n := range roots {
		if n.shape != nil && n.doubtful() {
			sure = false
			// A root that noise cannot tell from the prior changes no result.
			if n.q+n.spread() > 20*tolerance {
				return false, errDoubt
			}
			if len(s.roots) > 0 {
				continue
			}
			n.bend = -math.Abs(n.bend)
		}
		if n.slope() <= 0 {
			s.roots = append(s.roots, n)
		}
	}
	if len(s.roots) == 0 {
		return false, errStuck
	}
	return sure, nil
}

// doubtful reports whether noise could move a root by much of its reach.
func (n *node) doubtful() bool { return !(n.spread() < 0.1*n.reach()) }

// polish converges the roots on the current mesh, and observes them.
func (s *Solver) polish(tolerance float64) error {
	s.found = s.found[:0]
	for i := range s.roots {
		f, err := s.current.converge(&s.roots[i], tolerance)
		if err != nil {
			return err
		}
		s.found = append(s.found, f)
	}
	return nil
}

// converge takes Newton steps in the shape and strength of a root until its values are good.
func (c *corrector) converge(n *node, tolerance float64) (FixedPoint, error) {
	if n.shape == nil {
		return c.observePrior(), nil
	}
	for range 30 {
		misfit := c.measure(n)
		// How far an error in the gain moves the state, and how far that moves an overlap.
		condition := 1 + math.Abs((1+n.bend)/n.bend)
		overlap, sensitivity := 0.0, 0.0
		for i := range c.sides {
			o := c.sides[i].overlap()
			overlap, sensitivity = max(overlap, o), max(sensitivity, min(o, 1-o)*(1+4*n.q))
		}
		residual := math.Abs(n.excess) + 2*misfit*c.stiffness
		left := residual * condition
		information := left * residual * n.q * (sensitivity + c.rounding) * 4
		floored := max(math.Abs(n.excess), misfit) <= c.rounding || n.doubtful() && residual <= 4*n.noise
		need := min(10*tolerance/(sensitivity*left), math.Sqrt(0.1*tolerance/information), 1e-3/residual)
		if need >= 1 || floored {
			f := c.observe(c.state, c.image)
			f.OverlapError = sensitivity*(left+n.noise*condition) + overlap*n.noise
			f.InformationError += information + 4*n.noise*n.noise*condition*n.q*sensitivity
			return f, nil
		}
		doubtful, reach := n.doubtful(), n.reach()
		c.correct(n, max(1e-4, min(0.05, 0.3*need)))
		if !doubtful {
			if !(n.bend < 0 && math.Abs(n.step()) < 0.5*reach) {
				break
			}
			n.move(n.q + n.step())
		}
	}
	return FixedPoint{}, errStuck
}

// observePrior returns the fixed point of no strength. The first side may still learn from side information.
func (c *corrector) observePrior() FixedPoint {
	if c.model.Uninformative {
		return c.model.prior()
	}
	clear(c.state)
	c.apply(c.image, c.state)
	f := c.observe(c.state, c.image)
	f.OverlapError = c.noise() + math.Sqrt(faint)
	return f
}
