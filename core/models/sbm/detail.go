package sbm

import (
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/spectral"
)

// densityPoints is the number of values of x in [−1, 1] at which the derivative density is given.
const densityPoints = 101

// sideTable returns an empty table, whose name and title say which side it is for if there are two.
func (m *model) sideTable(side int, name, title string, style kernel.Style) kernel.Detail {
	if len(m.sides) == 2 {
		name, title = name+"_"+"xy"[side:side+1], title+" on side "+"XY"[side:side+1]
	}
	return kernel.Detail{Name: name, Title: title, Style: style}
}

// addRow appends a value to each series.
func addRow(table *kernel.Detail, values ...float64) {
	for i := range table.Series {
		table.Series[i].Values = append(table.Series[i].Values, values[i])
	}
}

func (m *model) lawTables(laws [][]spectral.Atom) (tables []kernel.Detail) {
	at, title := kernel.Series{Name: "y", Symbol: "posterior mean y"}, "Law of the posterior mean"
	if len(m.labels) == 0 {
		at, title = kernel.Series{Name: "b", Symbol: "posterior probability b"}, "Law of the first community's posterior probability"
	}
	for side, law := range laws {
		table := m.sideTable(side, "law", title, kernel.Atoms)
		table.Series = []kernel.Series{at, {Name: "mass", Symbol: "probability"}}
		for _, atom := range law {
			addRow(&table, atom.At, atom.Mass)
		}
		tables = append(tables, table)
	}
	return tables
}

// densityTables gives G of the paper's Theorem 1.2, for models whose labels are numbers, wherever no rate is negative.
func (m *model) densityTables(density func(side int, x float64) float64) (tables []kernel.Detail) {
	if len(m.labels) == 0 {
		return nil
	}
	for side := range m.sides {
		table := m.sideTable(side, "density", "Derivative of the free energy in side information at x", kernel.Curve)
		table.Series = []kernel.Series{{Name: "x", Symbol: "x"}, {Name: "G", Symbol: "derivative density G(x)"}}
		for i := range densityPoints {
			x := float64(2*i-(densityPoints-1)) / (densityPoints - 1)
			if !slices.ContainsFunc(m.labels, func(label float64) bool { return m.rate(label*x) < 0 }) {
				addRow(&table, x, density(side, x))
			}
		}
		tables = append(tables, table)
	}
	return tables
}

// derivativeDensity is G(x) = ∫g(xy) dν(y), the paper's (1.25).
func (m *model) derivativeDensity(law []spectral.Atom, x float64) (sum float64) {
	for _, atom := range law {
		sum += atom.Mass * m.g(x*atom.At)
	}
	return sum
}

// curvePoint is a fixed point, stable or not, at some value of a control parameter.
type curvePoint struct {
	control estimate
	branch
	freeEnergy float64
	stable     bool
}

func (p *path) curvePoint(u estimate, b branch, stable bool) curvePoint {
	m := p.at(u.Value)
	if p.scalesRates {
		m.c, m.delta, m.t = m.t*m.c, m.t*m.delta, 1
	}
	return curvePoint{p.convert(u), b, m.energy() - b.Information.Value, stable}
}

// curveTables gives the whole curve of fixed points, whose free energy is the wavefront of the paper's Theorem 1.1, and a plot of its overlap.
func curveTables(along axis, curve []curvePoint) []kernel.Detail {
	control := kernel.Series{Name: along.param, Symbol: along.symbol}
	plot := kernel.Detail{Name: "branches", Title: "Normalised overlap of every fixed point", Series: []kernel.Series{
		control, {Name: "stable", Symbol: "stable"}, {Name: "unstable", Symbol: "unstable"},
	}}
	table := kernel.Detail{Name: "curve", Title: "The curve of fixed points", Style: kernel.Hidden, Series: []kernel.Series{
		control, {Name: "stable"}, {Name: "overlap_normalised"}, {Name: mutualInformation.Name}, {Name: freeEnergy.Name},
	}}
	if slices.ContainsFunc(curve, func(p curvePoint) bool { return p.control.Error > 0 }) {
		table.Series = append(table.Series, kernel.Series{Name: along.param + "_error"})
	}
	for i, p := range curve {
		overlap, before := p.Overlaps[0].Value, curve[max(i-1, 0)].stable
		// A turning point belongs to both branches, so that they meet.
		addRow(&plot, p.control.Value, numberIf(p.stable || before, overlap), numberIf(!p.stable || !before, overlap))
		addRow(&table, p.control.Value, flagCell(p.stable), overlap, p.Information.Value, p.freeEnergy, p.control.Error)
	}
	return []kernel.Detail{table, plot}
}

// missingCurve stands in for the tables of a curve that could not be followed. The point itself and its other tables still hold.
func missingCurve(err error) []kernel.Detail {
	return []kernel.Detail{{Name: "curve", Title: "The curve of fixed points could not be followed: " + err.Error(), Style: kernel.Hidden}}
}

// pathTable gives the route that the spectral method took to the point, with a row for each mesh.
func pathTable(path spectral.Path) kernel.Detail {
	table := kernel.Detail{Name: "path", Title: path.String(), Style: kernel.Hidden, Series: []kernel.Series{{Name: "nodes"}, {Name: "evaluations"}}}
	for _, stage := range path.Stages {
		addRow(&table, float64(stage.Nodes), float64(stage.Evaluations))
	}
	return table
}
