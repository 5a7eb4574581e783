// Package sbm holds the block-model kernels: sbm, sbm-bipartite and potts. It reads
// their parameters into one model, has package spectral or package population follow
// the map from both starts, and chooses between the two fixed points.
package sbm

import (
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/population"
	"github.com/phasescan/phasescan/core/solvers/spectral"
)

// version is that of every kernel here, since they share their solvers.
const version = "2"

// Kernels lists the package's kernels.
func Kernels() []kernel.Kernel {
	return []kernel.Kernel{sbmFamily().kernel(), bipartiteFamily().kernel(), pottsFamily().kernel()}
}

// family is what sets one kernel apart from the others.
type family struct {
	name, summary, conventions string

	params     []param
	quantities []quantity
	// sampled is when the method is population dynamics.
	sampled kernel.Condition
	figures []kernel.Figure
	// read fills in the model from the parameters, or says why they are outside its domain.
	read func(in *inputs, m *model) error
	// check is Kernel.Check, for what is particular to the family.
	check func(in *inputs, axes []string) (notes []string, err error)

	columns []column
}

func (f *family) kernel() kernel.Kernel {
	d := kernel.Description{
		Name: f.name, Version: version, Summary: f.summary, Conventions: f.conventions + "\n\n" + conventionsTable,
		Figures: f.figures, Lines: lines(),
	}
	for _, p := range f.params {
		d.Params = append(d.Params, p.Param)
	}
	f.columns = columnsOf(f.quantities, f.sampled)
	for _, c := range f.columns {
		d.Columns = append(d.Columns, c.Column)
	}
	if len(f.sampled) > 0 {
		// Nothing passes from one point to the next, so a block only spreads the engine's cost.
		d.Blocks = []kernel.BlockRule{{When: f.sampled, Points: 1}, {Points: 64}}
	}
	return kernel.Kernel{
		Description: d,
		NewSolver:   func() kernel.Solver { return &solver{family: f} },
		Check: func(first kernel.Point, axes []string) ([]string, error) {
			var in inputs
			in.read(f.params, first)
			if err := f.checkMethod(&in, axes); err != nil {
				return nil, err
			}
			return f.check(&in, axes)
		},
	}
}

// solver solves the points of one family. It keeps scratch space, but no warm start.
type solver struct {
	*family
	in         inputs
	model      model
	two        spectral.Model
	spectral   spectral.Solver
	population population.Solver
}

func (*solver) Reset() {}

func (s *solver) Solve(req *kernel.Request, out *kernel.Result) error {
	s.in.read(s.params, req.Point)
	s.model.clear()
	if err := s.read(&s.in, &s.model); err != nil {
		return err
	}
	if err := s.model.checkDomain(); err != nil {
		return err
	}
	solve := s.solveSpectrally
	if s.sampling(&s.in) {
		solve = s.sample
	}
	a, err := solve(req)
	if err != nil {
		return err
	}
	cells := a.cells(&s.model)
	if s.wants(req, trialFreeEnergy) {
		s.addWitnesses(&cells)
	}
	for i, c := range s.columns {
		if out.Values[i] = cells[c.quantity].Value; c.isError {
			out.Values[i] = cells[c.quantity].Error
		}
	}
	out.Error = cells[mutualInformation].Error
	if req.Detail {
		out.Tables = s.details(a.best.laws)
	}
	return nil
}

// wants reports whether the family has this quantity, and the request will read it.
func (f *family) wants(req *kernel.Request, q quantity) bool {
	i := slices.Index(f.quantities, q)
	return i >= 0 && req.Want[i]
}
