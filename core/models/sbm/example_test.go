package sbm_test

import (
	"context"
	"fmt"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/models/sbm"
)

// Two equal communities, with c_in = 5.2 and c_out = 0.8.
func ExampleKernels() {
	k := sbm.Kernels()[0]
	sweep, err := grid.New(&k.Description, grid.Spec{
		Fixed: []grid.Setting{{Name: "c", Value: kernel.Num(3)}, {Name: "delta", Value: kernel.Num(2.2)}},
	})
	if err != nil {
		panic(err)
	}
	rows, err := grid.NewDriver(sweep, k.NewSolver).Solve(context.Background(), grid.Task{Points: []kernel.Point{sweep.Point(0, nil)}})
	if err != nil {
		panic(err)
	}
	for _, name := range []string{"mutual_information", "overlap"} {
		fmt.Printf("%s %.6f\n", name, rows.Values[sweep.Column(name)][0])
	}
	// Output:
	// mutual_information 0.432710
	// overlap 0.527368
}
