package parisi_test

import (
	"math"
	"testing"

	"github.com/phasescan/phasescan/core/solvers/parisi"
)

var tolerance = parisi.Tolerance{Value: 1e-9, Field: 1e-7, Means: 1e-7, Ends: 1e-4}

func (c mixed) variancePath(q float64, _, dqs []float64) (variances, integrals []float64) {
	variances = []float64{c.xi1(q)}
	for _, dq := range dqs {
		variances, integrals = append(variances, c.xi1(q+dq)), append(integrals, c.xi(q+dq)-c.xi(q))
		q += dq
	}
	return variances, integrals
}

// The values are −f − T log 2 in the field h, from an independent NumPy program that minimises the Parisi
// functional directly. For full breaking it extrapolates in the number of steps, with the error given.
func TestAMixedPSpinModelSuppliesItsOwnCovariance(t *testing.T) {
	var solver parisi.Solver
	for _, c := range []struct {
		steps             int
		t, m, h, want, by float64
	}{
		{2, 0.3, 0.3, 0.331997084406, 0.6194235660636, 1e-12},
		{2, 0, 0.3, 0.332636581631, 0.8223408041208, 1e-12},
		{parisi.Full, 0.5, 0.3, 0.332100179449, 0.500244404772, 2e-11},
		{parisi.Full, 0.3, 0, 0, 0.567364436040, 3e-10},
		{parisi.Full, 0, 0, 0, 0.769875729101, 6e-8},
	} {
		s, err := solver.Solve(parisi.Problem{Covariance: mixed{0.96, 0.04}, T: c.t, M: []float64{c.m}, Steps: c.steps}, tolerance)
		if err != nil || !(math.Abs(s.Value+c.h*c.m-c.want) <= s.Error+c.by && math.Abs(s.Field-c.h) <= tolerance.Field) {
			t.Errorf("%+v: got %+v, %v", c, s, err)
		}
	}
}

// With mostly four-spin couplings the paramagnet is locally stable at T = 0.5, well inside the glass.
func TestTheGapShowsADiscontinuousTransition(t *testing.T) {
	var solver parisi.Solver
	c := mixed{0.1, 0.9}
	for temperature, optimal := range map[float64]bool{0.9: true, 0.5: false} {
		law, err := solver.Law(parisi.Problem{Covariance: c, T: temperature, M: []float64{0}, Steps: parisi.Full}, tolerance)
		if err != nil {
			t.Fatal(err)
		}
		if gap, err := solver.Gap(law, c.variancePath); err != nil || law.Replicon <= 0 || math.IsNaN(gap) || (gap < 1e-12) != optimal {
			t.Errorf("T = %v: the replicon is %v and the gap %v: %v", temperature, law.Replicon, gap, err)
		}
	}
}
