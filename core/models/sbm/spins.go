package sbm

import (
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/spectral"
)

// The limits keep the spin array within one message from the kernel.
const (
	maxSites        = 100_000
	maxReplicas     = 64
	defaultReplicas = 4
)

func spinParams() []param {
	return []param{
		bind(func(in *inputs) *kernel.Value { return &in.sites }, kernel.Param{
			Name: "sites", Shape: kernel.Integer, Range: between(1, maxSites),
			Help: "solve --detail also samples this many rows of the limiting spin array",
		}),
		bind(func(in *inputs) *kernel.Value { return &in.replicas }, kernel.Param{
			Name: "replicas", Shape: kernel.Integer, Range: between(1, maxReplicas), Needs: []string{"sites"},
			Help: fmt.Sprintf("the columns of the spin array (default %d)", defaultReplicas),
		}),
	}
}

func (in *inputs) random() *rand.Rand { return rand.New(rand.NewPCG(uint64(int64(in.seed.Number)), 0)) }

// drawAtoms returns independent values from a law.
func drawAtoms(law []spectral.Atom, count int, random *rand.Rand) (values []float64) {
	masses := make([]float64, len(law))
	for i, atom := range law {
		masses[i] = atom.Mass
	}
	atoms := distuv.NewCategorical(masses, random)
	for range count {
		values = append(values, law[int(atoms.Rand())].At)
	}
	return values
}

// spinTables samples the limit of independent draws from the posterior, the paper's (S1) and (S2): each site has
// a belief from the fixed point, and then independent labels from that belief. Labels with no value count from 1.
func (m *model) spinTables(in *inputs, beliefs [][][]float64, random *rand.Rand) (tables []kernel.Detail) {
	if !in.sites.Set {
		return nil
	}
	replicas := int(numberOr(in.replicas, defaultReplicas))
	for side := range m.sides {
		table := m.sideTable(side, "spins", "A sample of the limiting spin array", kernel.Hidden)
		labels := m.labels
		if table.Series = []kernel.Series{{Name: "site"}, {Name: "y"}}; len(labels) == 0 {
			q := len(m.sides[side].prior)
			labels, table.Series = floats.Span(make([]float64, q), 1, float64(q)), append(table.Series[:1], numbered("b_", q)...)
		}
		table.Series = append(table.Series, numbered("replica_", replicas)...)
		for site, belief := range beliefs[side] {
			row := append([]float64{float64(site + 1)}, belief...)
			if len(m.labels) > 0 {
				row = append(row[:1], floats.Dot(belief, labels))
			}
			posterior := distuv.NewCategorical(belief, random)
			for range replicas {
				row = append(row, labels[int(posterior.Rand())])
			}
			addRow(&table, row...)
		}
		tables = append(tables, table)
	}
	return tables
}

func numbered(prefix string, count int) (series []kernel.Series) {
	for i := range count {
		series = append(series, kernel.Series{Name: fmt.Sprint(prefix, i+1)})
	}
	return series
}
