package spectral

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
)

func inTime(m *Model) Family { return m.withSNR }

// gaussianChannel returns the overlap and the mutual information of a label with prior p, seen through Gaussian
// noise at this signal-to-noise ratio.
func gaussianChannel(p, snr float64) (overlap, information float64) {
	separation := snr / (p * (1 - p)) // the variance of the log-likelihood ratio
	mean := func(sign float64, f func(b float64) float64) float64 {
		return quad.Fixed(func(z float64) float64 {
			ratio := math.Exp(sign*separation/2 + z*math.Sqrt(2*separation))
			return f(p*ratio/(p*ratio+1-p)) / math.SqrtPi
		}, math.Inf(-1), math.Inf(1), 150, quad.Hermite{}, 0)
	}
	overlap = (mean(1, func(b float64) float64 { return b }) - p) / (1 - p)
	information = p*mean(1, func(b float64) float64 { return math.Log(b / p) }) +
		(1-p)*mean(-1, func(b float64) float64 { return math.Log((1 - b + 1e-300) / (1 - p)) })
	return overlap, information
}

// At a large degree the fixed points are those of rank-one matrix estimation, for which snr = γ/overlap(γ).
func TestCurveTendsToTheGaussianOne(t *testing.T) {
	const p = 0.05
	family := inTime(newModel(1, 1e-4*(1-p)/p, 1, p, true))
	var s Solver
	curve, err := s.Curve(family, 0.3, 1.2)
	if err != nil {
		t.Fatal(err)
	}
	unstable := 0
	for _, point := range curve {
		overlap, information := gaussianChannel(p, point.Control*point.Overlaps[0])
		if point.Prior {
			overlap, information = 0, 0
		}
		information += point.Control / 4 * (1 - overlap) * (1 - overlap)
		if math.Abs(overlap-point.Overlaps[0]) > 1e-3 || math.Abs(information-point.Information) > 1e-3 {
			t.Errorf("at snr %g: got %g and %g, want %g and %g", point.Control, point.Overlaps[0], point.Information, overlap, information)
		}
		if !point.Stable {
			unstable++
		}
	}
	if unstable < 20 {
		t.Errorf("only %d of %d points are unstable", unstable, len(curve))
	}
}

func TestThresholdsAreWhereSolveChanges(t *testing.T) {
	var s Solver
	for name, c := range map[string]struct {
		family Family
		lo, hi float64
	}{
		"in t":               {inTime(newModel(1, 3, 1, 0.05, true)), 0.3, 1.5},
		"in the contrast":    {newModel(50, 1, 1, 0.1, true).withContrast, 0.5, 1.1},
		"disassortative":     {inTime(newModel(1, -1, 1, 0.15, true)), 0.5, 2},
		"with some revealed": {func(u float64) *Model { return revealing(newModel(1, 3, 1, 0.05, true).withSNR(u), 1e-3) }, 0.3, 1.5},
	} {
		got, err := s.Thresholds(c.family, c.lo, c.hi)
		if err != nil || got.Continuous {
			t.Errorf("%s: got %+v, %v", name, got, err)
			continue
		}
		// Each state is the number of stable fixed points, and the index of the best.
		states := [...][2]int{{1, 0}, {2, 0}, {2, 1}, {1, 0}}
		for i, threshold := range []float64{got.Spinodal, got.FirstOrder, got.Algorithmic} {
			for side, factor := range []float64{1 - thresholdTolerance, 1 + thresholdTolerance} {
				solution, err := s.Solve(c.family(threshold*factor), tolerance)
				found, best := solution.FixedPoints, solution.Best
				if state := [2]int{len(found), best}; err != nil || state != states[i+side] {
					t.Errorf("%s: at %g the state is %v (%v), want %v", name, threshold*factor, state, err, states[i+side])
				}
			}
		}
	}
}

func TestThresholdsOutsideTheRangeOrContinuous(t *testing.T) {
	var s Solver
	got, err := s.Thresholds(inTime(newModel(1, 0.5, 1, 0.5, false)), 0.5, 2)
	if err != nil || !got.Continuous || math.Abs(got.Spinodal-1) > 1e-12 || got.FirstOrder != got.Spinodal || got.Algorithmic != got.Spinodal {
		t.Errorf("the symmetric model: got %+v, %v", got, err)
	}
	family := inTime(newModel(1, 3, 1, 0.05, true))
	whole, err := s.Thresholds(family, 0.3, 1.5)
	if err != nil {
		t.Fatal(err)
	}
	got, err = s.Thresholds(family, (whole.Spinodal+whole.FirstOrder)/2, 0.99)
	if err != nil || got.Continuous || !math.IsNaN(got.Spinodal) || !math.IsNaN(got.Algorithmic) || !(math.Abs(got.FirstOrder-whole.FirstOrder) < 1e-7) {
		t.Errorf("within the window of %+v: got %+v, %v", whole, got, err)
	}
	for _, span := range [][2]float64{{0.1, 0.2}, {1.1, 1.5}} {
		if got, err = s.Thresholds(family, span[0], span[1]); err != nil || !math.IsNaN(got.Spinodal) || !math.IsNaN(got.FirstOrder) || !math.IsNaN(got.Algorithmic) {
			t.Errorf("over %v: got %+v, %v", span, got, err)
		}
	}
}

// With a weak source, the uninformed branch ends in a narrow fold.
func TestSolveAgreesBesideTheEndOfTheUninformedBranch(t *testing.T) {
	var s Solver
	check := func(p float64, rates [2][2]float64, revealed float64) {
		family := inTime(revealing(FromRates(p, rates, 1), revealed))
		got, err := s.Thresholds(family, 2e-5, 2)
		if err != nil {
			t.Errorf("%v: %v", family(1), err)
		}
		if !(got.Algorithmic > (1+1e-5)*got.Spinodal) {
			return // the source has closed the window
		}
		below, above := family(got.Algorithmic*(1-1e-6)), family(got.Algorithmic*(1+1e-6))
		if before, after := solve(t, &s, below), solve(t, &s, above); len(before) != 2 || len(after) != 1 {
			t.Errorf("%v: found %d fixed points before the fold and %d after it", below, len(before), len(after))
		}
	}
	check(0.047916133146946406, [2][2]float64{{11.494270001392668, 2.3742257981512482}, {2.3742257981512482, 2.8360493065496426}}, 0)
	eachDraw(15, 0.0001, func(d draws) {
		p := d.logBetween(0.01, 0.15)
		m := newModel(1, d.logBetween(0.05, 0.8)*(1-p)/p, 1, p, true)
		between := m.rate(0, m.Labels[1])
		check(p, [2][2]float64{{m.rate(0, m.Labels[0]), between}, {between, m.rate(1, m.Labels[1])}}, d.logBetween(1e-6, 1e-3))
	})
}

func TestCurveReachesAWeakContrast(t *testing.T) {
	family := func(contrast float64) *Model {
		rates := [2][2]float64{{2.1 + 22.8*contrast, 2.1 - 0.08*contrast}, {2.1 - 0.08*contrast, 2.1}}
		return revealing(FromRates(0.0035, rates, 30), 0.03)
	}
	curve, err := new(Solver).Curve(family, 5e-5, 0.5)
	if err != nil {
		t.Fatal(err)
	}
	point := curve[len(curve)/2]
	if want := best(t, family(point.Control)); math.Abs(point.Overlaps[0]-want.Overlaps[0]) > point.OverlapError+want.OverlapError {
		t.Errorf("at %g the curve has the overlap %g, want %g", point.Control, point.Overlaps[0], want.Overlaps[0])
	}
}
