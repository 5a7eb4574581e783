package resulttest

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/phasescan/phasescan/core/kernel"
)

// The lines of Magnet, each as a function that is zero on it.
var (
	Glass   = func(x, y float64) float64 { return y - 1 - math.Sqrt(x) }
	Well    = func(x, y, s float64) float64 { return 1 - y - math.Sqrt(x/(0.14*s)) }
	Depth   = func(x, y, s float64) float64 { return 1 - y - math.Sqrt(x/(0.05*s)) }
	Replica = func(x, y float64) float64 { return 1 - (0.002+1.2*x*x)/y }
)

// Magnet is a caricature of the Hopfield model on the plane of x and y, stretched
// by s. It is outside its domain where x > edge·(1 + y), and fails where y = fail.
func Magnet() *kernel.Kernel {
	const paramagnet, glass, metastable, stable = "paramagnet", "spin_glass", "metastable_retrieval", "stable_retrieval"
	d := kernel.Description{
		Name: "magnet", Version: "1",
		Params: []kernel.Param{
			{Name: "x", Symbol: "load α", Default: kernel.Num(0.1)},
			{Name: "y", Symbol: "temperature T", Default: kernel.Num(0.3)},
			{Name: "s", Symbol: "stretch s_0", Default: kernel.Num(1)},
			{Name: "m", Symbol: "overlap m"},
			{Name: "edge"},
			{Name: "fail"},
			{Name: "steps", Shape: kernel.Integer, Words: []string{"full"}, Default: kernel.Named("full")},
			{Name: "mu", Shape: kernel.Table, Width: 2},
		},
		Columns: []kernel.Column{
			{Name: "height", Symbol: "height TΛ"},
			{Name: kernel.PhaseColumn, Type: kernel.Category, Levels: []string{paramagnet, glass, metastable, stable}},
			{Name: "glass"}, {Name: "margin"}, {Name: "depth"}, {Name: "replicon"},
			{Name: "cold", Type: kernel.Flag},
		},
		Lines: []kernel.Line{
			{Name: "glass", Label: "T_g = 1 + √α", Column: "glass", Between: [][2]string{{paramagnet, glass}}},
			{Name: "capacity", Label: "capacity α_c", Column: "margin", Between: [][2]string{{glass, metastable}}},
			{Name: "first_order", Label: "first order α_M", Column: "depth", Between: [][2]string{{metastable, stable}}},
			{Name: "at", Label: "de Almeida–Thouless", Column: "replicon"},
		},
		Figures: []kernel.Figure{{Axes: []string{"x", "y"}, Value: kernel.PhaseColumn, Landscape: "m", Profile: "height"}},
		Blocks:  []kernel.BlockRule{{Points: 64}},
	}
	return New(d, func(p kernel.Point, out *kernel.Result) error {
		x, y, s, m := p[0].Number, p[1].Number, p[2].Number, p[3].Number
		switch {
		case p[4].Set && x > p[4].Number*(1+y):
			return kernel.Outside("x is too large")
		case p[5].Set && y == p[5].Number:
			return errors.New("=SUM(A1), \"<b>bad</b>\"\nsecond line")
		}
		v := out.Values
		v[0] = -y + x/3 + p[6].Number/50 + m*m*(Depth(x, y, s)/10-(1-m*m)*(1-m*m)/5)
		v[1], v[2], v[3], v[6], out.Error = 0, Glass(x, y), Well(x, y, s), 0, 1e-10
		if v[2] < 0 {
			v[1] = 1
		}
		if v[3] > 0 {
			if v[1], v[4] = 2, Depth(x, y, s); v[4] > 0 {
				v[1] = 3
			}
			if y > 0 {
				v[5] = Replica(x, y)
			}
		}
		if y < 0.5 {
			v[6] = 1
		}
		return nil
	})
}

// Threshold is where the phase of Noisy changes along x.
func Threshold(y float64) float64 { return 0.3137 + 0.4*y*y }

// Noisy is a Monte Carlo kernel whose signal, x − Threshold(y), has noise sigma. A
// careful one says unresolved within 2.5 sigma of zero, and any other guesses.
func Noisy(sigma float64, seed uint64, careful bool) *kernel.Kernel {
	d := kernel.Description{
		Name: "noisy", Version: "1",
		Params: []kernel.Param{{Name: "x"}, {Name: "y", Default: kernel.Num(0)}},
		Columns: []kernel.Column{
			{Name: "signal"}, {Name: "signal_error"},
			{Name: kernel.PhaseColumn, Type: kernel.Category, Levels: []string{"low", "high", kernel.Unresolved}},
		},
	}
	return New(d, func(p kernel.Point, out *kernel.Result) error {
		x, y := p[0].Number, p[1].Number
		noise := rand.New(rand.NewPCG(seed<<32^math.Float64bits(y), math.Float64bits(x))).NormFloat64()
		signal := x - Threshold(y) + sigma*noise
		out.Values[0], out.Values[1], out.Values[2] = signal, sigma, 0
		if careful && math.Abs(signal) < 2.5*sigma {
			out.Values[2] = 2
		} else if signal > 0 {
			out.Values[2] = 1
		}
		return nil
	})
}
