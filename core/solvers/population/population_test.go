package population

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestAliasTablesHoldThePoissonLaw(t *testing.T) {
	for _, mean := range []float64{1e-6, 0.3, 3, 8, 8.1, 1000} {
		d := newDegrees(mean)
		var chances [cells]float64
		for cell := range cells {
			kept := float64(d.threshold[cell]) / (1 << (32 - cellBits))
			chances[cell] += kept / cells
			chances[d.alias[cell]] += (1 - kept) / cells
		}
		for count, chance := range chances {
			if want := (distuv.Poisson{Lambda: mean / float64(d.pieces)}).Prob(float64(count)); math.Abs(chance-want) > 1e-8 {
				t.Errorf("mean %g: a piece is %d with chance %g, want %g", mean, count, chance, want)
			}
		}
	}
}

func TestErrorsAllowForCorrelation(t *testing.T) {
	const runs, length = 1000, 600
	random := rand.New(rand.NewPCG(1, 2))
	for _, correlation := range []float64{0, 0.5, 0.85} {
		squares := 0.0
		for range runs {
			series, x := make([]float64, length), random.NormFloat64()
			for i := range series {
				x = correlation*x + math.Sqrt(1-correlation*correlation)*random.NormFloat64()
				series[i] = x
			}
			s := summarise(series)
			squares += s.mean * s.mean / (s.sampling() * s.sampling())
		}
		if rms := math.Sqrt(squares / runs); math.Abs(rms-1) > 0.12 {
			t.Errorf("correlation %g: means lie %.2f errors from the truth, want 1", correlation, rms)
		}
	}
}

func TestADriftIsNotEquilibrium(t *testing.T) {
	random, series := rand.New(rand.NewPCG(1, 2)), make([]float64, 300)
	for i := range series {
		series[i] = 3*math.Exp(-float64(i)/100) + random.NormFloat64()
	}
	if s := summarise(series); s.long() {
		t.Errorf("got %+v", s)
	}
}

func TestARunIgnoresWhatTheSolverDidBefore(t *testing.T) {
	settings := Settings{Members: 1000, Progress: carryOn}
	var used Solver
	var branches [3]Branch
	for i, c := range []struct {
		solver *Solver
		model  *Model
	}{{&used, planted(4, 6, 0.6)}, {&used, planted(3, 5, 0.7)}, {new(Solver), planted(3, 5, 0.7)}} {
		var err error
		if branches[i], err = c.solver.Run(c.model, settings, false, true); err != nil {
			t.Fatal(err)
		}
	}
	if !reflect.DeepEqual(branches[1], branches[2]) {
		t.Errorf("a used solver gives %+v, and a new one %+v", branches[1], branches[2])
	}
	mass, mean := 0.0, 0.0
	for _, bin := range branches[1].Laws[0] {
		mass, mean = mass+bin.Mass, mean+bin.Mass*bin.At
	}
	if math.Abs(mass-1) > 1e-9 || math.Abs(mean-1.0/3) > 0.02 {
		t.Errorf("the law has mass %g and mean %g, want 1 and 1/3", mass, mean)
	}
}

func TestProgressEndsEvenOneLongSweep(t *testing.T) {
	stop := errors.New("stop")
	_, err := new(Solver).Run(planted(2, 1e6, 0.01), Settings{Members: 1e5, Progress: func() error { return stop }}, true, false)
	if !errors.Is(err, stop) {
		t.Errorf("got %v", err)
	}
}
