package spectral

import (
	"errors"
	"fmt"
	"slices"

	"github.com/phasescan/phasescan/core/vec"
)

// Solver owns scratch space, and keeps nothing else between models. The zero Solver is ready.
type Solver struct {
	meshes         meshes
	arena, scratch arena
	searches       [2]search
	current        *search
	roots          []sample
	found          []FixedPoint
	best           int
	path           Path
}

// A mesh is chosen by its error in the gain.
const (
	// coarseError is that of the mesh on which the roots are first located, where the gain varies by about 1.
	coarseError = 1e-3
	// coarseShare is its largest share of the distance from percolation, which is the scale of the gain there.
	coarseShare = 1e-2
	// coarseSaving is the least ratio of errors at which a coarse mesh saves time.
	coarseSaving = 30
	// largestError is the most at which the estimates of a result's error were checked.
	largestError = 1e-5
	// refinement is the ratio between the errors of successive meshes.
	refinement = 1000
	// leastError is the least that rounding lets a mesh reach.
	leastError = 1e-15
)

const (
	// tieTolerance decides between fixed points of nearly equal mutual information.
	tieTolerance = 1e-11
	// coarseBudget is the number of evaluations after which the coarse mesh gives way to a finer one.
	coarseBudget = 600
	// convergedShape is the relative step in a shape below which its tangent and the gain's slope can be trusted.
	convergedShape = 1e-3
)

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
	hidden := m.hiddenNodes()
	s.path = Path{hidden.regime(tolerance), s.path.Stages[:0]}
	var err error
	switch s.path.Regime {
	case PriorOnly:
		s.found, s.best = append(s.found[:0], hidden.prior()), 0
		err = s.check(tolerance)
	case AtPercolation:
		err = s.solveRescaled(hidden, tolerance)
	default:
		err = s.solveOnMeshes(hidden, tolerance)
	}
	if err != nil {
		return Solution{Path: s.path}, err
	}
	for i := range s.found {
		s.found[i].Information *= 1 - m.Revealed
	}
	return Solution{s.found, s.best, s.path}, nil
}

// record adds a stage on the current mesh to the path, and returns its error.
func (s *Solver) record(task Task, err error) error {
	s.path.Stages = append(s.path.Stages, Stage{task, 2 * s.current.size.n, s.current.evaluations, err})
	s.current.evaluations = 0
	return err
}

// solveOnMeshes takes finer and finer meshes until one meets the tolerance, or else returns the error of the finest.
func (s *Solver) solveOnMeshes(m *Model, tolerance float64) error {
	s.arena.reset()
	s.current, s.roots = nil, s.roots[:0]
	aim, soft := min(10*tolerance, largestError), s.path.Regime != Generic
	// The period is cheap to extend, so a fine mesh leaves nearly all of its error to the band.
	fine := func() size { return sizeFor(aim, max(aim/30, leastError), m.rarest(), soft) }
	if coarse := min(coarseError, coarseShare*m.percolationDistance()); coarse > coarseSaving*aim {
		s.use(m, sizeFor(coarse, coarse, m.rarest(), soft))
		s.current.budget = coarseBudget
		_ = s.locate(tolerance) // the path keeps the error, and the next mesh searches again
	}
	for {
		err := s.solveOn(m, fine(), tolerance)
		if err == nil {
			break
		}
		if aim == leastError {
			return err
		}
		aim, soft = max(leastError, aim/refinement), soft || errors.Is(err, errNoConvergence) || errors.Is(err, errNotDistribution)
	}
	if tolerance > tieTolerance && s.tied() {
		found, best := slices.Clone(s.found), s.best
		aim = min(aim, 10*tieTolerance)
		if s.use(m, fine()); s.record(BreakTie, s.refine(tieTolerance, tolerance)) != nil {
			s.found, s.best = found, best
		}
	}
	return nil
}

// tied reports whether the errors leave the best fixed point in doubt, and a finer mesh could decide.
// The mesh errs only in the difference from the prior, so between weak states its true error is already small.
func (s *Solver) tied() bool {
	best := &s.found[s.best]
	for i, f := range s.found {
		bound := f.InformationError + best.InformationError
		if i != s.best && f.Information-best.Information < bound && bound*max(f.strength, best.strength) > tieTolerance/10 {
			return true
		}
	}
	return false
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

// solveOn refines the roots of the last mesh on a finer one. It searches afresh if they are unsure or get lost.
func (s *Solver) solveOn(m *Model, to size, tolerance float64) error {
	// A source too weak for the last mesh may show on this one.
	if slices.ContainsFunc(s.roots, func(n sample) bool { return n.rootError > 0 || n.prior && !m.Uninformative }) {
		s.roots = s.roots[:0]
	}
	if s.use(m, to); len(s.roots) > 0 {
		if err := s.record(Refine, s.refine(tolerance, tolerance)); len(s.roots) > 0 {
			return err
		}
	}
	if err := s.locate(tolerance); err != nil {
		return err
	}
	return s.record(Refine, s.refine(tolerance, tolerance))
}

// use moves the solver and its roots to a mesh of this size.
func (s *Solver) use(m *Model, to size) {
	from, next := s.current, &s.searches[0]
	if from == next {
		next = &s.searches[1]
	}
	next.build(m, s.meshes.get(to), &s.arena)
	if s.current = next; from != nil {
		next.source = from.source
	}
	for i, n := range s.roots {
		if !n.prior {
			s.roots[i] = next.sampleAt(from.transfer(vec.ScaleTo(from.state, n.q, n.shape), &next.operator))
			s.roots[i].gainSlope, s.roots[i].rootError = n.gainSlope, n.rootError
		}
	}
}

// locate searches the current mesh for the stable roots. It leaves none if it fails.
func (s *Solver) locate(tolerance float64) error {
	roots, err := s.current.run(tolerance)
	s.roots = append(s.roots[:0], roots...)
	return s.record(Search, err)
}

// refine converges the roots on the current mesh, with their mutual informations good to aim, and checks
// them against the tolerance. It drops the roots if one does not converge.
func (s *Solver) refine(aim, tolerance float64) error {
	s.found, s.best = s.found[:0], 0
	for i := range s.roots {
		f, err := s.current.converge(&s.roots[i], aim, tolerance)
		if err != nil {
			if errors.Is(err, errNoConvergence) {
				s.roots = s.roots[:0]
			}
			return err
		}
		if s.found = append(s.found, f); f.Information < s.found[s.best].Information {
			s.best = i
		}
	}
	return s.check(tolerance)
}
