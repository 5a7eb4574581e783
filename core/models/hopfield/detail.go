package hopfield

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/parisi"
)

// detail fills call.Tables for p, if they were asked for.
func detail(s *parisi.Solver, p parisi.Problem, m float64, call *kernel.Call) error {
	if !call.Detail {
		return nil
	}
	law, err := s.Law(p, tolerance(defaultTol))
	if err == nil {
		call.Tables, err = tables(s, law, m)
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

// tables describes a law at a magnetisation with the sign of m.
func tables(s *parisi.Solver, law *parisi.Law, m float64) ([]kernel.Detail, error) {
	t, radius := law.Problem.T, 0.0 // the spherical path y, if the model has one, is the variance over αT times the radius
	switch c := law.Problem.Covariance.(type) {
	case patterns:
		radius = c.alpha*t + 2*law.Energy
	case fixedRadius:
		radius = c.alpha * c.gamma
	}
	series := func(name, symbol string, factor float64, values []float64) kernel.Series {
		return kernel.Series{Name: name, Symbol: symbol, Values: floats.ScaleTo(make([]float64, len(values)), factor, values)}
	}
	// Each row holds from its abscissa to the next, so a last row closes the staircase.
	closed := func(values []float64) []float64 { return append(slices.Clone(values), values[len(values)-1]) }
	var all []kernel.Detail
	if t > 0 {
		cumulative := append(series("", "", t, law.X).Values, 1)
		theta := series("theta", "θ", 1, append([]float64{0}, cumulative...))
		paths := []kernel.Series{theta, series("x", "overlap x(θ)", 1, closed(law.Q))}
		if radius > 0 {
			paths = append(paths, series("y", "spherical overlap y(θ)", 1/radius, closed(law.V)))
		}
		all = []kernel.Detail{
			{Name: "law", Title: "Optimal law of the overlap", Style: kernel.Stairs, Series: []kernel.Series{
				series("q", "overlap q", 1, slices.Concat([]float64{0}, law.Q, []float64{1})),
				series("cumulative", "cumulative weight", 1, slices.Concat([]float64{0}, cumulative, []float64{1})),
			}},
			{Name: "paths", Title: "Overlap paths", Style: kernel.Stairs, Series: paths},
			{Name: "ising_path", Title: "Path of the Ising side", Style: kernel.Stairs, Series: []kernel.Series{
				theta, series("a", "a(θ)", 1/(2*t*t), closed(law.V)),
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
		series("q", "overlap q", 1, law.Q), series("variance", "variance", 1, law.V),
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
