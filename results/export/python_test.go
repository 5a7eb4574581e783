//go:build python

package export_test

import (
	"cmp"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
	rt "github.com/phasescan/phasescan/internal/resulttest"
	"github.com/phasescan/phasescan/results/export"
)

// readInPython exports results in every format, and runs a script on their directory.
func readInPython(t *testing.T, results table.Table, script string) {
	t.Helper()
	dir := t.TempDir()
	for _, f := range formats {
		if err := export.Save(t.Context(), results, f, filepath.Join(dir, "results."+string(f))); err != nil {
			t.Fatal(err)
		}
	}
	out, err := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("PHASESCAN_PYTHON"), "python3"), script, dir).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestPandasAndNumPyLoadTheFiles(t *testing.T) {
	readInPython(t, unfinished(t), "testdata/load.py")
}

func TestPandasAndPolarsLoadArrays(t *testing.T) {
	for _, length := range []int{1, 3, 20_000} {
		readInPython(t, rays(t, length), "testdata/arrays.py")
	}
}

// The first half of each real column would pass for whole numbers or for nothing at all.
func TestPandasAndPolarsSeeEveryType(t *testing.T) {
	d := kernel.Description{
		Name: "types",
		Params: []kernel.Param{
			{Name: "x"}, {Name: "n", Shape: kernel.Integer}, {Name: "fixed", Default: kernel.Num(2)}, {Name: "size", Shape: kernel.Integer, Default: kernel.Num(1e7)},
		},
		Columns: []kernel.Column{{Name: "whole"}, {Name: "large"}, {Name: "late"}, {Name: "never"}, {Name: "infinite"}, {Name: "odd", Type: kernel.Flag}},
	}
	k := rt.New(d, func(p kernel.Point, out *kernel.Result) error {
		x, n := p[0].Number, p[1].Number
		copy(out.Values, []float64{n, 1e6, math.NaN(), math.NaN(), math.Inf(1 - 2*(int(n)%2)), math.Mod(n, 2)})
		if x > 0 {
			out.Values[1], out.Values[2], out.Values[4] = 1e6+x, math.Sqrt(n), 1/n
		}
		if x > 0 && n == 7 {
			return errors.New("a late failure")
		}
		return nil
	})
	for _, n := range []int64{200, 20_000} {
		axes := []grid.Axis{rt.List("x", 0, 0.5), rt.Range("n", 1, float64(n), n)}
		readInPython(t, rt.Sweep(t, k, axes...), "testdata/column_types.py")
	}
}
