package scalar

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"
)

func TestDescendEndsOnTheZero(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, shape := range []func(float64) float64{math.Sinh, math.Atan, math.Cbrt, math.Expm1, func(x float64) float64 { return math.Copysign(1, x) }} {
		for range 200 {
			zero, last := 3*random.NormFloat64(), math.NaN()
			x, err := Descend(func(x float64) (float64, error) { last = x; return -shape(x - zero), nil }, 0, 0.1, -50, 50, 1e-10)
			if err != nil || math.Abs(x-zero) > 1e-10 || x != last {
				t.Fatalf("got %v, last called at %v, want %v: %v", x, last, zero, err)
			}
		}
	}
}

func TestSearchesReportFailure(t *testing.T) {
	broken := errors.New("broken")
	for want, f := range map[error]Func{
		ErrSearch: func(float64) (float64, error) { return 1, nil },
		errNaN:    func(float64) (float64, error) { return math.NaN(), nil },
		broken:    func(float64) (float64, error) { return 1, broken },
	} {
		if _, err := Descend(f, 0, 1, -5, 5, 1e-9); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestMaximum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		peak := random.Float64() - 0.5
		f := Func(func(x float64) (float64, error) { return x - peak - math.Expm1(x-peak), nil })
		a, _ := f.At(-3)
		b, _ := f.At(0)
		c, _ := f.At(2)
		best, err := Maximum(f, a, b, c, func(_ Sample, rise float64) bool { return rise < 1e-12 })
		if err != nil || best.Y < -1e-12 {
			t.Fatalf("got %v, want the peak at %v: %v", best, peak, err)
		}
	}
}

func TestDerivativeMethodsAgreeWithTheClosedForm(t *testing.T) {
	slope := func(x float64) (float64, error) { return 2 - math.Exp(x), nil }
	newton, err1 := Newton(func(x float64) (float64, float64) { return math.Exp(x)/2 - 1, 2*math.Exp(-x) - 1 }, 5)
	secant, _, err2 := Secant(slope, 0, -1, 0, 20, func(x, move float64) (float64, bool) { return x + move, math.Abs(move) < 1e-10 })
	peak, err3 := SmoothMaximum(func(x float64) (float64, error) { return 2*x - math.Exp(x), nil }, 0, 1e-3)
	for i, x := range []float64{newton, secant, peak.X} {
		if err := errors.Join(err1, err2, err3); err != nil || !(math.Abs(x-math.Ln2) < 1e-9) {
			t.Errorf("method %d gave %v, want log 2: %v", i, x, err)
		}
	}
}
