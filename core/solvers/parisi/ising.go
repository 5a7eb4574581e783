package parisi

import (
	"errors"
	"math"

	"github.com/phasescan/phasescan/core/vec"
)

// ising solves the PDE under a staircase, backward, and carries the law of the
// local field forward. Its layers work in units of T.
type ising struct {
	// fields has one for each type. They start each evaluation's search.
	fields []float64
	// value is the mean of f(0, field) − field·m, with log 2cosh at the top.
	value float64
	// atoms has an entry for each atom of the staircase.
	atoms []moments
	// chi and topChi are E f″ at the lowest and the highest atom, and bottom is E f′² at the lowest.
	chi, topChi, bottom float64
	// deficits, if kept, holds the integral of 1 − z over each gap.
	deficits []float64

	grade grade

	layers []*layer
	depth  int // the layers in use; the first is the top
	anchor anchor
	work   scratch
}

// moments are means over the local field at one variance.
type moments struct {
	spare      float64 // 1 − f′²
	chi2, chi3 float64 // f″² and f″³
}

// mode says what an evaluation must give beyond the moments.
type mode uint8

const (
	plain        mode = iota
	withDeficits      // ising.deficits
	wide              // the whole law of the local field, at the top layer's spacing
)

var errStaircase = errors.New("a trial law left the solver's range")

// evaluate fills the results for staircase s at temperature t > 0.
func (g *ising) evaluate(s *Staircase, t float64, ms []float64, how mode) error {
	drift, err := g.backward(s, t, ms, how)
	if err != nil {
		return err
	}
	if err := g.seat(s, t, ms); err != nil {
		return err
	}
	g.value += drift / 2
	g.forward(len(s.X), t, how == withDeficits, 1)
	return nil
}

// backward builds the layers, and returns the integral of x.
func (g *ising) backward(s *Staircase, t float64, ms []float64, how mode) (drift float64, err error) {
	unit := t * t
	for i, gap := range s.Gap {
		if x := math.Abs(s.X[i]); !(gap > 0 && x*t < 2 && x*x*gap < 64) {
			return 0, errStaircase
		}
		drift += s.X[i] * gap
	}
	variance := s.Top() / unit
	if !(variance < 1e30 && s.Floor >= 0) {
		return 0, errStaircase
	}
	// Nodes end where the profile has died away, or the field never goes.
	bare := math.Atanh(strongest(ms))
	grid := mesh{decay: max(g.grade.decay, bare+g.grade.decay-3), limit: bare + 2*variance + (tail+1)*math.Sqrt(variance) + 1, coarsest: math.Sqrt(variance) / 3.5}
	grid.relative = g.grade.spacing
	top := terminalWithin(min(grid.coarsest, grid.relative))
	if len(s.X) == 0 {
		top = terminalWithin(math.Sqrt(variance) / 2.4)
	}
	if how == wide {
		grid.relative, grid.whole = 0, true
		grid.limit = (g.strongestField()+math.Abs(drift))/t + 6*math.Sqrt(variance) + 1
	}
	g.depth = 0
	g.push(len(s.X)).start(top, grid.nodes(0, top.h))
	above := 0.0
	for i := len(s.X) - 1; i >= 0; i-- {
		// A wide gap is crossed in stages, over each of which the profile's scale at most doubles.
		gap := s.Gap[i] / unit
		growth := math.Log1p(gap / (1 + above))
		stages := math.Ceil(growth / math.Log(4))
		for stage := stages; stage > 0; stage-- {
			part, atom := gap, i
			if stage > 1 {
				part, atom = (1+above)*math.Expm1(growth/stages), -1
			}
			gap, above = gap-part, above+part
			from := g.layers[g.depth-1]
			x := s.X[i] * t
			h := grid.spacing(above, from.h, x)
			g.push(atom).descend(from, x, part, h, g.grade.tail, grid.nodes(above, h), &g.work)
		}
	}
	return drift, nil
}

func (g *ising) strongestField() float64 {
	strongest := 0.0
	for _, field := range g.fields {
		if !math.IsInf(field, 0) {
			strongest = max(strongest, field)
		}
	}
	return strongest
}

func (g *ising) push(atom int) *layer {
	if g.depth == len(g.layers) {
		g.layers = append(g.layers, new(layer))
	}
	g.depth++
	g.layers[g.depth-1].atom = atom
	return g.layers[g.depth-1]
}

// seat finds each type's field, and lays the law of the local field on the lowest layer.
func (g *ising) seat(s *Staircase, t float64, ms []float64) error {
	foot, a := g.layers[g.depth-1], &g.anchor
	mass := resize(g.work.mass, len(foot.phi))
	clear(mass)
	g.work.mass, g.value, g.chi, g.bottom = mass, 0, 0, 0
	share := 1 / float64(len(ms))
	for i, m := range ms {
		if m == 1 {
			g.fields[i] = math.Inf(1)
			g.bottom += share
			continue
		}
		field, err := a.tune(&foot.profile, g.fields[i]/t, math.Sqrt(s.Floor)/t, m, 2*math.Sqrt(1+s.Top()/(t*t)))
		if err != nil {
			return err
		}
		g.fields[i] = field * t
		g.value += share * t * (a.phi + field*(1-m))
		g.chi += share * a.chi / t
		q := a.outside
		for j, w := range a.even {
			slope := 1 - foot.r[a.from+j]
			q += w * slope * slope
			mass[a.from+j] += share * w
		}
		g.bottom += share * q
	}
	return nil
}

// forward carries work.mass up through the layers: the even part of the law if
// parity is 1, and the odd part if it is −1.
func (g *ising) forward(steps int, t float64, deficits bool, parity float64) {
	g.atoms, g.deficits = resize(g.atoms, steps+1), resize(g.deficits, steps)
	clear(g.deficits)
	atom := 0
	for depth := g.depth - 1; ; depth-- {
		l := g.layers[depth]
		if l.atom >= 0 {
			atom = l.atom
			spare, chi2, chi3 := vec.SpinMoments(g.work.mass, l.r, l.chi)
			g.atoms[atom] = moments{spare, chi2 / (t * t), chi3 / (t * t * t)}
		}
		if depth == 0 {
			g.topChi = vec.Dot(g.work.mass, l.chi) / t
			return
		}
		if deficits {
			g.deficits[atom] += 2 * t * t * l.before(g.work.mass)
		}
		landed := l.ascend(g.layers[depth-1], &g.work)
		if deficits {
			g.deficits[atom] -= 2 * t * t * l.after(g.layers[depth-1], landed)
		}
		l.fold(landed, parity, &g.work)
	}
}
