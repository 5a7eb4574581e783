package cell_test

import (
	"fmt"
	"math"

	"github.com/phasescan/phasescan/internal/cell"
)

func ExampleReal() {
	for _, x := range []float64{0, math.Copysign(0, -1), -3, 0.1, 123456, 1e6, 1234567, 1e-7, math.Inf(-1), math.NaN()} {
		fmt.Print(cell.Real(x), ",")
	}
	// Output: 0.0,-0.0,-3.0,0.1,123456.0,1e+06,1.234567e+06,1e-07,-inf,,
}

func ExampleText() {
	fmt.Println(cell.Text("=SUM(A1)"), cell.Text("-1.5"), cell.Text("glass"))
	// Output: '=SUM(A1) -1.5 glass
}
