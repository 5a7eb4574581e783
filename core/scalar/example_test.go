package scalar_test

import (
	"fmt"
	"math"

	"github.com/phasescan/phasescan/core/scalar"
)

// The Curie–Weiss magnetisation solves m = tanh(m/T), here at T = ½.
func ExampleDescend() {
	m, err := scalar.Descend(func(m float64) (float64, error) { return math.Tanh(2*m) - m, nil }, 0.5, 0.1, 0, 1, 1e-12)
	fmt.Printf("%.6f %v\n", m, err)
	// Output: 0.957504 <nil>
}
