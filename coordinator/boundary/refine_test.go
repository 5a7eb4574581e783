package boundary_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/phasescan/phasescan/coordinator/boundary"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	rt "github.com/phasescan/phasescan/internal/resulttest"
	"github.com/phasescan/phasescan/results/lines"
)

// magnetLine returns a function that is zero on a line of rt.Magnet.
func magnetLine(line string) func(kernel.Point) float64 {
	return func(p kernel.Point) float64 {
		x, y, s := p[0].Number, p[1].Number, p[2].Number
		return map[string]float64{
			"glass": rt.Glass(x, y), "capacity": rt.Well(x, y, s), "first_order": rt.Depth(x, y, s), "at": rt.Replica(x, y),
			lines.DomainLine: x - p[4].Number*(1+y),
		}[line]
	}
}

// checkMagnet wants every declared line within its errors, and those within the precision.
func checkMagnet(t *testing.T, r *rt.Run, curves []lines.Curve) map[string]int {
	t.Helper()
	pieces := map[string]int{}
	for _, c := range curves {
		pieces[c.Line]++
		for _, v := range c.Vertices {
			if c.Line != lines.PhaseLine {
				rt.CheckVertex(t, r.Sweep(), c.Line, v, magnetLine(c.Line))
			}
		}
	}
	return pieces
}

func TestPlane(t *testing.T) {
	for name, axes := range map[string][]grid.Axis{
		"fine":       {rt.Range("x", 0, 0.16, 81), rt.Range("y", 0, 1.5, 76)},
		"coarse":     {rt.Range("x", 0.001, 0.16, 4), rt.Range("y", 0, 1.5, 4)},
		"descending": {rt.Range("y", 1.5, 0, 31), rt.Range("x", 0.16, 0.001, 20)},
		"unsorted":   {rt.List("x", 0.1, 0.01, 0.16, 0.04, 0.07, 0.13), rt.List("y", 0.4, 0, 1.5, 1.1, 0.2, 0.8)},
		"log":        {{Name: "x", From: 1e-5, To: 0.2, Count: 30, Log: true}, rt.Range("y", 0, 1.5, 16)},
		"landscape":  {rt.Range("m", 0, 1, 7), rt.Range("x", 0.001, 0.16, 9), rt.Range("y", 0, 1.5, 9)},
	} {
		t.Run(name, func(t *testing.T) {
			r := rt.Sweep(t, rt.Magnet(), axes...)
			curves, found := r.Refine(t), 0
			pieces := checkMagnet(t, r, curves)
			for _, line := range []string{"glass", "capacity", "first_order", "at"} {
				if pieces[line] != 1 {
					t.Errorf("%s has %d pieces", line, pieces[line])
				}
			}
			for _, c := range curves {
				found += len(c.Vertices)
				ys := make([]float64, len(c.Vertices))
				for i, v := range c.Vertices {
					ys[i] = v.Point[1].Number
				}
				if ys[0] > ys[len(ys)-1] {
					slices.Reverse(ys)
				}
				if !slices.IsSorted(ys) {
					t.Errorf("%s is out of order: y = %v", c.Line, ys)
				}
			}
			t.Logf("%d vertices from %d points in %d rounds", found, r.Extra, r.Rounds)
			const toFollowEnds = 100
			if limit := map[bool]int{true: 6, false: 14}[name == "fine"]; r.Extra > limit*found+toFollowEnds || r.Rounds > 100 {
				t.Errorf("%d vertices took %d points and %d rounds", found, r.Extra, r.Rounds)
			}
			if header, _, _ := strings.Cut(string(r.Lines), "\n"); header != "line,from,to,x,y,s,steps,error,along,curve" {
				t.Errorf("the header is %s", header)
			}
		})
	}
}

func TestFromIsOnTheLeft(t *testing.T) {
	r := rt.Sweep(t, rt.Magnet(), rt.Range("x", 0.01, 0.16, 9), rt.Range("y", 0.9, 1.5, 9))
	v := r.Refine(t)[0].Vertices
	if v[0].From != "paramagnet" || v[0].To != "spin_glass" || v[0].Point[0].Number > v[1].Point[0].Number {
		t.Errorf("the glass line starts %+v", v[:2])
	}
}

func TestASliverCountsOnlyIfItIsWiderThanItsErrors(t *testing.T) {
	d := kernel.Description{
		Name: "sliver", Params: []kernel.Param{{Name: "x"}},
		Columns: []kernel.Column{{Name: "margin"}, {Name: kernel.PhaseColumn, Type: kernel.Category, Levels: []string{"a", "b", "c"}}},
		Lines:   []kernel.Line{{Name: "edge", Column: "margin", Between: [][2]string{{"a", "b"}}}},
	}
	// The search for the change at 0.8 starts in the sliver.
	for estimate, want := range map[float64]int{1e-15: 3, 1e-4: 1} {
		r := rt.Sweep(t, rt.New(d, func(p kernel.Point, out *kernel.Result) error {
			x := p[0].Number - 0.5
			out.Values[0], out.Values[1], out.Error = 1e-6-x*x, 0, estimate
			if out.Values[0] > 0 {
				out.Values[1] = 1
			} else if x > 0.3 {
				out.Values[1] = 2
			}
			return nil
		}), rt.Range("x", 0, 1, 2))
		if curves := r.Refine(t); len(curves) != want {
			t.Errorf("with an error of %g, the thresholds are %+v", estimate, curves)
		}
	}
}

func TestSlicesAndDomain(t *testing.T) {
	spec := grid.Spec{
		Fixed: []grid.Setting{{Name: "edge", Value: kernel.Num(0.09)}},
		Axes:  []grid.Axis{rt.Range("x", 0.001, 0.16, 17), rt.List("s", 1, 0.5), rt.Range("y", 0, 1.5, 16), {Name: "steps", Values: []kernel.Value{kernel.Num(1), kernel.Named("full")}}},
	}
	r := rt.Start(t, rt.Magnet(), spec).Finish(t)
	curves := r.Refine(t)
	if pieces := checkMagnet(t, r, curves); pieces["capacity"] != 4 || pieces[lines.DomainLine] != 6 {
		t.Errorf("the pieces are %v", pieces)
	}
	for _, c := range curves {
		if c.Line == lines.DomainLine && c.Vertices[0].To != lines.Outside {
			t.Errorf("the domain ends at %+v", c.Vertices[0])
		}
	}
}

func TestAllThresholdsInOneCell(t *testing.T) {
	r := rt.Start(t, rt.Magnet(), grid.Spec{Fixed: []grid.Setting{{Name: "x", Value: kernel.Num(0.01)}}, Axes: []grid.Axis{rt.Range("y", 0, 1.5, 2)}}).Finish(t)
	curves := r.Refine(t)
	checkMagnet(t, r, curves)
	var got []string
	for _, c := range curves {
		got = append(got, c.Line+" "+c.Vertices[0].From+" "+c.Vertices[0].To)
	}
	want := []string{"first_order stable_retrieval metastable_retrieval", "capacity metastable_retrieval spin_glass", "glass spin_glass paramagnet"}
	if !slices.Equal(got[max(len(got)-3, 0):], want) || r.Extra > 60 {
		t.Errorf("%d points gave %q", r.Extra, got)
	}
}

// disc has a phase and no lines, as a simple plugin does. It fails in a ring of this half-width about its boundary.
func disc(ring float64, lines ...kernel.Line) *kernel.Kernel {
	d := kernel.Description{
		Name: "disc", Params: []kernel.Param{{Name: "x"}, {Name: "y"}}, Lines: lines,
		Columns: []kernel.Column{{Name: "r"}, {Name: "phase", Type: kernel.Category, Levels: []string{"=in", "out,side"}}, {Name: "step"}},
	}
	return rt.New(d, func(p kernel.Point, out *kernel.Result) error {
		r := radius(p)
		if math.Abs(r) < ring {
			return errors.New("too close")
		}
		out.Values[0], out.Values[1], out.Values[2] = r, 0, -1e-9
		if r > 0 {
			out.Values[1], out.Values[2] = 1, math.Exp(50*r)
		}
		return nil
	})
}

func radius(p kernel.Point) float64 { return math.Hypot(p[0].Number, p[1].Number) - 0.5 }

func TestBisection(t *testing.T) {
	between := [][2]string{{"=in", "out,side"}}
	for name, k := range map[string]*kernel.Kernel{
		"no indicator":            disc(0),
		"discontinuous indicator": disc(0, kernel.Line{Name: "rim", Column: "step", Between: between}),
		"misplaced indicator":     disc(0, kernel.Line{Name: "rim", Column: "r", Level: 0.01, Between: between}),
	} {
		t.Run(name, func(t *testing.T) {
			r := rt.Sweep(t, k, rt.Range("x", -1, 1, 21), rt.Range("y", -1, 1, 21))
			curves := r.Refine(t)
			if len(curves) != 1 || r.Rounds > 40 {
				t.Fatalf("%d curves in %d rounds", len(curves), r.Rounds)
			}
			all, turned := curves[0].Vertices, 0.0
			for i, v := range all[1:] {
				rt.CheckVertex(t, r.Sweep(), name, v, radius)
				p, q := all[i].Point, v.Point
				turned += math.Asin((p[0].Number*q[1].Number - p[1].Number*q[0].Number) / 0.25)
			}
			if math.Abs(turned-2*math.Pi) > 1e-3 || all[0].From != "=in" || !bytes.Contains(r.Lines, []byte(`,'=in,"out,side",`)) {
				t.Errorf("the curve turns by %g:\n%.300s", turned, r.Lines)
			}
		})
	}
}

func TestFailedPointsWidenTheError(t *testing.T) {
	const ring = 1e-3
	r := rt.Start(t, disc(ring), grid.Spec{Fixed: []grid.Setting{{Name: "y", Value: kernel.Num(0)}}, Axes: []grid.Axis{rt.Range("x", 0, 1, 11)}}).Finish(t)
	curves := r.Refine(t)
	if v := curves[0].Vertices[0]; len(curves) != 1 || math.Abs(radius(v.Point)) > v.Error || v.Error < ring || v.Error > 3*ring {
		t.Errorf("got\n%s", r.Lines)
	}
}

func TestUnrefined(t *testing.T) {
	r := rt.Sweep(t, rt.Magnet(), rt.Range("x", 0.001, 0.16, 41), rt.Range("y", 0.3, 1.5, 31))
	found, err := boundary.Find(t.Context(), r, nil)
	if err != nil {
		t.Fatal(err)
	}
	curves, err := lines.Parse(r.Sweep(), found.CSV)
	if err != nil || len(curves) < 3 {
		t.Fatalf("%d curves, %v", len(curves), err)
	}
	for _, c := range curves {
		for _, v := range c.Vertices {
			if c.Line != lines.PhaseLine && !rt.Covers(r.Sweep(), v, magnetLine(c.Line)) {
				t.Errorf("%s misses at %+v", c.Line, v)
			}
		}
	}
}

func TestRoundsReplay(t *testing.T) {
	r := rt.Sweep(t, rt.Magnet(), rt.Range("x", 0, 0.16, 9), rt.Range("s", 1, 2, 3), rt.Range("y", 0, 1.5, 9))
	var asked [2][]string
	var results [2]boundary.Result
	for i := range asked {
		var err error
		results[i], err = boundary.Find(t.Context(), r, func(ctx context.Context, round int, points []kernel.Point) (*grid.Rows, error) {
			asked[i] = append(asked[i], fmt.Sprint(round, points))
			return r.Solve(ctx, round, points)
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(asked[0], asked[1]) || !bytes.Equal(results[0].CSV, results[1].CSV) {
		t.Error("two refinements of one table differ")
	}
	stop := errors.New("stop")
	if _, err := boundary.Find(t.Context(), r, func(context.Context, int, []kernel.Point) (*grid.Rows, error) { return nil, stop }); !errors.Is(err, stop) {
		t.Errorf("a failed round gave %v", err)
	}
}

func TestParseRefusesOtherFiles(t *testing.T) {
	r := rt.Sweep(t, rt.Magnet(), rt.Range("y", 0, 1.5, 4))
	r.Refine(t)
	for old, edit := range map[string]string{"line,": "name,", ",y,1\n": ",z,1\n", ",full,": ","} {
		if _, err := lines.Parse(r.Sweep(), bytes.Replace(r.Lines, []byte(old), []byte(edit), 1)); err == nil {
			t.Errorf("%q for %q was accepted", edit, old)
		}
	}
}

// TestExactLineBesideUnresolvedPoints has an exact indicator, as the Kesten–Stigum line does, and a phase that is known on only one side of it.
func TestExactLineBesideUnresolvedPoints(t *testing.T) {
	d := kernel.Description{
		Name: "half", Params: []kernel.Param{{Name: "x"}},
		Columns: []kernel.Column{{Name: "v"}, {Name: "v_error"}, {Name: "exact"}, {Name: "phase", Type: kernel.Category, Levels: []string{"hard", "easy", kernel.Unresolved}}},
		Lines:   []kernel.Line{{Name: "threshold", Column: "exact", Between: [][2]string{{"hard", "easy"}}}},
	}
	exact := func(p kernel.Point) float64 { return p[0].Number*p[0].Number - 0.5 }
	k := rt.New(d, func(p kernel.Point, out *kernel.Result) error {
		copy(out.Values, []float64{1, 0.1, exact(p), 0})
		if exact(p) > 0 {
			out.Values[3] = 2
		}
		return nil
	})
	r := rt.Sweep(t, k, rt.Range("x", -1, 1, 11))
	curves := r.Refine(t)
	if len(curves) != 2 || curves[0].Vertices[0].From != kernel.Unresolved || curves[1].Vertices[0].To != kernel.Unresolved || r.Extra > 10 {
		t.Fatalf("%d points gave\n%s", r.Extra, r.Lines)
	}
	for _, c := range curves {
		rt.CheckVertex(t, r.Sweep(), c.Line, c.Vertices[0], exact)
	}
}
