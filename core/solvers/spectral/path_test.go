package spectral

import (
	"math"
	"slices"
	"testing"
)

// slowCorner has a rare label, almost noiseless edges, a degree near 1 and a weak source.
func slowCorner() *Model {
	m := newModel(1, 989.01, 1.02, 0.001, true)
	m.Sides[0].Mu = []Atom{{1, 0.5e-8}}
	return m.refresh()
}

func TestPathNamesTheRegimeAndItsStages(t *testing.T) {
	for _, c := range []struct {
		m      *Model
		regime Regime
		tasks  []Task
	}{
		{newModel(3, 1, 1, 0.5, false), PriorOnly, nil},
		{newModel(3, 2.2, 1, 0.3, false), Generic, []Task{Search, Refine}},
		{slowCorner(), NearPercolation, []Task{Search, Refine}},
		{newModel(1, 1, 1+1e-7, 0.5, false), AtPercolation, []Task{Search, Refine}},
	} {
		solution, err := new(Solver).Solve(c.m, tolerance)
		var tasks []Task
		for _, stage := range solution.Path.Stages {
			if tasks = append(tasks, stage.Task); stage.Err != nil {
				err = stage.Err
			}
		}
		if err != nil || solution.Path.Regime != c.regime || !slices.Equal(tasks, c.tasks) {
			t.Errorf("%v: took the path %q (%v), want %v and %v", c.m, solution.Path, err, c.regime, c.tasks)
		}
	}
}

func TestPathKeepsEveryError(t *testing.T) {
	// Rounding at this degree exceeds the tolerance on every mesh.
	solution, err := new(Solver).Solve(newModel(1e7, 5e6, 1, 0.5, false), 1e-12)
	stages := solution.Path.Stages
	if err == nil || len(stages) < 3 || stages[len(stages)-2].Err == nil || stages[len(stages)-1].Err.Error() != err.Error() {
		t.Errorf("got %v by the path %q", err, solution.Path)
	}
}

func TestANegativeMassIsNotADistribution(t *testing.T) {
	m := slowCorner()
	var c corrector
	c.build(m, newMesh(sizeFor(1e-6, 1e-6, m.rarest(), true)), new(arena))
	s := &c.sides[0]
	erasure := c.sampleAt(s.certainty(c.arena))
	if !s.isDistribution(c.gaussian()) || !s.isDistribution(erasure.shape) {
		t.Error("a Gaussian law, or that of certain neighbours, fails the test")
	}
	// One neighbour's exponent less a share of another's has a negative mass.
	x := make([]float64, c.width)
	s.addAtom(x, Atom{0.1, 1})
	s.addAtom(x, Atom{0.9, -0.02})
	if s.pack(x); !(x[0] > 0) || s.isDistribution(c.sampleAt(x).shape) {
		t.Errorf("a negative mass passes the test, at strength %g", x[0])
	}
}

// With no edges between unequal communities, only the size of a node's component tells its label, and that has
// Borel's distribution. Here Newton's method can take a spurious root at a single frequency.
func TestDisconnectedCommunitiesMatchTheSizesOfComponents(t *testing.T) {
	var s Solver
	check := func(p, time float64) {
		m := newModel(1, 1, time, p, false)
		want := 1.0
		for n, term := 1.0, 1.0; term > 1e-14; n++ {
			logFactorial, _ := math.Lgamma(n + 1)
			borel := func(degree float64) float64 { return math.Exp((n-1)*math.Log(degree*n) - degree*n - logFactorial) }
			first, second := borel(2*p*m.T), borel(2*(1-p)*m.T)
			term = first * second / (p*first + (1-p)*second)
			want -= term
		}
		if found := solve(t, &s, m); len(found) != 1 || math.Abs(found[0].Overlaps[0]-want) > found[0].OverlapError+1e-10 {
			t.Errorf("%v: found %+v, want the overlap %.10f", m, found, want)
		}
	}
	check(0.5417981253095956, 1.0141245436705066) // a ripple of the default mesh resonates here
	check(0.5192198638407831, 1.0179871610381848) // the true solution is unstable on the mesh here
	eachDraw(14, 0.003, func(d draws) {
		p := 0.5 + d.logBetween(0.01, 0.2)
		check(p, newModel(1, 1, 1, p, false).withSNR(1+d.offset()).T)
	})
}

func TestFactorsInvertTheDerivative(t *testing.T) {
	bipartite := newModel(2, -1.5, 1, 0.3, false)
	bipartite.Sides = append(bipartite.Sides, Side{P: 0.6, Mean: 0.2})
	for _, m := range []*Model{newModel(2, 1.5, 1, 0.5, false), newModel(2, 1.5, 1, 0.3, false), bipartite.refresh()} {
		var c corrector
		c.build(m, newMesh(sizeFor(1e-4, 1e-4, m.rarest(), false)), new(arena))
		c.apply(c.image, c.last().certainty(c.arena))
		want, got := c.gaussian(), make([]float64, c.width)
		c.derive(got, want)
		for i, x := range want {
			got[i] += 0.1 * x
		}
		c.linear.factorise(func(i int, row []float64) {
			c.jacobianRow(row, i)
			row[i] += 0.1
		})
		c.linear.preconditioner.solve(got)
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-10 }) {
			t.Errorf("%v: got %v, want %v", m, got, want)
		}
	}
}
