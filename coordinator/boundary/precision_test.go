package boundary_test

import (
	"testing"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	rt "github.com/phasescan/phasescan/internal/resulttest"
)

func TestPrecisionSetsTheErrorAndTheCost(t *testing.T) {
	parabola := func(x, y float64) float64 { return y - 0.2137 - 0.5*x*x }
	points := 0
	for _, precision := range []float64{0.1, 1e-2, 1e-4, 1e-11} {
		spec := grid.Spec{Axes: []grid.Axis{rt.Range("x", 0, 1, 6), rt.Range("y", 0, 1, 6)}, Refinement: grid.Refinement{Precision: precision}}
		r := rt.Start(t, inside(parabola), spec).Finish(t)
		curves := r.Refine(t)
		if len(curves) != 1 || r.Extra <= points {
			t.Fatalf("precision %g took %d points, after %d:\n%s", precision, r.Extra, points, r.Lines)
		}
		for _, v := range curves[0].Vertices {
			if v.Error > precision || !rt.Covers(r.Sweep(), v, func(p kernel.Point) float64 { return parabola(p[0].Number, p[1].Number) }) {
				t.Errorf("precision %g: %v", precision, v)
			}
		}
		points = r.Extra
	}
}
