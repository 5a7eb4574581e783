package population

import (
	"math"
	"math/rand/v2"
	"testing"
)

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
