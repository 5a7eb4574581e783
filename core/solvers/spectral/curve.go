package spectral

import (
	"errors"
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/scalar"
	"github.com/phasescan/phasescan/core/vec"
)

// Family gives a new model for each value of a positive control parameter, such as t or the signal-to-noise
// ratio. The information must grow with it, and the priors must not change.
type Family func(control float64) *Model

// CurvePoint is a fixed point, stable or not, of the model at one value of the control parameter.
type CurvePoint struct {
	Control float64
	// Stable holds from this point to the next, so it changes exactly at a turning point.
	Stable bool
	FixedPoint

	outside bool // no control within the range has a fixed point of this strength
	turning bool
}

const (
	// curveTolerance is the error allowed in the gain, and so about the relative error in the control.
	curveTolerance = 1e-10
	// curveSpacing is the longest step between points, in the overlap or as a share of the control's range.
	curveSpacing = 1.0 / 64
	// curveRatio is the largest ratio between the strengths of neighbouring points.
	curveRatio = 2
	// turningTolerance is the relative error in the strength at a turning point. It enters the control squared.
	turningTolerance = 1e-5
	// curveStart is the strength, as a share of the spectral gap, at which a curve is joined to the
	// Kesten–Stigum point. A turning point below it is within 1e-8 of that point.
	curveStart = 1e-4
)

// Curve returns the fixed points for controls from lo to hi, in order of strength, with the turning points
// among them. This is the wavefront of Theorem 1.1 of the paper. The prior is listed only where it is stable.
// Two turning points within one step of each other are missed, which takes a fold narrower than about 1e-5.
func (s *Solver) Curve(family Family, lo, hi float64) ([]CurvePoint, error) {
	if !(0 < lo && lo < hi) {
		return nil, errors.New("a curve needs a range of positive values")
	}
	weakest, _, err := s.extremes(family(lo))
	if err != nil {
		return nil, err
	}
	_, strongest, err := s.extremes(family(hi))
	if err != nil {
		return nil, err
	}
	t := tracer{family: family, lo: lo, hi: hi}
	points, err := t.start(weakest)
	if err != nil {
		return nil, err
	}
	floor := weakest.strength
	if floor == 0 {
		floor = curveStart * min(strongest.strength, max(family(hi).spectralGap(), 0.01))
	}
	if !(strongest.strength > floor) {
		if !strongest.Prior {
			points = append(points, CurvePoint{Control: hi, Stable: true, FixedPoint: strongest})
		}
		return points, nil
	}
	rarest := family(hi).rarest()
	t.mesh = s.meshes.get(sizeFor(curveTolerance, curveTolerance, rarest, true))
	traced, err := t.descend(CurvePoint{Control: hi, Stable: true, FixedPoint: strongest}, floor)
	if err != nil {
		return nil, err
	}
	slices.Reverse(traced)
	if last := &points[len(points)-1]; last.Prior && last.Control < hi {
		last.Stable, last.turning = traced[0].Stable, !traced[0].Stable
	} else if !last.Prior {
		traced = traced[1:] // the weakest fixed point again
	}
	return append(points, slices.DeleteFunc(traced, func(p CurvePoint) bool { return p.outside })...), nil
}

// extremes returns the weakest and the strongest stable fixed point.
func (s *Solver) extremes(m *Model) (weakest, strongest FixedPoint, err error) {
	solution, err := s.Solve(m, 10*curveTolerance)
	if err != nil {
		return weakest, strongest, err
	}
	return solution.FixedPoints[0], solution.FixedPoints[len(solution.FixedPoints)-1], nil
}

// tracer follows a curve by fixing the strength and solving for the control, which works on unstable branches too.
type tracer struct {
	family Family
	lo, hi float64
	mesh   *mesh

	corrector
	memory  arena
	latest  sample // the shape last found, which is the next one's first guess
	control float64
}

// start returns the curve's first point, or its stretch along the stable prior.
func (t *tracer) start(weakest FixedPoint) ([]CurvePoint, error) {
	if !weakest.Prior {
		return []CurvePoint{{Control: t.lo, Stable: true, FixedPoint: weakest}}, nil
	}
	end := t.hi
	if t.family(t.hi).KS > 1 {
		var err error
		margin := func(u float64) (float64, error) { return 1 - t.family(u).KS, nil }
		if end, err = scalar.Descend(margin, t.lo, t.hi-t.lo, t.lo, t.hi, 1e-15*t.hi); err != nil {
			return nil, err
		}
	}
	points := make([]CurvePoint, 1+int(math.Ceil((end-t.lo)/(t.hi-t.lo)/curveSpacing)))
	for i := range points {
		u := end - (end-t.lo)*float64(len(points)-1-i)/float64(max(1, len(points)-1))
		points[i] = CurvePoint{Control: u, Stable: true, FixedPoint: t.family(u).prior()}
	}
	return points, nil
}

// descend follows the curve from its strongest point down to the given strength.
func (t *tracer) descend(top CurvePoint, floor float64) ([]CurvePoint, error) {
	t.use(t.hi)
	t.apply(t.image, t.last().certainty(&t.memory))
	t.latest = sample{q: top.strength, shape: vec.ScaleTo(make([]float64, t.width), 1/t.image[0], t.image), tangent: make([]float64, t.width)}
	points, step := []CurvePoint{top}, curveSpacing
	for above := top; above.strength > floor; {
		p, err := t.at(max(floor, above.strength*math.Exp(-step)))
		if err != nil {
			return nil, err
		}
		length := max(math.Abs(p.Control-above.Control)/(t.hi-t.lo), math.Abs(p.Overlaps[0]-above.Overlaps[0])) / curveSpacing
		shortest := step <= turningTolerance
		if step = min(step*min(2, 0.8/length), math.Log(curveRatio)); length > 1 && !shortest {
			continue
		}
		if p.Stable != above.Stable {
			turn, err := t.turningPoint(p.strength, above.strength)
			if err != nil {
				return nil, err
			}
			turn.Stable, turn.turning = above.Stable, true
			points = append(points, turn)
		}
		points, above, step = append(points, p), p, max(step, turningTolerance)
	}
	return points, nil
}

// use builds the map at this control.
func (t *tracer) use(control float64) {
	t.memory.reset()
	t.control = control
	t.build(t.family(control).hiddenNodes(), t.mesh, &t.memory)
}

// at returns the point of the curve with this strength.
func (t *tracer) at(q float64) (CurvePoint, error) {
	n, outside := &t.latest, false
	n.move(q)
	shortfall := func(logControl float64) (float64, error) {
		t.use(min(max(math.Exp(logControl), t.lo), t.hi))
		if err := t.solveShape(n); err != nil {
			return 0, err
		}
		outside = logControl <= math.Log(t.lo) && n.excess > 0 || logControl >= math.Log(t.hi) && n.excess < 0
		if outside || math.Abs(n.excess) < curveTolerance {
			return 0, nil
		}
		return -math.Log1p(n.excess), nil
	}
	if _, err := scalar.Descend(shortfall, math.Log(t.control), curveSpacing, math.Log(t.lo), math.Log(t.hi), curveTolerance); err != nil {
		return CurvePoint{}, err
	}
	f := t.observe(t.state, t.image)
	f.Information *= 1 - t.family(t.control).Revealed
	f.strength, f.OverlapError = q, 100*curveTolerance
	return CurvePoint{Control: t.control, Stable: n.gainSlope < 0, FixedPoint: f, outside: outside}, nil
}

// solveShape converges the shape of n to the curve's tolerance, and leaves the map applied there.
func (t *tracer) solveShape(n *sample) error {
	if err := t.approach(n, searchAccuracy); err != nil {
		return err
	}
	before := math.Inf(1)
	for i := range mostSteps {
		// At a weak contrast, rounding can stop the residual before it makes up for the amplification.
		residual := t.measure(n)
		if i > 0 && (residual < max(curveTolerance/t.amplification(), t.rounding) || residual < curveTolerance && residual > before/2) {
			return nil
		}
		before = residual
		if _, taken := t.correct(n, turningTolerance, residual); !taken {
			break
		}
	}
	return errNoConvergence
}

// turningPoint returns the point between two strengths at which the gain's slope vanishes.
func (t *tracer) turningPoint(below, above float64) (turn CurvePoint, err error) {
	slope := scalar.Func(func(q float64) (float64, error) {
		turn, err = t.at(q)
		return t.latest.gainSlope, err
	})
	a, errBelow := slope.At(below)
	b, errAbove := slope.At(above)
	if err = errors.Join(errBelow, errAbove); err == nil {
		_, err = scalar.Root(slope, a, b, turningTolerance*below)
	}
	return turn, err
}
