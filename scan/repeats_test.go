package scan_test

import (
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/scan"
	"github.com/phasescan/phasescan/worker/sdk"
)

// coin is a noisy threshold at x = 1. While the file of brokenVariable exists, the third sample fails.
var coin = kernel.Kernel{
	Name: "coin", Version: "1", Params: []kernel.Param{{Name: "x", Required: true}, {Name: "seed", Shape: kernel.Integer}},
	Columns: []kernel.Column{{Name: "y"}, {Name: "phase", Type: kernel.Category, Levels: []string{"tails", "heads"}}},
	NewSolver: sdk.Func(func(req *kernel.Request, out *kernel.Result) error {
		p := req.Point
		if _, err := os.Stat(os.Getenv(brokenVariable)); err == nil && p[2].Number == 3 {
			return errors.New("out of order")
		}
		y := p[0].Number - 1 + 0.1*rand.New(rand.NewPCG(uint64(p[1].Number), math.Float64bits(p[0].Number))).NormFloat64()
		out.Values[0], out.Values[1] = y, max(0, math.Copysign(1, y))
		return nil
	}),
}

func TestFailedSamplesAreShownAndMended(t *testing.T) {
	ctx, broken := t.Context(), filepath.Join(t.TempDir(), "broken")
	t.Setenv(brokenVariable, broken)
	must(os.Create(broken)).Close()
	spec := pluginSpec("coin", "x=0..2:5")
	options := func(dir string) scan.Options { return scan.Options{Dir: dir, Threads: 2, Output: io.Discard} }
	mended, calm := options(t.TempDir()), options(t.TempDir())
	spec.Repeat = 12
	s, err := scan.Run(ctx, spec, mended)
	if !errors.Is(err, scan.ErrFailed) {
		t.Fatal(err)
	}
	for row, err := range s.Rows(ctx) {
		if err != nil || row.Number("samples") != 11 || row.Number("failed_samples") != 1 || row.Message != "1 of 12 samples failed: out of order" {
			t.Errorf("got %v %q: %v", row.Values, row.Message, err)
		}
	}
	if _, note, err := s.Boundaries(ctx); err != nil || !strings.Contains(note, "samples failed") {
		t.Errorf("the note is %q: %v", note, err)
	}
	if svg := must(os.ReadFile(filepath.Join(mended.Dir, "diagram.svg"))); !strings.Contains(string(svg), "up to 1 failed") {
		t.Error("the figure shows no failure")
	}

	if err := os.Remove(broken); err != nil {
		t.Fatal(err)
	}
	must(s.Resume(ctx, spec.Plugin, mended))
	spec.Repeat = 20
	vertices, _, err := must(scan.Run(ctx, spec, mended)).Boundaries(ctx)
	if err != nil || len(vertices) != 1 || math.Abs(vertices[0].Number("x")-1) > vertices[0].Error {
		t.Errorf("got %v: %v", vertices, err)
	}
	must(scan.Run(ctx, spec, calm))
	for _, name := range []string{"results.csv", "boundaries.csv", "sweep.yaml"} {
		if !slices.Equal(must(os.ReadFile(filepath.Join(mended.Dir, name))), must(os.ReadFile(filepath.Join(calm.Dir, name)))) {
			t.Errorf("%s differs from that of an undisturbed run", name)
		}
	}
}
