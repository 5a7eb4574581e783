package grid_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
	rt "github.com/phasescan/phasescan/internal/resulttest"
)

func TestUnusableArraysAreRefused(t *testing.T) {
	for want, columns := range map[string][]kernel.Column{
		"length -1":       {{Name: "x", Length: -1}},
		"at most 100000":  {{Name: "x", Length: grid.MaxElements}, {Name: "y", Length: 1}},
		"y cannot have":   {{Name: "x", Length: 1}, {Name: "y", Length: math.MaxInt}},
		"the same length": {{Name: "x", Length: 3}, {Name: "x_error"}},
		"only numbers":    {{Name: "x", Length: 3, Type: kernel.Flag}},
		"no phase":        {{Name: "phase", Length: 3}},
		"a line cannot":   {{Name: "margin", Length: 3}},
	} {
		d := kernel.Description{Name: "k", Columns: columns}
		if d.Column("margin") >= 0 {
			d.Lines = []kernel.Line{{Name: "edge", Column: "margin"}}
		}
		if err := grid.CheckDescription(&d); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAWrongShapeFailsOnlyItsPoint(t *testing.T) {
	nan := math.NaN()
	cases := []struct {
		fill    func(*kernel.Result)
		message string
	}{
		{func(r *kernel.Result) { r.Arrays[2] = []float64{3, 4} }, ""},
		{func(*kernel.Result) {}, ""},
		{func(r *kernel.Result) { r.Arrays[2] = []float64{3, 4, 5} }, "the kernel gave 3 numbers for b, which has length 2"},
		{func(r *kernel.Result) { r.Arrays[2] = []float64{} }, "the kernel gave 0 numbers for b, which has length 2"},
		{func(r *kernel.Result) { r.Values[2] = 1 }, "the kernel gave one number for b, which has length 2"},
		{func(r *kernel.Result) { r.Arrays[1] = []float64{1} }, "the kernel gave an array for x, which has no length"},
		{func(r *kernel.Result) { r.Arrays[0] = []float64{nan, math.Inf(1)} }, "the kernel gave no finite number for a"},
	}
	d := kernel.Description{Name: "k", Params: []kernel.Param{{Name: "i"}}, Columns: []kernel.Column{{Name: "a", Length: 2}, {Name: "x"}, {Name: "b", Length: 2}}}
	r := rt.Sweep(t, rt.New(d, func(p kernel.Point, out *kernel.Result) error {
		out.Arrays[0], out.Values[1] = []float64{nan, 1}, 2
		cases[int(p[0].Number)].fill(out)
		return nil
	}), rt.Range("i", 0, float64(len(cases)-1), int64(len(cases))))
	for row, err := range table.Rows(t.Context(), r) {
		i := int(row.Number("i"))
		if err != nil || row.Message != cases[i].message || (row.Status == table.OK) != (i < 2) {
			t.Errorf("case %d is %v: %q, %v", i, row.Status, row.Message, err)
		}
		if i == 0 && (!slices.Equal(row.Array("b"), []float64{3, 4}) || row.Array("a")[1] != 1 || row.Number("x") != 2) || i > 0 && !math.IsNaN(row.Array("b")[0]) {
			t.Errorf("case %d has %v", i, row.Values)
		}
	}
}

func TestLongArraysShortenBlocks(t *testing.T) {
	for length, want := range map[int]int64{0: grid.MaxBlock, 8: grid.MaxBlock, 1024: 128, grid.MaxElements: 16} {
		d := kernel.Description{
			Name: "k", Params: []kernel.Param{{Name: "x"}}, Columns: []kernel.Column{{Name: "y", Length: length}}, Blocks: []kernel.BlockRule{{Points: grid.MaxBlock}},
		}
		s, err := grid.New(&d, grid.Spec{Axes: []grid.Axis{rt.Range("x", 0, 1, grid.MaxBlock)}})
		if err != nil || s.BlockSize() != want {
			t.Errorf("length %d gives blocks of %d points, not %d: %v", length, s.BlockSize(), want, err)
		}
	}
}
