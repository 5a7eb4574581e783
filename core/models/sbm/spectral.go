package sbm

import (
	"fmt"
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/population"
	"github.com/phasescan/phasescan/core/solvers/spectral"
)

// solveSpectrally finds every stable fixed point. The answer is the one of least mutual information.
func (s *solver) solveSpectrally(in *inputs, call *kernel.Call, a *answer) error {
	// The fixed points last only until the solver's next use, so the thresholds come first.
	for _, p := range s.wantedPaths(in, call) {
		found, err := s.spectralThresholds(p)
		if a.thresholds[p.slot] = found; err != nil {
			return fmt.Errorf("the thresholds in %s: %w", p.along.param, err)
		}
	}
	two := s.model.twoLabels(&s.two)
	solution, err := s.spectral.Solve(two, numberOr(in.tol, defaultTol))
	if err != nil {
		return err
	}
	found, best := solution.FixedPoints, solution.Best
	a.priorIsFixed, a.differ = two.Uninformative && (two.Revealed == 0 || two.KS == 0), len(found) > 1
	accuracies := slices.Repeat([]float64{math.NaN()}, len(found))
	for _, b := range []struct {
		branch *branch
		index  int
		column string
	}{{&a.best, best, "accuracy"}, {&a.uninformed, 0, "accuracy_uninformed"}, {&a.informed, len(found) - 1, "accuracy_informed"}} {
		if math.IsNaN(accuracies[b.index]) && call.Wants(b.column) {
			if accuracies[b.index], err = found[b.index].Accuracy(); err != nil {
				return err
			}
		}
		*b.branch = spectralBranch(&found[b.index], accuracies[b.index])
	}
	switch {
	case a.best.Prior:
		a.phase = undetectable
	case best == 0:
		a.phase = easy
	default:
		a.phase = hard
	}
	if a.gap = missing; a.differ {
		gap := a.uninformed.Information.Value - a.informed.Information.Value
		a.gap = estimate{Value: gap, Error: a.uninformed.Information.Error + a.informed.Information.Error}
	}
	if call.Detail {
		// Following the curve reuses the solution's memory, so it comes last.
		tables, path := s.spectralDetails(in, &found[best]), pathTable(solution.Path)
		call.Tables = slices.Concat(tables, s.spectralCurveTables(), []kernel.Detail{path})
	}
	return nil
}

func spectralBranch(f *spectral.FixedPoint, accuracy float64) branch {
	return branch{
		Information: estimate{Value: f.Information, Error: f.InformationError},
		Accuracy:    estimate{Value: accuracy, Error: spectral.AccuracyTolerance},
		Overlaps:    [2]estimate{{Value: f.Overlaps[0], Error: f.OverlapError}, {Value: f.Overlaps[1], Error: f.OverlapError}},
		Prior:       f.Prior,
	}
}

func (s *solver) spectralDetails(in *inputs, best *spectral.FixedPoint) []kernel.Detail {
	m, labels, laws := &s.model, s.two.Labels, best.Laws()
	// The belief in the first label is linear in the posterior mean.
	belief := func(y float64) float64 { return (y - labels[1]) / (labels[0] - labels[1]) }
	beliefs := make([][][]float64, len(laws))
	random := in.random()
	for side, law := range laws {
		for _, y := range drawAtoms(law, int(in.sites.Number), random) {
			beliefs[side] = append(beliefs[side], []float64{belief(y), 1 - belief(y)})
		}
		if len(m.labels) == 0 {
			for i := range law {
				law[i].At = belief(law[i].At)
			}
		}
	}
	return slices.Concat(m.lawTables(laws), m.densityTables(best.DerivativeDensity), m.spinTables(in, beliefs, random))
}

// The range over which the spectral method follows a curve.
const (
	// lastKS is a Kesten–Stigum ratio beyond every turning point, which all lie below about 1.
	lastKS = 2
	// lastDegreeSignal is a (d₁ − d₂)²/d, for mean degrees d₁ and d₂, at which a node's degree alone all but reveals its label.
	lastDegreeSignal = 100
	// firstSignal, times the rarer label's share, is a sum of those two that is below every turning point.
	// Spinodals lie at several times that share or more.
	firstSignal = 0.1
	// lastDegree is the mean degree up to which the method is verified. Only a point near it or past it looks further.
	lastDegree = 1e4
	// beyondPoint is how far the curve of --detail reaches past the point.
	beyondPoint = 1.5
)

// spectralFamily returns the models of a path, and a range of u that holds all their thresholds. It is empty if no u gives a signal.
func (p *path) spectralFamily() (family spectral.Family, start, end float64) {
	family = func(u float64) *spectral.Model {
		m := p.at(u)
		m.setKS()
		return m.twoLabels(new(spectral.Model))
	}
	// The model at u = 1 may have a negative rate. Both signals are in proportion to the degree, or to the contrast squared.
	reach, root := 1.0, 1.0
	if p.by == population.BySignal {
		reach, root = p.unit.largestContrast(), 0.5
	}
	if math.IsInf(reach, 0) {
		return family, 0, 0
	}
	least, most := p.at(reach).degreeRange()
	ks, degreeSignal := family(reach).KS, (most-least)*(most-least)/most
	if !(ks+degreeSignal > 0) {
		return family, 0, 0
	}
	end = reach / math.Pow((1-p.unit.revealed)*ks/lastKS+degreeSignal/lastDegreeSignal, root)
	if p.by == population.BySignal {
		end = min(end, reach)
	} else if p.u*most < lastDegree/10 {
		end = min(end, lastDegree/most)
	}
	rarest := min(slices.Min(p.unit.sides[0].prior), slices.Min(p.unit.other(0).prior))
	return family, min(end/2, reach*math.Pow(firstSignal*rarest/(ks+degreeSignal), root)), end
}

// thresholdError is the relative error of the spectral method's thresholds.
const thresholdError = 1e-7

func (s *solver) spectralThresholds(p path) (*population.Thresholds, error) {
	m := &p.unit
	family, start, end := p.spectralFamily()
	if end == 0 {
		return nil, nil
	}
	key := fmt.Sprint(*p.family(), m.delta, end)
	if s.spectralRow.key == key {
		return s.spectralRow.thresholds, nil
	}
	found, err := s.spectral.Thresholds(family, start, end)
	if err != nil {
		return nil, err
	}
	bounded := func(u float64) estimate {
		return estimate{Value: numberIf(!found.Continuous, u), Error: thresholdError * u}
	}
	t := population.Thresholds{Spinodal: bounded(found.Spinodal), FirstOrder: bounded(found.FirstOrder), Algorithmic: bounded(found.Algorithmic), KestenStigum: missing}
	if last := family(end); last.Uninformative && m.revealed == 0 && last.KS >= 1 {
		if t.KestenStigum = (estimate{Value: end / last.KS}); p.by == population.BySignal {
			t.KestenStigum.Value = end / math.Sqrt(last.KS)
		}
		if found.Continuous || math.Abs(t.Algorithmic.Value-t.KestenStigum.Value) <= t.Algorithmic.Error {
			t.Algorithmic = t.KestenStigum
		}
	}
	s.spectralRow.key, s.spectralRow.thresholds = key, p.thresholds(t)
	return s.spectralRow.thresholds, nil
}

// spectralCurveTables follows the fixed points along t.
func (s *solver) spectralCurveTables() []kernel.Detail {
	p := s.model.timePath()
	family, start, end := p.spectralFamily()
	if end == 0 {
		start, end = 1/beyondPoint, 1
	}
	if p.u > 0 {
		start = min(start, p.u/beyondPoint)
	}
	points, err := s.spectral.Curve(family, start, max(end, beyondPoint*p.u))
	if err != nil {
		return missingCurve(err)
	}
	var curve []curvePoint
	for _, point := range points {
		curve = append(curve, p.curvePoint(estimate{Value: point.Control}, spectralBranch(&point.FixedPoint, math.NaN()), point.Stable))
	}
	return curveTables(p.along, curve)
}
