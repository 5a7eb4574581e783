// Package hopfield holds the kernels that rest on the Parisi solver.
package hopfield

import "github.com/phasescan/phasescan/core/kernel"

// Kernels lists the package's kernels.
func Kernels() []kernel.Kernel { return nil }
