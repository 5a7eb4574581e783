package boundary_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/phasescan/phasescan/core/kernel"
	rt "github.com/phasescan/phasescan/internal/resulttest"
)

// unmeasured is a noisy kernel that takes a seed and has no _error column, as a simple plugin does.
func unmeasured(sigma float64, seed uint64, lines ...kernel.Line) *kernel.Kernel {
	k := rt.Noisy(sigma, seed, false)
	k.Params = append(k.Params, kernel.Param{Name: "seed", Shape: kernel.Integer, Default: kernel.Num(0)})
	k.Columns[1].Name, k.Lines = "spread", lines
	return k
}

// TestNoise wants one threshold whose error covers the truth, also from a kernel that never says unresolved.
func TestNoise(t *testing.T) {
	const runs = 200
	onset := kernel.Line{Name: "onset", Column: "signal", Between: [][2]string{{"low", "high"}}}
	for name, noisy := range map[string]func(float64, uint64) *kernel.Kernel{
		"careful":              func(sigma float64, seed uint64) *kernel.Kernel { return rt.Noisy(sigma, seed, true) },
		"guessing":             func(sigma float64, seed uint64) *kernel.Kernel { return rt.Noisy(sigma, seed, false) },
		"unmeasured":           func(sigma float64, seed uint64) *kernel.Kernel { return unmeasured(sigma, seed) },
		"unmeasured indicator": func(sigma float64, seed uint64) *kernel.Kernel { return unmeasured(sigma, seed, onset) },
	} {
		for _, sigma := range []float64{1e-4, 2e-3, 1e-2} {
			covered, single, points, width := 0, 0, 0, 0.0
			for seed := range uint64(runs) {
				r := rt.Sweep(t, noisy(sigma, seed), rt.Range("x", 0, 1, 21))
				curves := r.Refine(t)
				v := curves[0].Vertices[0]
				if points, width = points+r.Extra, width+v.Error; len(curves) == 1 {
					single++
				}
				if math.Abs(v.Point[0].Number-rt.Threshold(0)) <= v.Error {
					covered++
				}
			}
			report := fmt.Sprintf("%s, sigma %g: %d covered and %d single of %d, mean error %.2g, mean points %d", name, sigma, covered, single, runs, width/runs, points/runs)
			if t.Log(report); covered < runs*96/100 || single < runs || width/runs > 5*sigma+3e-3 || points > 25*runs {
				t.Error("that is not good enough")
			}
		}
	}
}

func TestNoisyCurveIsWhole(t *testing.T) {
	r := rt.Sweep(t, rt.Noisy(0.01, 1, true), rt.Range("x", 0, 1, 21), rt.Range("y", 0, 1, 11))
	if curves := r.Refine(t); len(curves) != 1 || len(curves[0].Vertices) < 11 {
		t.Errorf("got\n%s", r.Lines)
	}
}

// checkOneLine wants a single threshold from each of many seeds, which nearly always covers the truth.
func checkOneLine(t *testing.T, points int64, noisy func(seed uint64) *kernel.Kernel) {
	t.Helper()
	const runs = 200
	covered := 0
	for seed := range uint64(runs) {
		r := rt.Sweep(t, noisy(seed), rt.Range("x", 0, 1, points))
		curves := r.Refine(t)
		if len(curves) != 1 {
			t.Fatalf("seed %d on %d points gave\n%s", seed, points, r.Lines)
		}
		if v := curves[0].Vertices[0]; math.Abs(v.Point[0].Number-rt.Threshold(0)) <= v.Error {
			covered++
		}
	}
	if covered < runs*96/100 {
		t.Errorf("on %d points, %d of %d errors cover the threshold", points, covered, runs)
	}
}

func TestNoiseWiderThanTheGridGivesOneLine(t *testing.T) {
	for _, points := range []int64{2, 11, 101, 401} {
		checkOneLine(t, points, func(seed uint64) *kernel.Kernel { return unmeasured(0.05, seed) })
		checkOneLine(t, points, func(seed uint64) *kernel.Kernel { return rt.Noisy(0.05, seed, true) })
	}
}

func normal(seed uint64, x float64) *rand.Rand {
	return rand.New(rand.NewPCG(seed, math.Float64bits(x)))
}

// TestAnUnsureFlagKeepsItsLine has a flag that is left empty by a run that has not settled, as is likely near a spinodal.
func TestAnUnsureFlagKeepsItsLine(t *testing.T) {
	d := kernel.Description{
		Name: "branches", Params: []kernel.Param{{Name: "x"}},
		Columns: []kernel.Column{{Name: "v"}, {Name: "v_error"}, {Name: "two", Type: kernel.Flag}, {Name: "phase", Type: kernel.Category, Levels: []string{"only"}}},
		Lines:   []kernel.Line{{Name: "spinodal", Column: "two"}},
	}
	for _, points := range []int64{2, 11, 101} {
		checkOneLine(t, points, func(seed uint64) *kernel.Kernel {
			return rt.New(d, func(p kernel.Point, out *kernel.Result) error {
				x, random := p[0].Number-rt.Threshold(0), normal(seed, p[0].Number)
				copy(out.Values, []float64{1, 0.1, 0, 0})
				if x+0.02*random.NormFloat64() > 0 {
					out.Values[2] = 1
				}
				if math.Abs(x) < 0.06 && random.IntN(2) == 0 {
					out.Values[2] = math.NaN()
				}
				return nil
			})
		})
	}
}

// seeded is a Monte Carlo kernel of x and y with the phases a and b.
func seeded(isB func(x, y float64) bool) *kernel.Kernel {
	k := phases([]string{"a", "b"}, func(x, y float64) int { return map[bool]int{true: 1}[isB(x, y)] })
	k.Params = append(k.Params, kernel.Param{Name: "seed", Shape: kernel.Integer, Default: kernel.Num(0)})
	return k
}

func TestANoisyPhaseOnOnePointOfTheGridIsKept(t *testing.T) {
	for seed := range uint64(100) {
		// The grid's point 0.5 lies at the middle of the phase, or at its very edge.
		for _, lower := range []float64{0.47, 0.499} {
			r := rt.Sweep(t, seeded(func(x, _ float64) bool {
				x += 1e-4 * normal(seed, x).NormFloat64()
				return x > lower && x < lower+0.06
			}), rt.Range("x", 0, 1, 11))
			curves := r.Refine(t)
			if len(curves) != 2 || math.Abs(curves[0].Vertices[0].Point[0].Number-lower) > curves[0].Vertices[0].Error {
				t.Fatalf("seed %d gave\n%s", seed, r.Lines)
			}
		}
	}
}

func TestAStrayPointIsNoPhase(t *testing.T) {
	r := rt.Sweep(t, seeded(func(x, _ float64) bool { return x == 0.5 }), rt.Range("x", 0, 1, 11))
	if len(r.Refine(t)) != 0 || !strings.Contains(r.Note, "noise") {
		t.Errorf("got\n%s%s", r.Lines, r.Note)
	}
}
