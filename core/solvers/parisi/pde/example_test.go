package pde_test

import (
	"fmt"
	"math"

	"github.com/phasescan/phasescan/core/solvers/parisi/pde"
)

// A step with x = β only adds βv/2 to T log 2cosh(y/T), so this case has a closed form.
func ExampleEvaluator() {
	const t, m = 0.5, 0.6
	e := pde.Evaluator{Resolution: pde.Fine}
	err := e.Evaluate(&pde.Staircase{DV: []float64{0.8}, X: []float64{1 / t}}, t, []float64{m}, pde.MomentsOnly)
	fmt.Printf("field %.10f = %.10f, overlap %.10f = m², %v\n", e.Fields[0], t*math.Atanh(m), e.Q0, err)
	// Output: field 0.3465735903 = 0.3465735903, overlap 0.3600000000 = m², <nil>
}
