// Command curie-weiss is the mean-field Ising magnet, as a Go plugin.
package main

import (
	"math"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/worker/sdk"
)

var description = kernel.Description{
	Name:    "curie_weiss",
	Summary: "Spontaneous magnetisation: the largest root of m = tanh(Jm/T).",
	Params: []kernel.Param{
		{Name: "T", Symbol: "temperature T", Required: true, Range: kernel.Range{Min: kernel.Open(0)}},
		{Name: "J", Symbol: "coupling J", Default: kernel.Num(1)},
	},
	Columns: []kernel.Column{
		{Name: "m"},
		{Name: "instability"},
		{Name: "phase", Type: kernel.Category, Levels: []string{"paramagnet", "ferromagnet"}},
	},
	Lines: []kernel.Line{{Name: "curie", Label: "Curie line", Column: "instability", Level: 1, Between: [][2]string{{"paramagnet", "ferromagnet"}}}},
}

func solve(req *kernel.Request, out *kernel.Result) error {
	gain := req.Point[1].Number / req.Point[0].Number
	var low, high, phase float64
	if gain > 1 {
		high, phase = 1, 1
	}
	for high-low > 1e-12 {
		if m := (low + high) / 2; math.Tanh(gain*m) > m {
			low = m
		} else {
			high = m
		}
	}
	out.Values[0], out.Values[1], out.Values[2], out.Error = low, gain, phase, high-low
	return nil
}

func main() { sdk.Main(kernel.Kernel{Description: description, NewSolver: sdk.Func(solve)}) }
