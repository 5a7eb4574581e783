package repeats_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/repeats"
	"github.com/phasescan/phasescan/core/table"
	rt "github.com/phasescan/phasescan/internal/resulttest"
	"github.com/phasescan/phasescan/results/export"
)

// seeded returns a kernel of x and a seed. A point's last value is the number of its sample.
func seeded(f rt.Func, columns ...kernel.Column) *kernel.Kernel {
	return rt.New(kernel.Description{
		Name: "seeded", Params: []kernel.Param{{Name: "x"}, {Name: "seed", Shape: kernel.Integer}},
		Columns: columns, Blocks: []kernel.BlockRule{{Points: 7}},
	}, f)
}

func noise(p kernel.Point) float64 {
	return rand.New(rand.NewPCG(uint64(p[1].Number), math.Float64bits(p[0].Number))).NormFloat64()
}

var noisy = seeded(func(p kernel.Point, out *kernel.Result) error {
	y := p[0].Number + noise(p)
	out.Values[0], out.Values[1], out.Arrays[2] = y, max(0, math.Copysign(1, y)), []float64{2 * y, 3 * y}
	return nil
}, kernel.Column{Name: "y"}, kernel.Column{Name: "sign", Type: kernel.Category, Levels: []string{"minus", "plus"}}, kernel.Column{Name: "path", Length: 2})

func start(t testing.TB, k *kernel.Kernel, repeat int64, x grid.Axis) *rt.Run {
	return rt.Start(t, k, grid.Spec{Axes: []grid.Axis{x}, Repeat: repeat})
}

func rowsOf(t *testing.T, of table.Table) (rows []table.Row) {
	for row, err := range table.Rows(t.Context(), of) {
		if err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

func near(x, y float64) bool { return x == y || math.Abs(x-y) <= 1e-12*math.Abs(y) }

// The larger grid takes several windows, and a scan for each of their samples.
func TestMeansAgreeWithTheSamples(t *testing.T) {
	for _, c := range []struct{ points, repeat int }{{5, 1001}, {90_000, 3}} {
		r := start(t, noisy, int64(c.repeat), rt.Range("x", -1, 1, int64(c.points))).Finish(t)
		samples := rowsOf(t, r)
		for i, row := range rowsOf(t, repeats.Merge(r)) {
			var ys []float64
			plus := 0.0
			for ; i < len(samples); i += c.points {
				ys, plus = append(ys, samples[i].Number("y")), plus+samples[i].Number("sign")
			}
			n := float64(c.repeat)
			mean, deviation := stat.MeanStdDev(ys, nil)
			sigma, path := deviation/math.Sqrt(n), row.Sweep.Column("path_error")
			if math.Abs(row.Number("y")-mean) > 1e-14 || !near(row.Number("y_error"), sigma) || !near(row.Error, sigma) || !near(row.Values[path+1], 3*sigma) ||
				row.Number("sign") != math.Round(plus/n) || row.Number("sign_share") != max(plus, n-plus)/n ||
				row.Number("samples") != n || row.Status != table.OK || row.Message != "" {
				t.Fatalf("got %v %q, want %g ± %g and %g of %g", row.Values, row.Message, mean, sigma, plus, n)
			}
		}
	}
}

func TestErrorIsOneSigma(t *testing.T) {
	const points = 4000
	inside := 0.0
	for _, row := range rowsOf(t, repeats.Merge(start(t, noisy, 40, rt.Range("x", 0, 1, points)).Finish(t))) {
		if math.Abs(row.Number("y")-row.Number("x")) <= row.Number("y_error") {
			inside++
		}
	}
	// Student's law gives 0.676, and this many points a scatter of 0.0074.
	if share := inside / points; math.Abs(share-0.676) > 0.025 {
		t.Errorf("%g of the means lie within their error", share)
	}
}

func TestBytesDoNotDependOnTheOrderOfArrival(t *testing.T) {
	var files [2]bytes.Buffer
	for i := range files {
		r := start(t, noisy, 9, rt.Range("x", -1, 1, 20))
		for _, block := range rand.New(rand.NewPCG(uint64(i), 1)).Perm(int(r.Sweep().Blocks())) {
			r.Advance(t, int64(block), 1)
		}
		if err := export.Write(t.Context(), repeats.Merge(r), export.CSV, &files[i]); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(files[0].Bytes(), files[1].Bytes()) {
		t.Errorf("got\n%s\nand\n%s", &files[0], &files[1])
	}
}

func TestAwkwardNumbers(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, c := range []struct {
		values      []float64
		stated      float64
		mean, sigma float64
	}{
		{[]float64{0.1, 0.1, 0.1}, nan, 0.1, 0},
		{[]float64{1e-200, 3e-200}, nan, 2e-200, 1e-200},
		{[]float64{1e200, 3e200}, nan, 2e200, 1e200},
		{[]float64{1e15 + 1, 1e15 + 3}, nan, 1e15 + 2, 1},
		{[]float64{inf, 1}, nan, inf, nan},
		{[]float64{inf, -inf}, nan, nan, nan},
		{[]float64{5}, nan, 5, nan},
		{[]float64{5}, 2, 5, 2},
		{[]float64{5, 5, 5, 5}, 2, 5, 1},
		{[]float64{0, 10}, 2, 5, 5},
	} {
		k := seeded(func(p kernel.Point, out *kernel.Result) error {
			copy(out.Values, []float64{0, c.values[int(p[2].Number)-1], c.stated})
			return nil
		}, kernel.Column{Name: "main"}, kernel.Column{Name: "y"}, kernel.Column{Name: "y_error"})
		row := rowsOf(t, repeats.Merge(start(t, k, int64(len(c.values)), rt.List("x", 0)).Finish(t)))[0]
		if !slices.EqualFunc([]float64{row.Number("y"), row.Number("y_error")}, []float64{c.mean, c.sigma}, func(x, y float64) bool {
			return near(x, y) || math.IsNaN(x) && math.IsNaN(y)
		}) {
			t.Errorf("%v ± %g give %g ± %g", c.values, c.stated, row.Number("y"), row.Number("y_error"))
		}
	}
}

var unreliable = seeded(func(p kernel.Point, out *kernel.Result) error {
	switch x, sample := p[0].Number, p[2].Number; {
	case x == 1 && sample == 2, x == 2, x == 4 && sample == 4:
		return errors.New("diverged")
	case x == 3, x == 4:
		return kernel.Outside("too hot")
	case x != 5 || sample <= 2:
		out.Values[1] = 1
	}
	out.Values[0] = p[2].Number
	return nil
}, kernel.Column{Name: "y"}, kernel.Column{Name: "gap"})

func TestEverySampleIsAccountedFor(t *testing.T) {
	var got []string
	r := start(t, unreliable, 4, rt.Range("x", 0, 5, 6)).Advance(t, 0, 1)
	rows := rowsOf(t, repeats.Merge(r))[:1]
	for _, row := range append(rows, rowsOf(t, repeats.Merge(r.Finish(t)))...) {
		got = append(got, fmt.Sprintf("%v %.3g %g %g %s", row.Status, row.Number("y"), row.Number("samples"), row.Number("failed_samples"), row.Message))
	}
	want := []string{
		"ok 1 1 0 3 of 4 samples pending",
		"ok 2.5 4 0 ",
		"ok 2.67 3 1 1 of 4 samples failed: diverged",
		"failed NaN 0 4 4 of 4 samples failed: diverged",
		"outside NaN 0 0 outside the model's domain: too hot",
		"failed NaN 0 1 3 of 4 samples outside; 1 of 4 samples failed: diverged",
		"ok 2.5 4 0 gap has a value in only 2 of the 4 samples",
	}
	if !slices.Equal(got, want) {
		t.Error(strings.Join(got, "\n"))
	}
}

func TestPartsOfTheTableAgreeWithTheWhole(t *testing.T) {
	r := start(t, noisy, 3, rt.Range("x", -1, 1, 21)).Advance(t, 0, 1).Advance(t, 2, 2)
	merged := repeats.Merge(r)
	whole, column := rowsOf(t, merged), merged.Sweep().Column("path_error")+1
	for storedOnly, want := range map[bool][]int64{false: {6, 7, 8, 9, 10, 11, 12, 13, 14}, true: {6, 14}} {
		var got []int64
		err := merged.Scan(t.Context(), table.Query{First: 6, End: 15, Columns: []int{column, 0}, StoredOnly: storedOnly}, func(b *table.Batch) error {
			for i := range b.Len() {
				row := whole[b.Index(i)]
				if got = append(got, b.Index(i)); fmt.Sprint(b.Status[i], b.Columns[0][i], b.Columns[1][i]) != fmt.Sprint(row.Status, row.Values[column], row.Values[0]) {
					t.Errorf("row %d differs", b.Index(i))
				}
			}
			return nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("got the rows %v, want %v: %v", got, want, err)
		}
	}
}

func TestListedPointsAgreeWithTheGrid(t *testing.T) {
	const repeat = 30_000 // which takes several lists
	r := start(t, noisy, repeat, rt.List("x", -1, 0, 2)).Finish(t)
	plain := r.Sweep().Plain()
	rows, err := r.Solve(t.Context(), 0, []kernel.Point{plain.Point(0, nil), plain.Point(1, nil), plain.Point(2, nil)})
	if err != nil {
		t.Fatal(err)
	}
	for i, row := range rowsOf(t, repeats.Merge(r)) {
		for c, x := range row.Values {
			if rows.Values[c][i] != x {
				t.Errorf("%s is %g on the grid and %g in a list", row.Sweep.CellName(c), x, rows.Values[c][i])
			}
		}
	}
}

// ones is a table of samples that takes no memory, and notes the most heap that is in use while it is read.
type ones struct {
	table.Table
	sweep *grid.Sweep
	heap  uint64
}

func (o *ones) Sweep() *grid.Sweep { return o.sweep }

func (o *ones) Scan(_ context.Context, q table.Query, yield func(*table.Batch) error) error {
	cells := slices.Repeat([]float64{1}, 1000)
	b := &table.Batch{Status: make([]table.Status, len(cells)), Error: cells, Columns: slices.Repeat([][]float64{cells}, len(q.Columns))}
	for b.First = q.First; b.First < q.End; b.First += int64(len(cells)) {
		if err := yield(b); err != nil {
			return err
		}
	}
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	o.heap = max(o.heap, stats.HeapAlloc)
	return nil
}

func TestMemoryDoesNotGrowWithRepeats(t *testing.T) {
	heap := func(repeat int64) int64 {
		s, err := grid.New(&noisy.Description, grid.Spec{Axes: []grid.Axis{rt.Range("x", 0, 1, 10)}, Repeat: repeat})
		if err != nil {
			t.Fatal(err)
		}
		samples := &ones{sweep: s}
		if got := rowsOf(t, repeats.Merge(samples))[9].Number("samples"); got != float64(repeat) {
			t.Errorf("%g of %d samples were merged", got, repeat)
		}
		return int64(samples.heap)
	}
	if few, many := heap(100), heap(300_000); many-few > 100_000 {
		t.Errorf("the heap grew from %d to %d bytes", few, many)
	}
}
