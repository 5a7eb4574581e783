package sbm

import (
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/spectral"
)

func spinParams() []param {
	return []param{
		bind(func(in *inputs) *kernel.Value { return &in.sites }, kernel.Param{
			Name: "sites", Shape: kernel.Integer, Range: between(1, 100_000),
			Help: "solve --detail also samples this many rows of the limiting spin array",
		}),
		bind(func(in *inputs) *kernel.Value { return &in.replicas }, kernel.Param{
			Name: "replicas", Shape: kernel.Integer, Range: between(1, 64), Needs: []string{"sites"},
			Help: fmt.Sprintf("the columns of the spin array (default %d)", defaultReplicas),
		}),
	}
}

// details returns the tables of solve --detail.
func (s *solver) details(in *inputs, laws [][]spectral.Atom) []kernel.Detail {
	var tables []kernel.Detail
	for i, law := range laws {
		at, mass := kernel.Series{Name: "y", Symbol: "posterior mean y"}, kernel.Series{Name: "mass", Symbol: "probability"}
		table := kernel.Detail{Name: "law", Title: "Law of the posterior mean", Style: kernel.Atoms}
		switch {
		case len(s.model.labels) == 0:
			at.Name, at.Symbol, table.Title = "b", "posterior probability b", "Law of one community's posterior probability"
		case len(laws) == 2:
			table.Name, table.Title = table.Name+"_"+"xy"[i:i+1], table.Title+" on side "+"XY"[i:i+1]
		}
		for _, atom := range law {
			at.Values, mass.Values = append(at.Values, atom.At), append(mass.Values, atom.Mass)
		}
		table.Series = []kernel.Series{at, mass}
		tables = append(tables, table)
	}
	if in.sites.Set {
		tables = append(tables, s.spins(in, tables[0].Series[0].Values, tables[0].Series[1].Values))
	}
	return tables
}

// spins samples the limit of independent draws from the posterior, the paper's (S1) and (S2): each site
// takes a mean y from the law, and then independent labels with that mean.
func (s *solver) spins(in *inputs, means, masses []float64) kernel.Detail {
	random := rand.New(rand.NewPCG(uint64(int64(in.seed.Number)), 0))
	law, labels := distuv.NewCategorical(masses, random), s.model.labels
	series := []kernel.Series{{Name: "site"}, {Name: "y"}}
	for i := range int(numberOr(in.replicas, defaultReplicas)) {
		series = append(series, kernel.Series{Name: fmt.Sprint("replica_", i+1)})
	}
	for site := range int(in.sites.Number) {
		y := means[int(law.Rand())]
		series[0].Values, series[1].Values = append(series[0].Values, float64(site+1)), append(series[1].Values, y)
		for i := 2; i < len(series); i++ {
			label := labels[1]
			if random.Float64() < (y-labels[1])/(labels[0]-labels[1]) {
				label = labels[0]
			}
			series[i].Values = append(series[i].Values, label)
		}
	}
	return kernel.Detail{Name: "spins", Title: "A sample of the limiting spin array", Series: series, Style: kernel.Hidden}
}
