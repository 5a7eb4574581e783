package store

import (
	"context"
	"fmt"
	"math"
	"unique"

	"github.com/phasescan/phasescan/coordinator/span"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/table"
)

// The bytes of a batch. A wide one serves sweeps whose blocks cut across grid
// order, since each batch then reads records that it uses only a part of.
const (
	usualBatch = 8 << 20
	wideBatch  = 96 << 20
)

// yieldRows is the most rows that a caller of Scan gets at once.
const yieldRows = 1 << 16

// Scan implements table.Table.
func (s *Sweep) Scan(ctx context.Context, q table.Query, yield func(*table.Batch) error) error {
	if q.First < 0 || q.End > s.grid.Len() {
		return fmt.Errorf("rows %d to %d are not among the sweep's %d", q.First, q.End, s.grid.Len())
	}
	rowBytes := int64(8*len(q.Columns) + 9)
	band := s.grid.BlockSize() * s.grid.Block(0).Stride // the rows that one block spans
	size := max(0, min(q.End-q.First, max(min(usualBatch/rowBytes, 2*yieldRows), min(4*band, wideBatch/rowBytes))))
	w := window{grid: s.grid, columns: q.Columns, status: make([]table.Status, size), cells: make([][]float64, len(q.Columns)+1)}
	for i := range w.cells {
		w.cells[i] = make([]float64, size)
	}
	for w.first = q.First; w.first < q.End; w.first = w.end {
		w.end = min(q.End, w.first+size)
		w.clear()
		if err := s.visit(ctx, Grid, w.blocks(), q.Columns, w.fill); err != nil {
			return err
		}
		for lo := int64(0); lo < w.end-w.first; lo += yieldRows {
			if err := yield(w.batch(lo, min(lo+yieldRows, w.end-w.first))); err != nil {
				return err
			}
		}
	}
	return nil
}

// window gathers the rows from first up to end, which are stored block by block, in grid order.
type window struct {
	grid       *grid.Sweep
	columns    []int
	first, end int64
	status     []table.Status
	cells      [][]float64 // of each column, and then the errors
	messages   []string    // nil until there is one
	latest     string      // of the messages
}

func (w *window) clear() {
	for i := range w.status {
		w.status[i] = table.Pending
	}
	for i := range w.cells[0] {
		w.cells[0][i] = math.NaN()
	}
	for _, cells := range w.cells[1:] {
		copy(cells, w.cells[0])
	}
	clear(w.messages)
}

// blocks returns ascending spans that hold the window's rows.
func (w *window) blocks() []span.Span {
	stride := w.grid.Block(0).Stride
	lo, _ := w.grid.Locate(w.first)
	hi, _ := w.grid.Locate(w.end - 1)
	switch {
	case w.end-w.first >= stride:
		return []span.Span{{First: lo - lo%stride, End: hi - hi%stride + stride}}
	case lo <= hi:
		return []span.Span{{First: lo, End: hi + 1}}
	}
	// The rows wrap around, from the last blocks of a cut to its first.
	cut := lo - lo%stride
	return []span.Span{{First: cut, End: hi + 1}, {First: lo, End: cut + stride}}
}

func (w *window) fill(blocks span.Span, rows *grid.Rows) {
	start := w.grid.Start(blocks.First)
	if first := w.grid.Block(blocks.First); first.Stride == 1 {
		w.place(grid.Block{First: first.First, Stride: 1, Len: w.grid.Start(blocks.End) - start}, rows, 0)
	} else {
		for b, row := blocks.First, int64(0); b < blocks.End; b++ {
			block := w.grid.Block(b)
			w.place(block, rows, row)
			row += block.Len
		}
	}
	for _, f := range rows.Faults {
		if index := w.grid.Index(start + int64(f.Row)); index >= w.first && index < w.end {
			w.fault(index-w.first, f)
		}
	}
}

// place copies the points of run that lie in the window. Its rows start at row.
func (w *window) place(run grid.Block, rows *grid.Rows, row int64) {
	reach := func(index int64) int64 { return min(run.Len, max(0, index-run.First+run.Stride-1)/run.Stride) }
	lo, hi := reach(w.first), reach(w.end)
	at := run.First + lo*run.Stride - w.first
	for i := range hi - lo {
		w.status[at+i*run.Stride] = table.OK
	}
	for c, to := range w.cells {
		from := rows.Errors
		if c < len(w.columns) {
			from = rows.Values[c]
		}
		if len(from) == 0 {
			continue
		}
		if run.Stride == 1 && lo < hi {
			copy(to[at:], from[row+lo:row+hi])
			continue
		}
		for i, x := range from[row+lo : row+hi] {
			to[at+int64(i)*run.Stride] = x
		}
	}
}

func (w *window) fault(at int64, f grid.Fault) {
	w.status[at] = table.Status(f.Status)
	for _, cells := range w.cells {
		cells[at] = math.NaN()
	}
	if w.messages == nil {
		w.messages = make([]string, len(w.status))
	}
	if f.Message != w.latest {
		w.latest = unique.Make(f.Message).Value() // a few causes cover most points
	}
	w.messages[at] = w.latest
}

func (w *window) batch(lo, hi int64) *table.Batch {
	b := &table.Batch{First: w.first + lo, Status: w.status[lo:hi], Error: w.cells[len(w.columns)][lo:hi]}
	for _, cells := range w.cells[:len(w.columns)] {
		b.Columns = append(b.Columns, cells[lo:hi])
	}
	if w.messages != nil {
		b.Messages = w.messages[lo:hi]
	}
	return b
}
