package kernel_test

import (
	"fmt"
	"math"

	"github.com/phasescan/phasescan/core/kernel"
)

// A free spin in a field, whose parameters and columns may be listed in any order.
func ExampleModel() {
	type point struct{ T, h kernel.Value }
	type answer struct{ magnetisation float64 }
	k := kernel.Model[point, answer]{
		Description: kernel.Description{Name: "spin", Version: "1", Summary: "one Ising spin in a field"},
		Inputs: []kernel.Input[point]{
			{Param: kernel.Param{Name: "T", Required: true}, Field: func(p *point) *kernel.Value { return &p.T }},
			{Param: kernel.Param{Name: "h", Default: kernel.Num(1)}, Field: func(p *point) *kernel.Value { return &p.h }},
		},
		Outputs: []kernel.Output[answer]{
			{Column: kernel.Column{Name: "magnetisation"}, Cell: func(a *answer) float64 { return a.magnetisation }},
		},
		NewSolver: func() func(*point, *kernel.Call, *answer) error {
			return func(p *point, _ *kernel.Call, a *answer) error {
				if p.T.Number <= 0 {
					return kernel.Outside("T must be positive")
				}
				a.magnetisation = math.Tanh(p.h.Number / p.T.Number)
				return nil
			}
		},
	}.Kernel()

	// The engine does the rest.
	request := kernel.Request{Point: kernel.Point{kernel.Num(2), kernel.Num(1)}, Want: []bool{true}}
	result := kernel.Result{Values: make([]float64, len(k.Columns))}
	err := k.NewSolver().Solve(&request, &result)
	fmt.Printf("%s = %.6f, %v\n", k.Columns[0].Name, result.Values[0], err)
	// Output: magnetisation = 0.462117, <nil>
}
