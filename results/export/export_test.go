package export_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/csv"
	"encoding/hex"
	"errors"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"pgregory.net/rapid"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
	rt "github.com/phasescan/phasescan/internal/resulttest"
	"github.com/phasescan/phasescan/results/export"
)

var formats = []export.Format{export.CSV, export.Parquet, export.NPZ}

// unfinished has every kind of parameter, column and status.
func unfinished(tb testing.TB) *rt.Run {
	tb.Helper()
	return rt.Start(tb, rt.Magnet(), grid.Spec{
		Fixed: []grid.Setting{
			{Name: "edge", Value: kernel.Num(0.1)}, {Name: "fail", Value: kernel.Num(0.6)},
			{Name: "mu", Value: kernel.Value{Set: true, List: []float64{1, 0.2, -1, 0.25}}},
		},
		Axes: []grid.Axis{
			{Name: "steps", Values: []kernel.Value{kernel.Num(1), kernel.Named("full")}},
			rt.List("x", 0.14, 0), rt.Range("y", 0.3, 0.9, 3),
		},
	}).Advance(tb, 0, 3)
}

func write(tb testing.TB, t table.Table, f export.Format) []byte {
	tb.Helper()
	var out bytes.Buffer
	if err := export.Write(tb.Context(), t, f, &out); err != nil {
		tb.Fatal(err)
	}
	return out.Bytes()
}

func TestCSV(t *testing.T) {
	records, err := csv.NewReader(bytes.NewReader(write(t, unfinished(t), export.CSV))).ReadAll()
	if err != nil || len(records) != 13 {
		t.Fatalf("%d records, %v", len(records), err)
	}
	for row, want := range map[int]string{
		0:  "x|y|s|edge|fail|steps|mu|height|phase|glass|margin|depth|replicon|cold|error|status|message",
		1:  "0.14|0.3|1.0|0.1|0.6|1|[[1, 0.2], [-1, 0.25]]|||||||||outside|outside the model's domain: x is too large",
		2:  "0.14|0.6|1.0|0.1|0.6|1|[[1, 0.2], [-1, 0.25]]|||||||||failed|'=SUM(A1), \"<b>bad</b>\"\nsecond line",
		4:  "0.0|0.3|1.0|0.1|0.6|1|[[1, 0.2], [-1, 0.25]]|-0.27999999999999997|stable_retrieval|-0.7|0.7|0.7|0.9933333333333333|true|1e-10|ok|",
		12: "0.0|0.9|1.0|0.1|0.6|full|[[1, 0.2], [-1, 0.25]]|||||||||pending|",
	} {
		if got := strings.Join(records[row], "|"); got != want {
			t.Errorf("row %d is\n%s, not\n%s", row, got, want)
		}
	}
}

func TestOnlyAColumnThatWouldHideItsTypeStartsWithNaN(t *testing.T) {
	for _, c := range []struct {
		empty, rows int
		want        string
	}{{99, 1000, ""}, {100, 1000, "NaN"}, {1, 1001, "NaN"}, {0, 1001, "0.0"}, {3, 3, "NaN"}} {
		values := append(slices.Repeat([]float64{math.NaN()}, c.empty), make([]float64, c.rows-c.empty)...)
		text := string(write(t, echo(t, values), export.CSV))
		if want := "i,one,v,error,status,message\n0,1.0," + c.want + ",NaN,ok,\n1,1.0,"; !strings.HasPrefix(text, want) || strings.Count(text, "NaN") != strings.Count(want, "NaN") {
			t.Errorf("%+v starts %.80q", c, text)
		}
	}
}

// echo returns a sweep whose column "v" holds these numbers.
func echo(tb testing.TB, values []float64) *rt.Run {
	tb.Helper()
	d := kernel.Description{Name: "echo", Params: []kernel.Param{{Name: "i", Shape: kernel.Integer}}, Columns: []kernel.Column{{Name: "one"}, {Name: "v"}}}
	return rt.Sweep(tb, rt.New(d, func(p kernel.Point, out *kernel.Result) error {
		out.Values[0], out.Values[1] = 1, values[int(p[0].Number)]
		return nil
	}), rt.Range("i", 0, float64(len(values)-1), int64(len(values))))
}

func readBack(tb testing.TB, content []byte, f export.Format) []float64 {
	tb.Helper()
	var values []float64
	var err error
	switch f {
	case export.CSV:
		var records [][]string
		records, err = csv.NewReader(bytes.NewReader(content)).ReadAll()
		for _, record := range records[1:] {
			x, bad := strconv.ParseFloat(record[2], 64)
			if bad != nil {
				x = math.NaN()
			}
			values = append(values, x)
		}
	case export.Parquet:
		type row struct {
			V *float64 `parquet:"v,optional"`
		}
		var rows []row
		rows, err = parquet.Read[row](bytes.NewReader(content), int64(len(content)))
		for _, r := range rows {
			if values = append(values, math.NaN()); r.V != nil {
				values[len(values)-1] = *r.V
			}
		}
	case export.NPZ:
		archive, _ := zip.NewReader(bytes.NewReader(content), int64(len(content)))
		content, err = fs.ReadFile(archive, "v.npy")
		for cell := range slices.Chunk(content[10+binary.LittleEndian.Uint16(content[8:]):], 8) {
			values = append(values, math.Float64frombits(binary.LittleEndian.Uint64(cell)))
		}
	}
	if err != nil {
		tb.Fatal(err)
	}
	return values
}

var sameBits = cmp.Comparer(func(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
})

func TestFloatsRoundTrip(t *testing.T) {
	rapid.Check(t, func(check *rapid.T) {
		values := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 5e-324, math.MaxFloat64, -2.2250738585072014e-308, -0.00012345678901234567}
		values = append(values, rapid.SliceOf(rapid.Map(rapid.Uint64(), math.Float64frombits)).Draw(check, "values")...)
		r := echo(t, values)
		for _, f := range formats {
			if diff := cmp.Diff(values, readBack(t, write(t, r, f), f), sameBits); diff != "" {
				check.Fatal(f, diff)
			}
		}
	})
}

func TestManyBatchesAndRowGroups(t *testing.T) {
	const rows = 1_200_000
	s := rt.Synthetic(t, 1000, rows/1000, 2)
	content := write(t, s, export.Parquet)
	file, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	if source, _ := file.Lookup(export.SweepKey); file.NumRows() != rows || len(file.RowGroups()) < 2 || source != s.Source() {
		t.Errorf("%d rows in %d groups, of %q", file.NumRows(), len(file.RowGroups()), source)
	}
	values := make([]float64, 10_000)
	for i := range values {
		values[i] = math.Sqrt(float64(i))
	}
	for _, f := range formats {
		if !slices.Equal(values, readBack(t, write(t, echo(t, values), f), f)) {
			t.Errorf("%s changes the values", f)
		}
	}
}

func TestParquetKeepsManyDistinctMessages(t *testing.T) {
	const rows = 20_000
	message := func(i int) string { // Some points are fine, and the rest overflow the dictionary and a row group.
		if i%7 == 0 {
			return ""
		}
		noise := make([]byte, 400)
		_, _ = rand.NewChaCha8([32]byte{byte(i), byte(i >> 8)}).Read(noise)
		return hex.EncodeToString(noise)
	}
	d := kernel.Description{Name: "failing", Params: []kernel.Param{{Name: "i", Shape: kernel.Integer}}, Columns: []kernel.Column{{Name: "v"}}}
	run := rt.Start(t, rt.New(d, func(p kernel.Point, out *kernel.Result) error {
		if m := message(int(p[0].Number)); m != "" {
			return errors.New(m)
		}
		out.Values[0] = 1
		return nil
	}), grid.Spec{Axes: []grid.Axis{rt.Range("i", 0, rows-1, rows)}})
	for block := range run.Sweep().Blocks() { // A long task would be cut short, for the size of its messages.
		run.Advance(t, block, 1)
	}
	content := write(t, run, export.Parquet)
	file, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)))
	if err != nil || len(file.RowGroups()) < 2 {
		t.Fatalf("%d bytes are not in several row groups: %v", len(content), err)
	}
	type row struct {
		Message string `parquet:"message,optional"`
	}
	got, err := parquet.Read[row](bytes.NewReader(content), int64(len(content)))
	if err != nil || len(got) != rows {
		t.Fatalf("%d rows, %v", len(got), err)
	}
	for i, r := range got {
		if r.Message != message(i) {
			t.Fatalf("row %d has the message %.20q", i, r.Message)
		}
	}
}

func TestFailureKeepsTheOldFile(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, f := range formats {
		path := filepath.Join(t.TempDir(), "old")
		if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
			t.Fatal(err)
		}
		err := export.Save(ctx, unfinished(t), f, path)
		content, _ := os.ReadFile(path)
		if left, _ := os.ReadDir(filepath.Dir(path)); !errors.Is(err, context.Canceled) || string(content) != "old" || len(left) != 1 {
			t.Errorf("%s: %v left %q among %v", f, err, content, left)
		}
	}
}

func BenchmarkExport(b *testing.B) {
	s := rt.Synthetic(b, 1000, 1000, 10)
	for _, f := range formats {
		b.Run(string(f), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "results")
			for b.Loop() {
				if err := export.Save(b.Context(), s, f, path); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N)*float64(s.Sweep().Len())/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
