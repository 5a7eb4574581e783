package hopfield

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/parisi"
)

// detail fills out.Tables for p, if they were asked for. See tables for radius.
func detail(s *parisi.Solver, p parisi.Problem, m float64, radius func(*parisi.Solution) float64, req *kernel.Request, out *kernel.Result) error {
	if !req.Detail {
		return nil
	}
	law, err := s.Law(p, goalOf(1e-9))
	if err == nil {
		out.Tables, err = tables(s, law, p.T, m, radius(&law.Solution))
	}
	return err
}

// nameState says that the tables are those of the state of lowest free energy, whose overlap is m.
func nameState(tables []kernel.Detail, m float64) []kernel.Detail {
	state, where := "the state with no retrieval", "m = 0"
	if m > 0 {
		state, where = "the retrieval state", fmt.Sprintf("m* = %.4g", m)
	}
	for i := range tables {
		tables[i].Title += ", " + where
	}
	return slices.Insert(tables, 0, kernel.Detail{
		Name: "state", Title: "These tables are of " + state + ", which has the lowest free energy", Style: kernel.Hidden,
		Series: []kernel.Series{{Name: "m", Symbol: "overlap m", Values: []float64{m}}},
	})
}

// pathRadius is αT times the optimal radius, which stays finite at T = 0.
func pathRadius(alpha, t float64, s *parisi.Solution) float64 { return alpha*t + 2*s.Energy }

// tables describes a law at a magnetisation with the sign of m. The spherical
// path y is the variance over radius, which is 0 for a model without one.
func tables(s *parisi.Solver, law *parisi.Law, t, m, radius float64) ([]kernel.Detail, error) {
	series := func(name, symbol string, factor float64, values []float64) kernel.Series {
		return kernel.Series{Name: name, Symbol: symbol, Values: floats.ScaleTo(make([]float64, len(values)), factor, values)}
	}
	variances := law.Variances()
	// Each row holds from its abscissa to the next, so a last row closes the staircase.
	closed := func(values []float64) []float64 { return append(slices.Clone(values), values[len(values)-1]) }
	var all []kernel.Detail
	if t > 0 {
		cumulative := append(series("", "", t, law.X).Values, 1)
		theta := series("theta", "θ", 1, append([]float64{0}, cumulative...))
		paths := []kernel.Series{theta, series("x", "overlap x(θ)", 1, closed(law.Q))}
		if radius > 0 {
			paths = append(paths, series("y", "spherical overlap y(θ)", 1/radius, closed(variances)))
		}
		all = []kernel.Detail{
			{Name: "law", Title: "Optimal law of the overlap", Style: kernel.Stairs, Series: []kernel.Series{
				series("q", "overlap q", 1, slices.Concat([]float64{0}, law.Q, []float64{1})),
				series("cumulative", "cumulative weight", 1, slices.Concat([]float64{0}, cumulative, []float64{1})),
			}},
			{Name: "paths", Title: "Overlap paths", Style: kernel.Stairs, Series: paths},
			{Name: "ising_path", Title: "Path of the Ising side", Style: kernel.Stairs, Series: []kernel.Series{
				theta, series("a", "a(θ)", 1/(2*t*t), closed(variances)),
			}},
		}
	} else {
		// All the weight is at q = 1, and only β times the rest of it is finite.
		all = []kernel.Detail{{Name: "law", Title: "Optimal law of the overlap at T = 0", Style: kernel.Stairs, Series: []kernel.Series{
			series("q", "overlap q", 1, append([]float64{0}, law.Q...)),
			series("beta_cumulative", "β × cumulative weight", 1, closed(append([]float64{0}, law.X...))),
		}}}
	}
	all = append(all, kernel.Detail{Name: "atoms", Title: "Variance of the local field at each atom", Style: kernel.Hidden, Series: []kernel.Series{
		series("q", "overlap q", 1, law.Q), series("variance", "variance", 1, variances),
	}})

	ys, density, err := s.LocalFields(law)
	if m < 0 {
		floats.Scale(-1, ys)
		slices.Reverse(ys)
		slices.Reverse(density)
	}
	if len(ys) > 0 {
		all = append(all, kernel.Detail{Name: "local_fields", Title: "Distribution of local fields", Series: []kernel.Series{
			series("local_field", "local field", 1, ys), series("density", "density", 1, density),
		}})
	}
	return all, err
}
