package spectral

import (
	"fmt"
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/vec"
)

// Solver owns scratch space, and keeps nothing else between models. The zero Solver is ready.
type Solver struct {
	meshes       meshes
	arena, spare arena
	searches     [2]search
	current      *search
	roots        []node
	found        []FixedPoint
	best         int
	path         Path
}

// finest is the least error in the gain that rounding lets a mesh reach.
const finest = 1e-15

// tieBreak is the tolerance that decides between fixed points of nearly equal mutual information.
const tieBreak = 1e-11

// Solution is the result of Solve. Its slices last until the solver's next call.
type Solution struct {
	// FixedPoints are the stable ones, from the one that an infinitesimal start
	// reaches to the one that full information reaches.
	FixedPoints []FixedPoint
	// Best is the index of the one with the least mutual information.
	Best int
	// Path is set even if Solve fails.
	Path Path
}

// Solve finds the stable fixed points. Their mutual informations are good to tolerance, and their overlaps to 100 times that.
func (s *Solver) Solve(m *Model, tolerance float64) (Solution, error) {
	s.path = Path{Stages: s.path.Stages[:0]}
	found, best, err := s.solve(m.hiddenNodes(), tolerance)
	for i := range found {
		found[i].Information *= 1 - m.Revealed
	}
	return Solution{found, best, s.path}, err
}

// record adds a stage on the current mesh to the path, and returns its error.
func (s *Solver) record(task Task, err error) error {
	s.path.Stages = append(s.path.Stages, Stage{task, 2 * s.current.size.n, s.current.applications, err})
	s.current.applications = 0
	return err
}

// solve is Solve for a model with no revealed labels.
func (s *Solver) solve(m *Model, tolerance float64) (found []FixedPoint, best int, err error) {
	// No edge tells more than a noiseless one, and a symmetric model has no hard phase.
	if m.Uninformative && (m.KS == 0 || m.KS <= 1 && (m.C*m.T <= 1 || len(m.Sides) == 1 && m.symmetric())) {
		s.found = append(s.found[:0], m.prior())
		return s.found, 0, s.check(tolerance)
	}
	s.path.Regime = AtPercolation
	if distance := m.cornerDistance(); distance > cornerRadius || s.solveCorner(m, distance, tolerance) != nil {
		if s.path.Regime = Generic; m.needsPatience() {
			s.path.Regime = NearPercolation
		}
		err = s.solveOnMeshes(m, tolerance)
		if err == nil && s.tied() {
			s.breakTie(m, min(tolerance, tieBreak))
		}
	}
	return s.found, s.best, err
}

// breakTie solves again, since the winner of a close race is worth every digit that rounding leaves.
// The first answer stands if rounding leaves none, or leads to other fixed points.
func (s *Solver) breakTie(m *Model, tolerance float64) {
	first, best := slices.Clone(s.found), s.best
	same := func(a, b FixedPoint) bool {
		return math.Abs(a.Overlaps[0]-b.Overlaps[0]) <= a.OverlapError+b.OverlapError
	}
	if s.solveOnMeshes(m, tolerance) != nil || !slices.EqualFunc(first, s.found, same) {
		s.found, s.best = first, best
	}
}

// tied reports whether the errors leave the best fixed point in doubt.
func (s *Solver) tied() bool {
	best := &s.found[s.best]
	for i, f := range s.found {
		if i != s.best && f.Information-best.Information < f.InformationError+best.InformationError {
			return true
		}
	}
	return false
}

// needsPatience reports a rare label beside a zero rate. The curve then has other sheets, of shapes that no law has.
func (m *Model) needsPatience() bool { return m.slack() < 0.2 && m.rarest() < 0.15 }

// solveOnMeshes chooses how to search. Plain steps cannot reach other sheets, so they go first, though at the very corner they can stall.
func (s *Solver) solveOnMeshes(m *Model, tolerance float64) error {
	if m.needsPatience() && s.refine(m, tolerance, true) == nil {
		return nil
	}
	return s.refine(m, tolerance, false)
}

// refine finds the roots on a coarse mesh, and polishes them on finer
// ones. Where a mesh's noise leaves the roots in doubt, the next mesh searches again.
func (s *Solver) refine(m *Model, tolerance float64, patient bool) error {
	s.searches[0].patient, s.searches[1].patient = patient, patient
	s.arena.reset()
	s.current, s.roots = nil, s.roots[:0]
	rarest := m.rarest()
	aim, soft := min(10*tolerance, 1e-5), m.slack() < 0.05
	// If the coarse mesh fails, it leaves no roots. Its errors could grow through many plain steps.
	if !patient || !soft {
		_ = s.climb(m, sizeFor(1e-3, 1e-3, rarest, false), tolerance, false)
	}
	for ; ; aim, soft = max(finest, aim/1000), true {
		err := s.climb(m, sizeFor(aim, max(aim/30, finest), rarest, soft), tolerance, true)
		if err == nil {
			err = s.check(tolerance)
		}
		if err == nil || aim == finest {
			return err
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

// climb moves to a mesh of this size, and finds the roots there from those of the last mesh, or else afresh.
func (s *Solver) climb(m *Model, to size, tolerance float64, polish bool) error {
	from, next := s.current, &s.searches[0]
	if from == next {
		next = &s.searches[1]
	}
	next.build(m, s.meshes.get(to), &s.arena)
	s.current = next
	// A source too faint for the last mesh may show on this one.
	unsure := func(n node) bool { return n.vague > 0 || n.prior && !m.Uninformative }
	if len(s.roots) > 0 && !slices.ContainsFunc(s.roots, unsure) {
		for i, n := range s.roots {
			if !n.prior {
				s.roots[i] = next.nodeAt(from.transfer(vec.ScaleTo(from.state, n.q, n.shape), next.operator))
				s.roots[i].bend = n.bend
			}
		}
		if s.record(Refine, s.polish(tolerance)) == nil {
			return nil
		}
	}
	roots, err := next.run(tolerance)
	if s.roots = append(s.roots[:0], roots...); s.record(Search, err) == nil && polish {
		err = s.record(Refine, s.polish(tolerance))
	}
	if err != nil {
		s.roots = s.roots[:0]
	}
	return err
}

// polish converges the roots on the current mesh, and observes them.
func (s *Solver) polish(tolerance float64) error {
	s.found, s.best = s.found[:0], 0
	for i := range s.roots {
		f, err := s.current.converge(&s.roots[i], tolerance)
		if err != nil {
			return err
		}
		if s.found = append(s.found, f); f.Information < s.found[s.best].Information {
			s.best = i
		}
	}
	return nil
}

// converge takes Newton steps in the shape and strength of a root until its values are good.
func (c *corrector) converge(n *node, tolerance float64) (FixedPoint, error) {
	if n.prior {
		return c.observePrior(), nil
	}
	before := math.Inf(1)
	for steps := 0; steps < mostSteps/2 && c.applications < mostApplications; steps++ {
		misfit := c.measure(n)
		overlap, along, across := c.sensitivity(n.q)
		// An error in the gain moves the strength by the condition times that.
		residual, condition := math.Abs(n.excess)+2*misfit, 1+math.Abs((1+n.bend)/n.bend)
		left, lasting := residual*condition, n.noise*condition
		if n.vague > 0 {
			left, lasting = min(1, 4*misfit/(n.q+c.model.slack())), n.vague/n.q
		}
		overlapLeft := along*left + across*misfit
		// The mutual information is stationary, with a curvature that falls as the condition grows.
		curvature := 4 * n.q * max(along, across) / condition
		need := min(10*tolerance/overlapLeft, math.Sqrt(0.1*tolerance/curvature)/left)
		if need >= 1 && (residual < 1e-3 || n.vague > 0) || max(math.Abs(n.excess), misfit) <= c.rounding {
			f := c.observe(c.state, c.image)
			f.OverlapError = overlapLeft + along*lasting + overlap*n.noise
			f.InformationError += curvature * (left*left + lasting*lasting)
			return f, nil
		}
		if !(misfit < 0.3*before) && misfit > math.Abs(n.excess) {
			c.linear.struggled()
		}
		before = misfit
		bend, reach := n.bend, n.reach()
		c.correct(n, min(max(1e-4, 0.1*need), 0.05, 0.05*math.Abs(bend)/min(n.q, 1)), misfit)
		if n.vague > 0 {
			n.bend = bend
			continue
		}
		if !(n.bend < 0 && math.Abs(n.step()) < 0.5*reach) {
			break
		}
		n.move(n.q + n.step())
	}
	return FixedPoint{}, errStuck
}

// sensitivity returns the largest overlap at the state last measured, and how far it moves for a
// relative error in the strength, and for one in the shape.
func (c *corrector) sensitivity(q float64) (overlap, along, across float64) {
	for i := range c.sides {
		s := &c.sides[i]
		o := s.overlap()
		overlap, along = max(overlap, o), max(along, min(o, 1-o+1e-15)*(1+4*q))
		across = max(across, 4*norm(c.state)*s.chi.Re[0]/math.Sqrt(min(s.P, 1-s.P)))
	}
	// Near a zero rate the map is slow to forget a shape, whose error then exceeds its misfit.
	return overlap, along, across*(1+1/(q+c.model.slack())) + 1e-300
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
