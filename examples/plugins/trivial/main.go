// Command trivial is a plugin whose kernels cost next to nothing, for timing the engine.
package main

import (
	"math"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/worker/sdk"
)

func describe(name, summary string) kernel.Description {
	return kernel.Description{
		Name: name, Version: "1", Summary: summary,
		Params: []kernel.Param{
			{Name: "x", Required: true},
			{Name: "blocks", Help: "points in a block: 4096, or one", Shape: kernel.Word, Words: []string{"large", "single"}, Default: kernel.Named("large")},
		},
		Columns: []kernel.Column{{Name: "y"}},
		Blocks:  []kernel.BlockRule{{When: kernel.Condition{{Param: "blocks", Word: "large"}}, Points: 4096}},
	}
}

func square(req *kernel.Request, out *kernel.Result) error {
	x := req.Point[0].Number
	out.Values[0] = x * x
	return nil
}

func noise(req *kernel.Request, out *kernel.Result) error {
	const odd = 0x9e3779b97f4a7c15
	bits := math.Float64bits(req.Point[0].Number) * odd
	out.Values[0] = float64(int64((bits ^ bits>>32) * odd))
	return nil
}

func main() {
	sdk.Main(
		kernel.Kernel{Description: describe("trivial", "The square of x"), NewSolver: sdk.Func(square)},
		kernel.Kernel{Description: describe("noise", "A hash of x, which cannot be compressed"), NewSolver: sdk.Func(noise)},
	)
}
