package spectral

import (
	"flag"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"
)

var points = flag.Int("points", 800, "the number of random models in TestNoPointFails; the other random tests scale with it")

const tolerance = 1e-9

// eachDraw runs test on a share of the random points, each with its own seed.
func eachDraw(stream uint64, share float64, test func(d draws)) {
	count := share * float64(*points)
	if testing.Short() {
		count /= 10
	}
	for i := range uint64(math.Ceil(count)) {
		test(draws{rand.New(rand.NewPCG(stream, i))})
	}
}

func solve(t *testing.T, s *Solver, m *Model) []FixedPoint {
	t.Helper()
	solution, err := s.Solve(m, tolerance)
	found := solution.FixedPoints
	if err != nil {
		t.Errorf("%v: %v", m, err)
		return nil
	}
	return slices.Clone(found)
}

func TestNoPointFails(t *testing.T) {
	var s Solver
	eachDraw(1, 1, func(d draws) {
		m := d.model()
		found := solve(t, &s, m)
		for i, f := range found {
			if f.Information < -tolerance || i > 0 && f.Overlaps[0]+f.OverlapError <= found[i-1].Overlaps[0] {
				t.Errorf("%v: the fixed points are %+v", m, found)
			}
		}
		if stable := m.Uninformative && m.KS <= 1; len(found) > 0 && found[0].Prior != stable {
			t.Errorf("%v: the prior is stable: %v, but the fixed points are %+v", m, stable, found)
		}
	})
}

// tight solves a model on one mesh that is far finer than the default's.
func tight(m *Model) ([]FixedPoint, error) {
	var s Solver
	s.use(m, sizeFor(1e-14, 1e-15, m.rarest(), true))
	if err := s.locate(1e-11); err != nil {
		return nil, err
	}
	// A miss of so tight a tolerance keeps the roots, and their errors say how good they are.
	if err := s.refine(1e-11, 1e-11); len(s.roots) == 0 {
		return nil, err
	}
	return s.found, nil
}

func expectCovered(t *testing.T, m *Model, found, want []FixedPoint) {
	t.Helper()
	if len(found) != len(want) {
		t.Errorf("%v: found %+v, want %+v", m, found, want)
		return
	}
	for i, f := range found {
		w := want[i]
		if math.Abs(f.Information-w.Information) > f.InformationError+w.InformationError ||
			max(math.Abs(f.Overlaps[0]-w.Overlaps[0]), math.Abs(f.Overlaps[1]-w.Overlaps[1])) > f.OverlapError+w.OverlapError+1e-14 {
			t.Errorf("%v: found %+v, want %+v", m, f, w)
		}
	}
}

func TestErrorsCoverTighterSolves(t *testing.T) {
	var s Solver
	unreached := 0 // models for which rounding rules out so tight a solve
	eachDraw(2, 0.1, func(d draws) {
		m := d.model()
		if m.percolationDistance() < 1e-3 {
			return
		}
		want, err := tight(m)
		if err != nil {
			if unreached++; unreached > 1+*points/1000 {
				t.Errorf("%v: %v", m, err)
			}
			return
		}
		for _, tol := range []float64{1e-4, 1e-6, tolerance} {
			solution, err := s.Solve(m, tol)
			found := solution.FixedPoints
			if err != nil {
				t.Errorf("%v at %g: %v", m, tol, err)
			} else if tol == tolerance || len(found) == len(want) || want[len(want)-1].Overlaps[0] > 100*tol {
				expectCovered(t, m, found, want)
			}
		}
	})
}

func TestASourceTooWeakForTheCoarseMeshCounts(t *testing.T) {
	m := newModel(2210.34615512676, -2210.3461547172806, 0.01588198639129939, 0.001, true)
	m.Sides[0].Mu = []Atom{{-1, 0.00012335236572183158}, {1, 0.00012335236572183158}}
	want, err := tight(m.refresh())
	if err != nil {
		t.Fatal(err)
	}
	expectCovered(t, m, solve(t, new(Solver), m), want)
}

func TestNoFixedPointIsStrongerThanPercolationAllows(t *testing.T) {
	m := newModel(10000, 9999.99999210416, 9.999999915791679e-05, 0.5, false)
	m.Sides[0].Mu = []Atom{{-0.06563022516680328, 9.359045455647246e-09}, {0.14771547162859722, 4.835113939058349e-09}}
	m.refresh().KS = 0.9999999899999998
	if got, err := new(Solver).Solve(m, 1e-4); err != nil || len(got.FixedPoints) != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestRescalingMatchesDirectSolves(t *testing.T) {
	var s Solver
	const near = rescaleBelow
	s.path.Regime = NearPercolation
	for _, m := range []*Model{
		newModel(1, 1, 1, 0.5, false).withSNR(1 + near),
		newModel(1, near/4-1, 1, 0.5, false).withSNR(1 + near/3),
		newModel(1, 1, 1, 0.5+near/4, false).withSNR(1 - near/2),
		newModel(1, 9*(1-near/4), 1, 0.1, true).withSNR(1 + near/4),
	} {
		if err := s.solveRescaled(m, tolerance); err != nil {
			t.Fatalf("%v: %v", m, err)
		}
		found := slices.Clone(s.found)
		if err := s.solveOnMeshes(m, tolerance); err != nil {
			t.Fatalf("%v: %v", m, err)
		}
		expectCovered(t, m, found, s.found)
	}
}

// iterate returns the overlap to which plain steps lead, if they get there soon.
func iterate(m *Model, informed bool, steps int) (overlap float64, arrived bool) {
	var c corrector
	var a arena
	c.build(m, newMesh(sizeFor(1e-6, 1e-6, m.rarest(), true)), &a)
	copy(c.state, c.last().certainty(&a))
	if !informed {
		for i, x := range c.gaussian() {
			c.state[i] = 1e-3 * math.Abs(m.KS-1) * m.rarest() * x
		}
	}
	for range steps {
		c.apply(c.image, c.state)
		arrived = math.Abs(c.image[0]-c.state[0]) < 1e-9*c.state[0] || math.Abs(c.image[0]) < 1e-14
		if copy(c.state, c.image); arrived {
			break
		}
	}
	c.apply(c.image, c.state)
	return c.sides[0].overlap(), arrived
}

func TestEndsAreWherePlainIterationLeads(t *testing.T) {
	var s Solver
	compared, bistable := 0, 0
	eachDraw(3, 0.1, func(d draws) {
		m := d.model()
		if d.IntN(2) == 0 {
			m = d.bistable().withSNR(d.logBetween(0.05, 1.3))
		}
		if math.Abs(m.KS-1) < 1e-3 {
			return
		}
		found := solve(t, &s, m)
		for i, informed := range []bool{false, true} {
			if overlap, arrived := iterate(m, informed, 400); arrived && found != nil {
				compared, bistable = compared+1, bistable+len(found)-1
				if f := found[i*(len(found)-1)]; math.Abs(f.Overlaps[0]-overlap) > 1e-4 {
					t.Errorf("%v: plain steps (informed: %v) lead to %g, but the fixed points are %+v", m, informed, overlap, found)
				}
			}
		}
	})
	if !testing.Short() && (compared < *points/10 || bistable < *points/100) {
		t.Errorf("compared only %d starts, %d of them in bistable models", compared, bistable)
	}
}

// bistable returns a model that has two stable fixed points at some t.
func (d draws) bistable() *Model {
	p := d.logBetween(0.001, 0.18)
	m := newModel(1, d.logBetween(0.02, 0.9)*(1-p)/p, 1, p, true)
	switch d.IntN(4) {
	case 0:
		m.Delta = -1
	case 1:
		m.Sides[0].Mu = []Atom{{1, d.logBetween(1e-9, 1e-4) * p / m.Delta}}
	}
	return m.refresh()
}

func TestNoPointFailsBesideASpinodal(t *testing.T) {
	var s Solver
	eachDraw(4, 0.004, func(d draws) {
		m := d.bistable()
		for m.withSNR(1).T > 1e4 {
			m = d.bistable()
		}
		informed := func(snr float64) bool {
			solution, _ := s.Solve(m.withSNR(snr), 1e-6)
			found := solution.FixedPoints
			return len(found) > 1 || len(found) == 1 && found[0].Overlaps[0] > 0.01
		}
		lo, hi := 1e-3, 1.0
		for hi-lo > 1e-10*hi {
			if mid := (lo + hi) / 2; informed(mid) {
				hi = mid
			} else {
				lo = mid
			}
		}
		if hi > 0.999 {
			return // side information has closed the window
		}
		for _, offset := range []float64{1e-8, d.logBetween(1e-9, 1e-4)} {
			below, above := m.withSNR(lo*(1-offset)), m.withSNR(hi*(1+offset))
			for want, at := range []*Model{below, above} {
				found := solve(t, &s, at)
				if len(found) != want+1 {
					t.Errorf("%v: found %+v, want %d fixed points", at, found, want+1)
				}
				if offset > 1e-8 || want == 0 {
					continue
				}
				if exact, err := tight(at); err == nil {
					expectCovered(t, at, found, exact)
				}
			}
		}
	})
}

func TestTheSmallestHumpsAreFound(t *testing.T) {
	var s Solver
	eachDraw(8, 0.02, func(d draws) {
		// At the threshold the informed fixed point exists below this share, whatever the degree.
		offset := d.sign() * d.logBetween(1e-6, 0.1)
		p := 0.5 - 1/math.Sqrt(12) + offset
		m := newModel(1, [...]float64{-1, (1 - p) / p}[d.IntN(2)]*d.between(0.05, 0.9), 1, p, true).withSNR(1)
		if found := solve(t, &s, m); len(found) > 1 != (offset < 0) {
			t.Errorf("%v: found %+v", m, found)
		}
	})
}

func TestOnsetIsTheSlopeOfTheGain(t *testing.T) {
	for _, m := range []*Model{
		newModel(1, 0.6, 1, 0.5, false), newModel(1, -0.9, 1, 0.3, true), newModel(1, 3, 1, 0.15, true), newModel(1, 5, 1, 0.01, true),
	} {
		var c corrector
		c.build(m.withSNR(1), newMesh(sizeFor(1e-12, 1e-13, m.rarest(), true)), new(arena))
		n := c.sampleAt(c.gaussian())
		n.q = 1e-6
		if err := c.approach(&n, 1e-5); err != nil || math.Abs(n.excess/n.q-m.onset()) > 1e-3 {
			t.Errorf("%v: the gain's slope is %g (%v), want %g", m, n.excess/n.q, err, m.onset())
		}
	}
}

func TestNoPointFailsAtTheTricriticalPoint(t *testing.T) {
	var s Solver
	eachDraw(9, 0.01, func(d draws) {
		p := 0.5 - 1/math.Sqrt(12) + d.sign()*d.logBetween(1e-12, 1e-3)
		m := newModel(1, d.sign()*d.logBetween(0.04, 1), 1, p, true).withSNR(1 + d.offset())
		if found := solve(t, &s, m); found != nil && d.IntN(4) == 0 {
			if want, err := tight(m); err == nil {
				expectCovered(t, m, found, want)
			}
		}
	})
}

func TestNoPointFailsAtAThresholdBesideAZeroRate(t *testing.T) {
	var s Solver
	eachDraw(10, 0.003, func(d draws) {
		spectralGap, p := d.logBetween(1e-7, 0.03), d.share()
		solve(t, &s, newModel(1, (1-spectralGap)*max(p, 1-p)/min(p, 1-p), 1, p, true).withSNR(1+d.offset()))
		solve(t, &s, newModel(1, -1, 1, 0.5+spectralGap/4, true).withSNR(1+d.offset()))
	})
}

func TestTheTricriticalPointBesideAZeroRate(t *testing.T) {
	var s Solver
	for _, c := range [][3]float64{{0.21132049552166332, 0.98342, 1}, {0.2114187153482228, 0.99068, 1 + 1.2e-12}} {
		solve(t, &s, newModel(1, c[1]*(1-c[0])/c[0], 1, c[0], true).withSNR(c[2]))
	}
}

func TestResultsDoNotDependOnEarlierModels(t *testing.T) {
	var used Solver
	eachDraw(5, 0.03, func(d draws) {
		m := d.model()
		if got, want := solve(t, &used, m), solve(t, new(Solver), m); !reflect.DeepEqual(got, want) {
			t.Errorf("%v: a used solver gives %+v, and a new one %+v", m, got, want)
		}
	})
}

func TestAccuracyAndLawAgreeWithTheOverlap(t *testing.T) {
	var s Solver
	eachDraw(6, 0.02, func(d draws) {
		m := d.model()
		for len(m.Sides) > 1 {
			m = d.model()
		}
		for _, f := range solve(t, &s, m) {
			accuracy, err := f.Accuracy()
			if err != nil {
				t.Errorf("%v: %v", m, err)
			}
			laws := f.Laws()
			p, square, right := m.Sides[0].P, 0.0, 0.0
			for _, a := range laws[0] {
				b := (a.At - m.Labels[1]) / (m.Labels[0] - m.Labels[1])
				square, right = square+a.Mass*(b-p)*(b-p), right+a.Mass*max(b, 1-b)
			}
			// Sharing a mass between values 1/200 apart adds to its variance.
			blur := min(0.25/200/200, min(p, 1-p)/200) / (p * (1 - p))
			if overlap := square / (p * (1 - p)); math.Abs(overlap-f.Overlaps[0]) > 5e-4+blur || math.Abs(right-accuracy) > 3e-3 {
				t.Errorf("%v: the law gives overlap %g and accuracy %g, want %g and %g", m, overlap, right, f.Overlaps[0], accuracy)
			}
		}
	})
}

// BenchmarkSlowest reports the time within which 99.9% of the models of TestNoPointFails are solved.
func BenchmarkSlowest(b *testing.B) {
	var s Solver
	var times []time.Duration
	for i := uint64(0); b.Loop(); i++ {
		m, start := draws{rand.New(rand.NewPCG(1, i))}.model(), time.Now()
		if _, err := s.Solve(m, tolerance); err != nil {
			b.Fatal(err)
		}
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)*999/1000].Seconds()*1e3, "ms-at-99.9%")
}

func BenchmarkSolve(b *testing.B) {
	for _, c := range []struct {
		name  string
		model func(d draws) *Model
	}{
		{"symmetric", func(d draws) *Model {
			c := d.between(2, 10)
			return newModel(c, d.sign()*d.between(1.05*math.Sqrt(c), c), 1, 0.5, false)
		}},
		{"asymmetric", func(d draws) *Model {
			c := d.between(1, 10)
			return newModel(c, d.between(-c, c), d.between(0.5, 2), d.between(0.05, 0.95), false)
		}},
		{"balanced", func(d draws) *Model {
			return newModel(20, 1, 1, d.between(0.02, 0.5), true).withContrast(d.between(0.5, 1.5))
		}},
		{"threshold", func(d draws) *Model {
			return newModel(d.between(2, 10), 1, 1, 0.5, false).withContrast(1 + d.logBetween(1e-8, 1e-2))
		}},
		{"balanced-threshold", func(d draws) *Model {
			return newModel(20, 1, 1, d.between(0.02, 0.5), true).withContrast(1 + d.sign()*d.logBetween(1e-8, 1e-2))
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			var s Solver
			d := draws{rand.New(rand.NewPCG(7, 0))}
			for b.Loop() {
				if _, err := s.Solve(c.model(d), tolerance); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
