package population_test

import (
	"fmt"
	"log"

	"github.com/phasescan/phasescan/core/solvers/population"
)

// In planted colouring with four colours, an informed fixed point appears before the Kesten–Stigum point.
func ExampleSolver_Thresholds() {
	// These rates give the mean degree 1, so that u is the mean degree.
	const r = 4.0 / 3
	family := &population.Family{Control: population.ByDegree, Model: population.Model{
		Rates: [][]float64{{0, r, r, r}, {r, 0, r, r}, {r, r, 0, r}, {r, r, r, 0}},
		Sides: []population.Side{{Prior: []float64{0.25, 0.25, 0.25, 0.25}}},
	}}
	var solver population.Solver
	t, err := solver.Thresholds(family, population.Settings{Members: 5000})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("spinodal %.2f, first order %.2f, Kesten–Stigum %.2f\n", t.Spinodal.Value, t.FirstOrder.Value, t.KestenStigum.Value)
	// Output: spinodal 8.35, first order 8.46, Kesten–Stigum 9.00
}
