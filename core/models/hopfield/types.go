package hopfield

import (
	"fmt"
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/parisi"
)

// mostTypes covers eleven binary patterns.
const mostTypes = 1024

func typesKernel() kernel.Kernel {
	return kernel.Kernel{
		NewSolver: solverOf(solveTypes),
		Check:     checkTypes,
		Description: kernel.Description{
			Name: "hopfield-types", Version: version,
			Summary: "Hopfield slice with several binary patterns",
			Conventions: `With r binary patterns a site has one of 2^(r−1) equally common types: the signs of the other patterns against the first.
overlaps lists the spins' overlap with the first pattern within each type. t_phi leaves out the binary patterns' energy.`,
			Params: []kernel.Param{
				alphaParam(within(0, 100)), temperatureParam(),
				{Name: "overlaps", Symbol: "overlaps", Help: "the overlap within each type, at most 1024 of them", Shape: kernel.List, Required: true},
				{Name: "scale", Symbol: "scale of the overlaps", Help: "multiplies the overlaps", Default: kernel.Num(1)},
				stepsParam(), tolParam(),
			},
			Columns: append([]kernel.Column{number("t_phi", "TΦ", "T times Φ at these overlaps")}, supportColumns()...),
			Figures: []kernel.Figure{{Axes: []string{"scale", "alpha", "T"}, Value: "t_phi"}},
			Blocks:  []kernel.BlockRule{{Points: 8}},
		},
	}
}

func checkTypes(first kernel.Point, axes []string) ([]string, error) {
	overlaps := first[2].List
	if len(overlaps) == 0 || len(overlaps) > mostTypes {
		return nil, fmt.Errorf("overlaps has %d entries; give 1 to %d, such as overlaps=[0.9,0.1]", len(overlaps), mostTypes)
	}
	if largest := max(slices.Max(overlaps), -slices.Min(overlaps)); largest*math.Abs(first[3].Number) > 1 && !slices.Contains(axes, "scale") {
		return nil, fmt.Errorf("overlaps times scale reaches %g in size; each must lie in [-1, 1]", largest*math.Abs(first[3].Number))
	}
	return nil, nil
}

func solveTypes(s *parisi.Solver, req *kernel.Request, out *kernel.Result) error {
	alpha, t, scale := req.Point[0].Number, req.Point[1].Number, req.Point[3].Number
	p := parisi.Problem{Coupling: parisi.Hopfield{Alpha: alpha}, T: t, Steps: stepsOf(req.Point[4])}
	square := 0.0
	for _, overlap := range req.Point[2].List {
		m := math.Abs(scale * overlap)
		if m > 1 {
			return kernel.Outside("an overlap times scale is beyond [-1, 1]")
		}
		p.M, square = append(p.M, m), square+m*m
	}
	slices.Sort(p.M)
	goal := goalOf(req.Point[5].Number)
	goal.Field, goal.Bulk = math.Inf(1), math.Inf(1)
	found, err := solve(s, alpha, p, goal)
	if err != nil {
		return err
	}
	out.Values[0], out.Error = found.Value, found.Error
	support(out.Values[1:], &found, square/float64(len(p.M)))
	if alpha == 0 {
		return nil
	}
	return detail(s, p, 1, func(s *parisi.Solution) float64 { return pathRadius(alpha, t, s) }, req, out)
}
