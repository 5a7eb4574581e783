package models_test

import (
	"fmt"

	"github.com/phasescan/phasescan/core/models"
)

func ExampleKernels() {
	first := models.Kernels()[0]
	fmt.Println(first.Name, "takes", first.Params[0].Name, "and", first.Params[1].Name)
	// Output: hopfield takes alpha and T
}
