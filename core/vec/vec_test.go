package vec

import (
	"math"
	"math/rand/v2"
	"testing"
)

// eachWidth runs test in plain Go and at every vector width that this CPU has.
func eachWidth(t *testing.T, test func(t *testing.T, random *rand.Rand)) {
	t.Helper()
	defer func() { lanes = widest() }()
	for _, lanes = range []int{1, 4, 8} {
		if lanes <= widest() {
			t.Run(Instructions(), func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
		}
	}
}

// guarded returns n draws between two zones of NaN, which spoil any sum that
// reads them. The test fails if anything writes to them.
func guarded(t *testing.T, n int, draw func() float64) []float64 {
	t.Helper()
	const zone = 2*Width + 1
	const mark = 0x7ff8dead0000beef
	all := make([]float64, n+2*zone)
	for i := range all {
		all[i] = math.Float64frombits(mark)
	}
	inside := all[zone : zone+n : zone+n]
	for i := range inside {
		inside[i] = draw()
	}
	t.Cleanup(func() {
		for i := range zone {
			if math.Float64bits(all[i]) != mark || math.Float64bits(all[zone+n+i]) != mark {
				t.Errorf("length %d: a guard zone was written", n)
			}
		}
	})
	return inside
}

// near fails the test unless got is within tolerance of want.
func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s = %.17g, want %.17g ± %.1g", what, got, want, tolerance)
	}
}
