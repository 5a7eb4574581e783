// Package sbm holds the block-model kernels.
package sbm

import "github.com/phasescan/phasescan/core/kernel"

// Kernels lists the package's kernels.
func Kernels() []kernel.Kernel { return nil }
