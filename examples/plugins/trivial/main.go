// Command trivial is a plugin whose kernel costs next to nothing, for timing the engine.
package main

import (
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/worker/sdk"
)

var description = kernel.Description{
	Name: "trivial", Version: "1", Summary: "The square of x",
	Params: []kernel.Param{
		{Name: "x", Required: true},
		{Name: "blocks", Help: "points in a block: 4096, or one", Shape: kernel.Word, Words: []string{"large", "single"}, Default: kernel.Named("large")},
	},
	Columns: []kernel.Column{{Name: "y"}},
	Blocks:  []kernel.BlockRule{{When: kernel.Condition{{Param: "blocks", Word: "large"}}, Points: 4096}},
}

func square(req *kernel.Request, out *kernel.Result) error {
	x := req.Point[0].Number
	out.Values[0] = x * x
	return nil
}

func main() { sdk.Main(kernel.Kernel{Description: description, NewSolver: sdk.Func(square)}) }
