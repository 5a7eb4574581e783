// Package sbm holds the block-model kernels: sbm, sbm-bipartite and potts. It reads
// their parameters into one model, has package spectral or package population follow
// the map from both starts, and chooses between the two fixed points.
//
// "The paper" is "Critical point representation of the mutual information in the sparse stochastic block model".
package sbm

import (
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/population"
	"github.com/phasescan/phasescan/core/solvers/spectral"
)

// version is that of every kernel here, since they share their solvers.
const version = "3"

// spectralBlock is the number of points that spread the engine's cost over a few milliseconds of work.
const spectralBlock = 64

// Kernels lists the package's kernels.
func Kernels() []kernel.Kernel { return []kernel.Kernel{sbmKernel(), bipartiteKernel(), pottsKernel()} }

// reader fills in the model from the parameters, or says why they are outside its domain.
type reader func(in *inputs, m *model) error

// blockKernel adds what the kernels share. The method is population dynamics where the condition sampled holds.
func blockKernel(k kernel.Model[inputs, answer], sampled kernel.Condition, columns []column, read reader) kernel.Kernel {
	k.Version, k.Lines, k.Outputs = version, lines(), outputs(sampled, columns)
	k.Conventions += "\n\n" + conventionsTable
	if len(sampled) > 0 {
		k.Blocks = []kernel.BlockRule{{When: sampled, Points: 1}, {Points: spectralBlock}}
	}
	k.NewSolver = func() func(*inputs, *kernel.Call, *answer) error { return (&solver{read: read}).solve }
	return k.Kernel()
}

// solver solves the points of one kernel. It keeps scratch space, but no warm start.
type solver struct {
	read       reader
	model      model
	two        spectral.Model
	spectral   spectral.Solver
	population population.Solver
}

func (s *solver) solve(in *inputs, call *kernel.Call, a *answer) (err error) {
	s.model.clear()
	if err := s.read(in, &s.model); err != nil {
		return err
	}
	if err := s.model.checkDomain(); err != nil {
		return err
	}
	if in.sampled() {
		*a, err = s.sample(in, call)
	} else {
		*a, err = s.solveSpectrally(in, call)
	}
	if err != nil {
		return err
	}
	a.model, call.Error = &s.model, a.best.information.Error
	if len(s.model.sides) == 2 {
		a.trials = s.trials()
	}
	if call.Detail {
		call.Tables = s.details(in, a.best.laws)
	}
	return nil
}
