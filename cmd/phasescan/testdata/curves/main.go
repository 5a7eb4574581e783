// Command curves is a plugin with an array column, whose length is CURVES_LENGTH or else 3.
package main

import (
	"cmp"
	"os"
	"strconv"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/worker/sdk"
)

type parameters struct{ slope, offset kernel.Value }

type answer struct {
	line   []float64
	margin float64
}

func main() {
	length, err := strconv.Atoi(cmp.Or(os.Getenv("CURVES_LENGTH"), "3"))
	if err != nil {
		panic(err)
	}
	sdk.Main(kernel.Model[parameters, answer]{
		Description: kernel.Description{
			Name: "curves", Version: strconv.Itoa(length), Repeatable: true, Along: "slope",
			Lines:  []kernel.Line{{Name: "level", Column: "margin"}},
			Blocks: []kernel.BlockRule{{Points: 1000}},
		},
		Inputs: []kernel.Input[parameters]{
			{Param: kernel.Param{Name: "slope", Required: true}, Field: func(p *parameters) *kernel.Value { return &p.slope }},
			{Param: kernel.Param{Name: "offset", Default: kernel.Num(0)}, Field: func(p *parameters) *kernel.Value { return &p.offset }},
		},
		Outputs: []kernel.Output[answer]{
			{Column: kernel.Column{Name: "y", Length: length}, Array: func(a *answer) []float64 { return a.line }},
			{Column: kernel.Column{Name: "margin"}, Cell: func(a *answer) float64 { return a.margin }},
		},
		NewSolver: func() func(*parameters, *kernel.Call, *answer) error {
			line := make([]float64, length)
			return func(p *parameters, _ *kernel.Call, a *answer) error {
				for i := range line {
					line[i] = p.offset.Number + p.slope.Number*float64(i)
				}
				if a.line, a.margin = line, p.slope.Number-0.75; p.slope.Number < 0 {
					a.line = line[1:]
				}
				return nil
			}
		},
	}.Kernel())
}
