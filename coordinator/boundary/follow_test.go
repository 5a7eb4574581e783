package boundary_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	rt "github.com/phasescan/phasescan/internal/resulttest"
	"github.com/phasescan/phasescan/results/lines"
)

// phases is a kernel of x and y that gives only its phase.
func phases(levels []string, phase func(x, y float64) int) *kernel.Kernel {
	d := kernel.Description{
		Name: "phases", Params: []kernel.Param{{Name: "x"}, {Name: "y", Default: kernel.Num(0)}},
		Columns: []kernel.Column{{Name: kernel.PhaseColumn, Type: kernel.Category, Levels: levels}},
	}
	return rt.New(d, func(p kernel.Point, out *kernel.Result) error {
		out.Values[0] = float64(phase(p[0].Number, p[1].Number))
		return nil
	})
}

// inside has the phase "in" where f is negative.
func inside(f func(x, y float64) float64) *kernel.Kernel {
	return phases([]string{"in", "out"}, func(x, y float64) int { return map[bool]int{true: 1}[f(x, y) >= 0] })
}

func unitSquare(t *testing.T, k *kernel.Kernel, points int64) *rt.Run {
	t.Helper()
	return rt.Sweep(t, k, rt.Range("x", 0, 1, points), rt.Range("y", 0, 1, points))
}

func xy(v lines.Vertex) (x, y float64) { return v.Point[0].Number, v.Point[1].Number }

func onFrame(v lines.Vertex) bool {
	x, y := xy(v)
	return min(x, y) < 2e-6 || max(x, y) > 1-2e-6
}

func closed(c lines.Curve) bool {
	return len(c.Vertices) > 2 && slices.EqualFunc(c.Vertices[0].Point, c.Vertices[len(c.Vertices)-1].Point, func(a, b kernel.Value) bool { return a.Number == b.Number })
}

// distanceTo returns how near a curve's vertices come to a place.
func distanceTo(c lines.Curve, x, y float64) float64 {
	nearest := math.Inf(1)
	for _, v := range c.Vertices {
		nearest = min(nearest, math.Hypot(v.Point[0].Number-x, v.Point[1].Number-y))
	}
	return nearest
}

func checkOn(t *testing.T, r *rt.Run, curves []lines.Curve, f func(x, y float64) float64) {
	t.Helper()
	for _, c := range curves {
		for _, v := range c.Vertices {
			rt.CheckVertex(t, r.Sweep(), c.Line, v, func(p kernel.Point) float64 { return f(p[0].Number, p[1].Number) })
		}
	}
}

func TestAWedgeReachesItsTip(t *testing.T) {
	wedge := func(x, y float64) float64 { return math.Abs(math.Atan2(y, x)-0.25) - 0.05 }
	for name, axes := range map[string][]grid.Axis{
		"even":   {rt.Range("x", 0, 1, 11), rt.Range("y", 0, 1, 11)},
		"turned": {rt.Range("y", 1, 0, 8), rt.Range("x", 0, 1, 15)},
		"uneven": {rt.List("x", 0, 0.05, 0.1, 0.4, 0.45, 1), rt.List("y", 0, 0.02, 0.25, 0.3, 0.7, 1)},
	} {
		r := rt.Sweep(t, inside(wedge), axes...)
		curves := r.Refine(t)
		checkOn(t, r, curves, wedge)
		t.Logf("%s: %d points in %d rounds", name, r.Extra, r.Rounds)
		if v := curves[0].Vertices; len(curves) != 1 || v[0].Point[0].Number != 1 || v[len(v)-1].Point[0].Number != 1 || distanceTo(curves[0], 0, 0) > 2e-3 {
			t.Errorf("%s:\n%s", name, r.Lines)
		}
	}
}

// TestAThinBandIsWhole lays bands of any direction, curvature and width through a point of the grid.
func TestAThinBandIsWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		width, curvature := math.Pow(10, -1.5-2*random.Float64()), random.Float64()/2
		offset := (random.Float64() - 0.5) * width
		band := func(x, y float64) float64 {
			u, v := cos*(x-0.5)+sin*(y-0.5), cos*(y-0.5)-sin*(x-0.5)
			return math.Abs(v-curvature*u*u-0.9*offset) - width/2
		}
		r := unitSquare(t, inside(band), 11)
		curves := r.Refine(t)
		checkOn(t, r, curves, band)
		broken := slices.ContainsFunc(curves, func(c lines.Curve) bool {
			first, last := c.Vertices[0], c.Vertices[len(c.Vertices)-1]
			return !onFrame(first) || !onFrame(last) || math.Hypot(first.Point[0].Number-last.Point[0].Number, first.Point[1].Number-last.Point[1].Number) < 0.5
		})
		if len(curves) != 2 || broken || r.Note != "" {
			t.Fatalf("width %g, curvature %g, direction (%g, %g): %s\n%s", width, curvature, cos, sin, r.Note, r.Lines)
		}
	}
}

func TestAThinDiagonalIsNotAChainOfIslands(t *testing.T) {
	band := func(x, y float64) float64 { return math.Abs(x-y) - 0.004 }
	r := unitSquare(t, inside(band), 11)
	curves := r.Refine(t)
	if checkOn(t, r, curves, band); len(curves) != 2 || slices.ContainsFunc(curves, closed) {
		t.Errorf("got\n%s", r.Lines)
	}
}

func TestAThinRingHasTwoRims(t *testing.T) {
	ring := func(x, y float64) float64 { return math.Abs(math.Hypot(x-0.52, y-0.5)-0.281) - 0.002 }
	r := unitSquare(t, inside(ring), 11)
	curves := r.Refine(t)
	if checkOn(t, r, curves, ring); len(curves) != 2 || !closed(curves[0]) || !closed(curves[1]) {
		t.Errorf("got\n%s", r.Lines)
	}
}

func TestNeighbouringIslandsStayApart(t *testing.T) {
	discs := func(x, y float64) float64 { return min(math.Hypot(x-0.4, y-0.4), math.Hypot(x-0.5, y-0.5)) - 0.069 }
	r := unitSquare(t, inside(discs), 11)
	curves := r.Refine(t)
	if checkOn(t, r, curves, discs); len(curves) != 2 || !closed(curves[0]) || !closed(curves[1]) {
		t.Errorf("got\n%s", r.Lines)
	}
}

func TestLinesMeetAtATriplePoint(t *testing.T) {
	const x0, y0 = 0.437, 0.562
	r := unitSquare(t, phases([]string{"a", "b", "c"}, func(x, y float64) int {
		return int(math.Mod(math.Atan2(y-y0, x-x0)+2.3*math.Pi, 2*math.Pi) / (2 * math.Pi / 3))
	}), 11)
	curves := r.Refine(t)
	t.Logf("%d points in %d rounds", r.Extra, r.Rounds)
	if len(curves) != 3 || slices.ContainsFunc(curves, func(c lines.Curve) bool { return distanceTo(c, x0, y0) > 4e-3 }) {
		t.Errorf("got\n%s", r.Lines)
	}
}

func TestALineReachesTheEndOfItsColumn(t *testing.T) {
	// The replicon's zero meets the edge of the well where 1 − y = √(x/0.14).
	x := 0.13
	for range 50 {
		root := 1 - 0.002 - 1.2*x*x
		x = 0.14 * root * root
	}
	for _, points := range []int64{5, 17, 81} {
		r := rt.Sweep(t, rt.Magnet(), rt.Range("x", 0.001, 0.16, points), rt.Range("y", 0.001, 1.5, points))
		curves := slices.DeleteFunc(r.Refine(t), func(c lines.Curve) bool { return c.Line != "at" })
		if len(curves) != 1 || distanceTo(curves[0], x, 0.002+1.2*x*x) > 1e-4 {
			t.Errorf("on %d points the line should end at x = %g:\n%s", points, x, r.Lines)
		}
	}
}

func TestAThinMonteCarloPhaseIsFollowed(t *testing.T) {
	for seed := range uint64(20) {
		r := unitSquare(t, seeded(func(x, y float64) bool {
			return math.Abs(y-0.5-0.23*(x-0.5)+3e-4*normal(seed, x+math.Pi*y).NormFloat64()) < 0.015
		}), 11)
		if curves := r.Refine(t); len(curves) != 2 || slices.ContainsFunc(curves, closed) {
			t.Fatalf("seed %d:\n%s", seed, r.Lines)
		}
	}
}

func TestAPatternAsFineAsTheGridIsNotFollowed(t *testing.T) {
	const points = 41
	r := unitSquare(t, inside(func(x, y float64) float64 { return math.Cos((points-1)*math.Pi*x) * math.Cos((points-1)*math.Pi*y) }), points)
	if r.Refine(t); r.Extra > 2*points*points*16 || !strings.Contains(r.Note, "too coarse") {
		t.Errorf("%d points, and the note %q", r.Extra, r.Note)
	}
}

func TestALineIsNotFollowedAlongTheFrame(t *testing.T) {
	// The column ends at y = 0, which its zero approaches faster than any power of x.
	d := kernel.Description{
		Name: "stability", Params: []kernel.Param{{Name: "x"}, {Name: "y"}},
		Columns: []kernel.Column{{Name: "replicon"}}, Lines: []kernel.Line{{Name: "at", Column: "replicon"}},
	}
	zero := func(x, y float64) float64 { return y - math.Exp(-3/x) }
	r := unitSquare(t, rt.New(d, func(p kernel.Point, out *kernel.Result) error {
		if out.Values[0] = zero(p[0].Number, p[1].Number) / p[1].Number; p[1].Number == 0 {
			out.Values[0] = math.NaN()
		}
		return nil
	}), 41)
	curves := r.Refine(t)
	if checkOn(t, r, curves, zero); len(curves) != 1 || r.Rounds > 100 {
		t.Errorf("%d rounds gave\n%s", r.Rounds, r.Lines)
	}
}
