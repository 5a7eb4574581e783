package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/phasescan/phasescan/coordinator/span"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

type failer interface {
	Helper()
	Fatal(...any)
	Fatalf(string, ...any)
}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newGrid has an axis of each length, and blocks of at most blockSize points along one of them.
func newGrid(along, blockSize int, lengths ...int64) *grid.Sweep {
	d := &kernel.Description{
		Name: "k", Version: "1", Along: fmt.Sprint("p", along),
		Columns: []kernel.Column{{Name: "index"}, {Name: "mark"}}, Blocks: []kernel.BlockRule{{Points: blockSize}},
	}
	var spec grid.Spec
	for i, n := range lengths {
		d.Params = append(d.Params, kernel.Param{Name: fmt.Sprint("p", i)})
		spec.Axes = append(spec.Axes, grid.Axis{Name: d.Params[i].Name, To: 1, Count: n})
	}
	return must(grid.New(d, spec))
}

// solved gives each point its index and the mark. Every seventh is outside, and with a negative mark every fifth fails.
func solved(g *grid.Sweep, blocks span.Span, mark float64) Shard {
	rows := &grid.Rows{Values: make([][]float64, 2)}
	for position := g.Start(blocks.First); position < g.Start(blocks.End); position++ {
		index := g.Index(position)
		if status := statusOf(index, mark); status != table.OK {
			rows.Faults = append(rows.Faults, grid.NewFault(rows.Len(), grid.Status(status), status.String()))
		}
		rows.Values[0], rows.Values[1] = append(rows.Values[0], float64(index)), append(rows.Values[1], mark)
		rows.Errors = append(rows.Errors, float64(-index))
	}
	return Shard{Blocks: blocks, Rows: rows.Pack()}
}

func statusOf(index int64, mark float64) table.Status {
	switch {
	case mark == 0:
		return table.Pending
	case index%7 == 3:
		return table.Outside
	case index%5 == 0 && mark < 0:
		return table.Failed
	}
	return table.OK
}

// agree demands that rows first to end show the mark of each block, where 0 stands for no result.
func agree(t failer, s *Sweep, marks []float64, first, end int64) {
	t.Helper()
	mark := func(index int64) float64 {
		block, _ := s.grid.Locate(index)
		return marks[block]
	}
	for _, storedOnly := range []bool{false, true} {
		var seen, wanted []int64
		check(t, s.Scan(context.Background(), table.Query{First: first, End: end, Columns: []int{1, 0}, StoredOnly: storedOnly}, func(b *table.Batch) error {
			for i := range b.Len() {
				index := b.Index(i)
				status, want := statusOf(index, mark(index)), [3]float64{mark(index), float64(index), float64(-index)}
				got := [3]float64{b.Columns[0][i], b.Columns[1][i], b.Error[i]}
				fine := got == want && b.Message(i) == ""
				if status != table.OK {
					fine = math.IsNaN(got[0]) && math.IsNaN(got[1]) && math.IsNaN(got[2]) && (status == table.Pending || b.Message(i) == status.String())
				}
				if b.Status[i] != status || !fine {
					t.Fatalf("row %d is %v %v %q, want %v %v", index, b.Status[i], got, b.Message(i), status, want)
				}
				seen = append(seen, index)
			}
			return nil
		}))
		for index := first; index < end; index++ {
			if !storedOnly || mark(index) != 0 {
				wanted = append(wanted, index)
			}
		}
		if storedOnly {
			slices.Sort(seen)
		}
		if !slices.Equal(seen, wanted) {
			t.Fatalf("with StoredOnly %v, the scan gave %d rows, which are not the %d wanted", storedOnly, len(seen), len(wanted))
		}
	}
}

func TestFirstValidRecordWins(t *testing.T) {
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		lengths := rapid.SliceOfN(rapid.Int64Range(2, 6), 1, 3).Draw(t, "lengths")
		g := newGrid(rapid.IntRange(0, len(lengths)-1).Draw(t, "along"), rapid.IntRange(1, 4).Draw(t, "block"), lengths...)
		dir := Dir(must(os.MkdirTemp(root, "")))
		s := must(dir.Create(g, "source"))
		marks := make([]float64, g.Blocks())
		clean := make([]float64, g.Blocks()) // of each block's first record with no failed point
		for step := range rapid.IntRange(1, 6).Draw(t, "steps") {
			switch rapid.IntRange(0, 5).Draw(t, "action") {
			case 0:
				s.CloseSegment()
				s = must(dir.Open(g.ID()))
			case 1:
				check(t, s.Amend(func(p *pb.StoreRecord_Plan) { p.Attempt++ }))
				copy(marks, clean)
			default:
				first := rapid.Int64Range(0, g.Blocks()-1).Draw(t, "first")
				blocks := span.Span{First: first, End: rapid.Int64Range(first+1, g.Blocks()).Draw(t, "end")}
				mark := float64(step+1) * rapid.SampledFrom([]float64{-1, 1}).Draw(t, "sign")
				check(t, s.Append([]Shard{solved(g, blocks, mark)}))
				for b := blocks.First; b < blocks.End; b++ {
					marks[b] = cmp.Or(marks[b], mark)
					if solved(g, span.Span{First: b, End: b + 1}, mark).Rows.Unpack().Count(grid.Failed) == 0 {
						clean[b] = cmp.Or(clean[b], mark)
					}
				}
			}
			first := rapid.Int64Range(0, g.Len()-1).Draw(t, "first row")
			agree(t, s, marks, first, rapid.Int64Range(first+1, g.Len()).Draw(t, "end row"))
		}
		defer s.CloseSegment()
		agree(t, s, marks, 0, g.Len())
		var counts [4]int64
		for index := range g.Len() {
			block, _ := g.Locate(index)
			counts[statusOf(index, marks[block])]++
		}
		if got := s.Tally(); !slices.Equal(counts[:3], []int64{got.Ok, got.Outside, got.Failed}) {
			t.Fatalf("the tally is %v, want %v", got, counts)
		}
	})
}

// filled stores every block, in shards of this many.
func filled(t testing.TB, g *grid.Sweep, shard int64) (Dir, *Sweep) {
	dir := Dir(t.TempDir())
	s := must(dir.Create(g, "source"))
	var shards []Shard
	for b := int64(0); b < g.Blocks(); b += shard {
		shards = append(shards, solved(g, span.Span{First: b, End: min(b+shard, g.Blocks())}, 1))
	}
	check(t, s.Append(shards))
	s.CloseSegment()
	return dir, s
}

func TestScanCrossesBatchesAndExtents(t *testing.T) {
	for along := range 2 {
		g := newGrid(along, 50, 601, 611)
		_, s := filled(t, g, 37)
		agree(t, s, slices.Repeat([]float64{1}, int(g.Blocks())), 0, g.Len())
		if size := must(os.Stat(s.segmentPath(1))).Size(); int64(len(s.index.lists[Grid].extents)) > size/(extentPages*page)+1 {
			t.Errorf("%d extents index %d bytes", len(s.index.lists[Grid].extents), size)
		}
	}
}

func TestLongMessagesComeInSmallBatches(t *testing.T) {
	message := func(index int64) string { return fmt.Sprintf("%0*d", grid.MaxMessage, index) }
	for along := range 2 {
		g := newGrid(along, 20, 100, 120)
		s := must(Dir(t.TempDir()).Create(g, ""))
		defer s.CloseSegment()
		var shards []Shard
		for b := range g.Blocks() {
			block := g.Block(b)
			rows := &grid.Rows{Values: [][]float64{make([]float64, block.Len), make([]float64, block.Len)}}
			for i := range block.Len {
				rows.Faults = append(rows.Faults, grid.NewFault(int(i), grid.Failed, message(block.First+i*block.Stride)))
			}
			shards = append(shards, Shard{Blocks: span.Span{First: b, End: b + 1}, Rows: rows.Pack()})
		}
		check(t, s.Append(shards))
		next := int64(0)
		check(t, s.Scan(t.Context(), table.All(g), func(b *table.Batch) error {
			if b.First != next || (b.Len()-1)*grid.MaxMessage > batchMessages {
				t.Fatalf("after row %d come %d rows from %d", next, b.Len(), b.First)
			}
			for i := range b.Len() {
				if b.Message(i) != message(next) {
					t.Fatalf("row %d has another's message", next)
				}
				next++
			}
			return nil
		}))
		if next != g.Len() {
			t.Errorf("the scan ended at row %d", next)
		}
	}
}

func TestDamageCostsOnlyNearbyShards(t *testing.T) {
	g := newGrid(1, 10, 1600, 50)
	for name, harm := range map[string]func([]byte) []byte{
		"flipped bit": func(b []byte) []byte { b[len(b)/2] ^= 1; return b },
		"zeroed page": func(b []byte) []byte { clear(b[5*page-2048:][:4096]); return b },
		"first bytes": func(b []byte) []byte { clear(b[:100]); return b },
		"torn end":    func(b []byte) []byte { return b[:len(b)-5000] },
	} {
		t.Run(name, func(t *testing.T) {
			dir, before := filled(t, g, 5)
			path := before.segmentPath(1)
			check(t, os.WriteFile(path, harm(must(os.ReadFile(path))), 0o600))
			if err := before.Scan(t.Context(), table.All(g), func(*table.Batch) error { return nil }); !errors.Is(err, ErrDamaged) {
				t.Errorf("a reader that was open got %v", err)
			}
			s := must(dir.Open(g.ID()))
			defer s.CloseSegment()
			marks := slices.Repeat([]float64{1}, int(g.Blocks()))
			missing := s.Missing(Grid, g.Blocks())
			if len(missing) != 1 || missing[0].Len() > g.Blocks()/10 {
				t.Fatalf("blocks %v of %d were lost", missing, g.Blocks())
			}
			check(t, s.Append([]Shard{solved(g, missing[0], 2)}))
			for b := missing[0].First; b < missing[0].End; b++ {
				marks[b] = 2
			}
			agree(t, must(dir.Open(g.ID())), marks, 0, g.Len())
		})
	}
}

func TestDefinitionSurvivesInSegments(t *testing.T) {
	g := newGrid(0, 1, 3)
	dir, s := filled(t, g, 1)
	check(t, os.Remove(s.file("sweep")))
	if s := must(dir.Open(g.ID())); s.Source() != "source" || s.Tally().Stored() != 3 {
		t.Errorf("the sweep came back as %v", s.Tally())
	}
}

func TestMendedFailuresSurviveLossOfPlan(t *testing.T) {
	g, dir := newGrid(0, 1, 2), Dir(t.TempDir())
	s := must(dir.Create(g, ""))
	defer s.CloseSegment()
	check(t, s.Append([]Shard{solved(g, span.Span{End: 2}, -1)}))
	check(t, s.Amend(func(p *pb.StoreRecord_Plan) { p.Attempt++ }))
	check(t, s.Append([]Shard{solved(g, span.Span{End: 1}, 2)}))
	check(t, os.Remove(s.file("plan")))
	agree(t, must(dir.Open(g.ID())), []float64{2, -1}, 0, 2)
}

func TestFirstFormatIsContinuedInTheLatest(t *testing.T) {
	g, dir := newGrid(0, 1, 3), Dir(t.TempDir())
	s := must(dir.Create(g, ""))
	s.header.Format = 1
	check(t, replace(s.file("sweep"), &pb.StoreRecord{Kind: &pb.StoreRecord_Header_{Header: s.header}}))
	plain := &pb.Rows{Columns: []*pb.Doubles{{Values: []float64{0, 1}}, {Values: []float64{1, 1}}}, Errors: []float64{0, -1}}
	shard := &pb.StoreRecord_Shard{BlockCount: 2, Results: &pb.StoreRecord_Shard_Rows{Rows: plain}}
	check(t, replace(s.segmentPath(1), &pb.StoreRecord{Kind: &pb.StoreRecord_Shard_{Shard: shard}}))

	s = must(dir.Open(g.ID()))
	defer s.CloseSegment()
	check(t, s.Append([]Shard{solved(g, span.Span{First: 1, End: 3}, 2)}))
	s = must(dir.Open(g.ID()))
	if agree(t, s, []float64{1, 1, 2}, 0, 3); s.header.GetFormat() != format {
		t.Errorf("an earlier release would take the new records for damage, since the format is %d", s.header.GetFormat())
	}
}

func TestLaterFormatIsRefused(t *testing.T) {
	g := newGrid(0, 1, 3)
	dir, s := filled(t, g, 1)
	s.header.Format++
	check(t, replace(s.file("sweep"), &pb.StoreRecord{Kind: &pb.StoreRecord_Header_{Header: s.header}}))
	if _, err := dir.Create(g, ""); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkScan(b *testing.B) {
	for along, name := range []string{"blocks across grid order", "blocks in grid order"} {
		g := newGrid(along, 100, 1000, 2000)
		_, s := filled(b, g, 100)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				check(b, s.Scan(b.Context(), table.All(g), func(*table.Batch) error { return nil }))
			}
			b.ReportMetric(float64(b.N)*float64(g.Len())/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
