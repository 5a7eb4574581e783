package export

import (
	"bytes"
	"context"
	"encoding/csv"
	"io"
	"math"
	"runtime"
	"strconv"
	"sync"

	"github.com/phasescan/phasescan/core/table"
	"github.com/phasescan/phasescan/internal/cell"
)

// quoter spells text cells. Numbers bypass encoding/csv, which would need a string for each.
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

// csvColumn is a field with its levels quoted, and its cells of the batch in hand.
type csvColumn struct {
	field
	quoted [][]byte
	batch  []float64
}

// memoBits sizes the table of numbers that a printer has spelled lately.
// Parameters repeat down a column, and a kernel's columns often equal each other.
const memoBits = 11

// printer spells rows, for one goroutine.
type printer struct {
	quoter
	out  []byte
	memo [1 << memoBits]struct {
		bits   uint64
		length uint8
		text   [24]byte // the longest is -2.2250738585072014e-308
	}
}

func (p *printer) number(x float64) []byte {
	const golden = 0x9e3779b97f4a7c15
	bits := math.Float64bits(x)
	m := &p.memo[bits*golden>>(64-memoBits)]
	if m.bits != bits || m.length == 0 {
		m.bits, m.length = bits, uint8(len(cell.AppendNumber(m.text[:0], x)))
	}
	return m.text[:m.length]
}

// print replaces out with the rows of b from first up to end.
func (p *printer) print(columns []csvColumn, b *table.Batch, first, end int) {
	out := p.out[:0]
	for row := first; row < end; row++ {
		for i := range columns {
			switch c, x := &columns[i], columns[i].batch[row]; {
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
	const mostThreads, rowsAtOnce = 8, 2048
	var (
		q       quoter
		columns []csvColumn
		header  []byte
	)
	for _, f := range fields(t.Sweep()) {
		c := csvColumn{field: f}
		for _, level := range f.levels {
			c.quoted = append(c.quoted, bytes.Clone(q.quote(level)))
		}
		columns, header = append(columns, c), append(append(header, q.quote(f.name)...), ',')
	}
	if _, err := w.Write(append(header, messageField+"\n"...)); err != nil {
		return err
	}
	printers := make([]printer, min(runtime.GOMAXPROCS(0), mostThreads))
	return scanAll(ctx, t, func(b *table.Batch) error {
		for i := range columns {
			columns[i].batch = columns[i].cells(b)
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
