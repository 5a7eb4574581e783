package export

import (
	"bytes"
	"context"
	"encoding/csv"
	"io"
	"math"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/phasescan/phasescan/core/table"
	"github.com/phasescan/phasescan/internal/cell"
)

// quoter formats text cells. Numbers bypass encoding/csv, which would need a string for each.
type quoter struct {
	buffer bytes.Buffer
	csv    *csv.Writer
}

// quote returns a cell, which is valid until the next call.
func (q *quoter) quote(text string) []byte {
	if q.csv == nil {
		q.csv = csv.NewWriter(&q.buffer)
	}
	q.buffer.Reset()
	_ = q.csv.WriteAll([][]string{{cell.Text(text)}}) // A bytes.Buffer never fails.
	return q.buffer.Bytes()[:q.buffer.Len()-1]
}

// csvColumn is a field with its levels quoted, and its cells of the current batch.
type csvColumn struct {
	field
	quoted [][]byte
	batch  []float64
	// startsWithNaN is set if the first row says NaN where it would be empty.
	startsWithNaN bool
}

// Readers guess a column's type from some of its cells. If those are all empty, polars takes the
// column for text, and R's readr takes it for flags and drops its numbers.
const (
	polarsRows = 100  // polars looks at this many, from the top
	readrRows  = 1000 // readr looks at this many, evenly spaced from the first
)

// hidesItsType reports whether a reader may meet no number in a real column of this many rows, which starts with these cells.
func hidesItsType(cells []float64, rows int64) bool {
	seen := cells[:min(len(cells), polarsRows)]
	if rows > readrRows {
		seen = seen[:1]
	}
	return !slices.ContainsFunc(seen, func(x float64) bool { return !math.IsNaN(x) })
}

// cacheBits sizes the cache of numbers that a printer has formatted lately, which fits in the processor's own.
// Parameters repeat down a column, and a kernel's columns often equal each other.
const cacheBits = 11

// printer formats rows, for one goroutine.
type printer struct {
	quoter
	out   []byte
	cache [1 << cacheBits]struct {
		bits   uint64
		length uint8
		text   [24]byte // the longest is -2.2250738585072014e-308
	}
}

func (p *printer) number(x float64) []byte {
	const golden = 0x9e3779b97f4a7c15 // 2⁶⁴ over the golden ratio, for a multiplicative hash
	bits := math.Float64bits(x)
	m := &p.cache[bits*golden>>(64-cacheBits)]
	if m.bits != bits || m.length == 0 {
		m.bits, m.length = bits, uint8(len(cell.AppendReal(m.text[:0], x)))
	}
	return m.text[:m.length]
}

// print replaces out with the rows of b from first up to end.
func (p *printer) print(columns []csvColumn, b *table.Batch, first, end int) {
	out := p.out[:0]
	for row := first; row < end; row++ {
		for i := range columns {
			switch c, x := &columns[i], columns[i].batch[row]; {
			case row == 0 && c.startsWithNaN:
				out = append(out, "NaN"...)
			case math.IsNaN(x):
			case c.quoted != nil:
				out = append(out, c.quoted[int(x)]...)
			case c.kind == integer:
				out = strconv.AppendInt(out, int64(x), 10)
			default:
				out = append(out, p.number(x)...)
			}
			out = append(out, ',')
		}
		if message := b.Message(row); message != "" {
			out = append(out, p.quote(message)...)
		}
		out = append(out, '\n')
	}
	p.out = out
}

func writeCSV(ctx context.Context, t table.Table, w io.Writer) error {
	const (
		maxThreads  = 8       // more would only wait for the one that writes
		cellsAtOnce = 1 << 15 // a millisecond's work or more, which repays starting a goroutine
	)
	var (
		q       quoter
		columns []csvColumn
		header  []byte
	)
	for _, f := range flatten(t.Sweep(), fields(t.Sweep())) {
		c := csvColumn{field: f}
		for _, level := range f.levels {
			c.quoted = append(c.quoted, bytes.Clone(q.quote(level)))
		}
		columns, header = append(columns, c), append(append(header, q.quote(f.name)...), ',')
	}
	if _, err := w.Write(append(header, messageField+"\n"...)); err != nil {
		return err
	}
	rowsAtOnce := max(cellsAtOnce/len(columns), 1)
	printers := make([]printer, min(runtime.GOMAXPROCS(0), maxThreads))
	return scanAll(ctx, t, func(b *table.Batch) error {
		for i := range columns {
			c := &columns[i]
			c.batch = c.cells(b)
			c.startsWithNaN = b.First == 0 && c.kind == number && hidesItsType(c.batch, t.Sweep().Len())
		}
		for row := 0; row < b.Len(); {
			var wg sync.WaitGroup
			for i := range printers {
				first, end := row, min(row+rowsAtOnce, b.Len())
				wg.Go(func() { printers[i].print(columns, b, first, end) })
				row = end
			}
			wg.Wait()
			for i := range printers {
				if _, err := w.Write(printers[i].out); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
