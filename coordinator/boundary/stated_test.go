package boundary_test

import (
	"math"
	"slices"
	"testing"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	rt "github.com/phasescan/phasescan/internal/resulttest"
	"github.com/phasescan/phasescan/results/lines"
)

const statedSigma = 1e-3

// statedAt gives |x| on each line of the kernel stated.
var statedAt = map[string]func(y float64) float64{
	"spinodal":      func(y float64) float64 { return 0.51 + 0.3*y*y },
	"first_order":   func(y float64) float64 { return 0.53 + 0.3*y*y },
	"kesten_stigum": func(y float64) float64 { return 0.57 + 0.3*y*y },
}

// stated gives the positions of its lines in x itself, on the side of x = 0 that a point is on.
func stated() *kernel.Kernel {
	d := kernel.Description{
		Name: "stated", Params: []kernel.Param{{Name: "x", Default: kernel.Num(0.7)}, {Name: "y", Default: kernel.Num(0)}},
		Columns: []kernel.Column{
			{Name: "d"}, {Name: "d_error"}, {Name: "c"}, {Name: "c_error"}, {Name: "ks"},
			{Name: kernel.PhaseColumn, Type: kernel.Category, Levels: []string{"none", "hard", "easy", kernel.Unresolved}},
		},
		Lines: []kernel.Line{
			{Name: "kesten_stigum", Column: "ks", At: "x", Between: [][2]string{{"none", "easy"}, {"hard", "easy"}}},
			{Name: "algorithmic", Column: "ks", At: "x", Between: [][2]string{{"hard", "easy"}}},
			{Name: "first_order", Column: "c", At: "x", Between: [][2]string{{"none", "hard"}}},
			{Name: "spinodal", Column: "d", At: "x"},
		},
	}
	return rt.New(d, func(p kernel.Point, out *kernel.Result) error {
		x, y, sign := math.Abs(p[0].Number), p[1].Number, math.Copysign(1, p[0].Number)
		c, ks := statedAt["first_order"](y), statedAt["kesten_stigum"](y)
		copy(out.Values, []float64{sign * statedAt["spinodal"](y), statedSigma, sign * c, statedSigma, sign * ks, step(x > c) + step(x > ks)})
		if math.Abs(x-c) < 3*statedSigma {
			out.Values[5] = 3
		}
		return nil
	})
}

const (
	positive = "spinodal none none 0.5100; first_order none hard 0.5300; kesten_stigum hard easy 0.5700"
	negative = "kesten_stigum easy hard -0.5700; first_order hard none -0.5300; spinodal none none -0.5100; "
)

func TestStatedLinesNeedNoExtraPoints(t *testing.T) {
	for _, c := range []struct {
		axis grid.Axis
		want string
	}{
		{rt.Range("x", 0, 1, 2), positive},
		{rt.Range("x", 0, 1, 101), positive},
		{rt.Range("x", 1, 0, 2001), positive},
		{rt.Range("x", -0.1, 0.9, 2), positive},
		{rt.Range("x", -1, 1, 4), negative + positive},
		{rt.Range("x", 0, 0.531, 3), "spinodal none none 0.5100; first_order none hard 0.5300"},
	} {
		r := rt.Sweep(t, stated(), c.axis)
		curves := r.Refine(t)
		if got := thresholds(curves, 0); got != c.want || r.Extra != 0 {
			t.Errorf("%s: %d points gave %s", c.axis.String(), r.Extra, got)
		}
		for _, curve := range curves {
			if e := curve.Vertices[0].Error; curve.Line == "kesten_stigum" && e > 2e-6 || curve.Line != "kesten_stigum" && math.Abs(e-3*statedSigma) > 1.1e-4 {
				t.Errorf("%s has the error %g", curve.Line, e)
			}
		}
	}
}

// TestAmbiguousPhasesAreSolvedFor has lines in one cell that could lie between the declared phases in two ways.
func TestAmbiguousPhasesAreSolvedFor(t *testing.T) {
	r := rt.Sweep(t, stated(), rt.Range("x", -1, 1, 2))
	if got := thresholds(r.Refine(t), 0); got != negative+positive || r.Extra != 1 {
		t.Errorf("%d points gave %s", r.Extra, got)
	}
}

func TestStatedLinesInAPlane(t *testing.T) {
	for _, axes := range [][]grid.Axis{
		{rt.Range("x", 0, 1, 30), rt.Range("y", 0, 1, 12)},
		{rt.Range("y", 0, 1, 12), rt.Range("x", 0, 1, 5)},
	} {
		r := rt.Sweep(t, stated(), axes...)
		curves := r.Refine(t)
		if len(curves) != 3 || r.Extra != 0 {
			t.Fatalf("%d points gave\n%s", r.Extra, r.Lines)
		}
		for _, c := range curves {
			for _, v := range c.Vertices {
				if x, y := xy(v); len(c.Vertices) != 12 || x != statedAt[c.Line](y) {
					t.Fatalf("%s should have a vertex on each row, and no other:\n%s", c.Line, r.Lines)
				}
			}
		}
	}
}

func TestAStatedLineIsSearchedForAlongAnotherAxis(t *testing.T) {
	r := rt.Sweep(t, stated(), rt.Range("y", 0, 1, 11))
	curves := r.Refine(t)
	for _, c := range curves {
		if v := c.Vertices[0]; len(curves) != 3 || statedAt[c.Line] == nil || v.Error > 0.02 ||
			!rt.Covers(r.Sweep(), v, func(p kernel.Point) float64 { return statedAt[c.Line](p[1].Number) - 0.7 }) {
			t.Fatalf("got\n%s", r.Lines)
		}
	}
}

func TestADomainEdgeIsSearchedOnlyAlongTheStatedParameter(t *testing.T) {
	k, edge := stated(), func(p kernel.Point) float64 { return p[0].Number - 1.23 + 0.6*p[1].Number }
	inner := k.NewSolver()
	r := unitSquare(t, rt.New(k.Description, func(p kernel.Point, out *kernel.Result) error {
		if y := 10 * p[1].Number; math.Abs(y-math.Round(y)) > 1e-9 {
			t.Errorf("the lines were computed anew at y = %g", p[1].Number)
		}
		if edge(p) > 0 {
			return kernel.Outside("the corner")
		}
		return inner.Solve(&kernel.Request{Point: p}, out)
	}), 11)
	curves := slices.DeleteFunc(r.Refine(t), func(c lines.Curve) bool { return c.Line != lines.DomainLine })
	if len(curves) == 0 || slices.ContainsFunc(curves[0].Vertices, func(v lines.Vertex) bool { return !rt.Covers(r.Sweep(), v, edge) }) {
		t.Errorf("got\n%s", r.Lines)
	}
}
