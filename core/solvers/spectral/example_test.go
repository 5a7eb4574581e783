package spectral_test

import (
	"fmt"
	"log"

	"github.com/phasescan/phasescan/core/solvers/spectral"
)

// Two equal communities, with c_in = 5.2 and c_out = 0.8.
func ExampleSolver_Solve() {
	model := spectral.FromRates(0.5, [2][2]float64{{5.2, 0.8}, {0.8, 5.2}}, 1)
	var solver spectral.Solver
	solution, err := solver.Solve(model, 1e-9)
	if err != nil {
		log.Fatal(err)
	}
	best := solution.FixedPoints[solution.Best]
	fmt.Printf("%v: mutual information %.6f, overlap %.5f\n", solution.Path.Regime, best.Information, best.Overlaps[0])
	// Output: generic: mutual information 0.432710, overlap 0.52737
}

// A small dense community, whose nodes have the same mean degree as the rest, has a hard phase.
func ExampleSolver_Thresholds() {
	inTime := func(t float64) *spectral.Model {
		return spectral.FromRates(0.1, [2][2]float64{{5.5, 0.5}, {0.5, 9.5 / 9}}, t)
	}
	var solver spectral.Solver
	found, err := solver.Thresholds(inTime, 2, 8)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("spinodal %.4f, first order %.4f, Kesten–Stigum %.4f\n", found.Spinodal, found.FirstOrder, found.Algorithmic)
	// Output: spinodal 3.8640, first order 3.8742, Kesten–Stigum 4.0000
}
