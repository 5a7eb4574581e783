package coordinator

import (
	"fmt"
	"slices"
	"strings"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/internal/sweepfile"
)

// kernelKey names one version of a kernel.
func kernelKey(d *kernel.Description) string { return d.Name + " version " + d.Version }

func named(kernels []*kernel.Description, name string) *kernel.Description {
	if i := slices.IndexFunc(kernels, func(d *kernel.Description) bool { return d.Name == name }); i >= 0 {
		return kernels[i]
	}
	return nil
}

func mismatch(want, have *kernel.Description) error {
	return fmt.Errorf("the sweep needs %s, and the worker has version %s", kernelKey(want), have.Version)
}

// builtIns are the kernels of the coordinator's own program.
type builtIns []kernel.Kernel

func (b builtIns) find(name string) *kernel.Kernel {
	if i := slices.IndexFunc(b, func(k kernel.Kernel) bool { return k.Name == name }); i >= 0 {
		return &b[i]
	}
	return nil
}

// checkVersions refuses other versions of built-in kernels.
func (b builtIns) checkVersions(whose string, kernels ...*kernel.Description) error {
	for _, d := range kernels {
		if k := b.find(d.Name); k != nil && k.Version != d.Version {
			return fmt.Errorf("%s has %s, and the coordinator has version %s; use the same release of phasescan for both", whose, kernelKey(d), k.Version)
		}
	}
	return nil
}

// Resolve reads a draft against the kernels that a coordinator lists, and never guesses between two versions.
func Resolve(draft *sweepfile.Draft, kernels []*kernel.Description, with ...string) (*grid.Sweep, error) {
	d, err := sweepfile.FindKernel(kernels, draft.Kernel)
	if err != nil {
		return nil, fmt.Errorf("%w (a coordinator knows a plugin once a worker with that --plugin has joined)", err)
	}
	var versions []string
	for _, k := range kernels {
		if k.Name == d.Name {
			versions = append(versions, k.Version)
		}
	}
	if len(versions) > 1 {
		return nil, fmt.Errorf("workers offer %s in the versions %s; choose one with submit --plugin", d.Name, strings.Join(versions, " and "))
	}
	return draft.Resolve(kernels, with...)
}
