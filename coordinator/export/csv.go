package export

import (
	"bytes"
	"context"
	"encoding/csv"
	"io"
	"math"

	"github.com/phasescan/phasescan/core/grid"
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

// csvColumn remembers its last cell, since parameters and phases repeat down a column.
type csvColumn struct {
	field
	quoted [][]byte
	batch  []float64
	bits   uint64
	text   []byte
}

func (c *csvColumn) cell(row int) []byte {
	x := c.batch[row]
	if math.IsNaN(x) {
		return nil
	}
	if c.quoted != nil {
		return c.quoted[int(x)]
	}
	if bits := math.Float64bits(x); bits != c.bits || c.text == nil {
		if c.bits = bits; c.kind == integer {
			c.text = append(c.text[:0], grid.FormatNumber(x)...)
		} else {
			c.text = cell.AppendNumber(c.text[:0], x)
		}
	}
	return c.text
}

func writeCSV(ctx context.Context, t table.Table, w io.Writer) error {
	var (
		q       quoter
		columns []csvColumn
		out     []byte
	)
	for _, f := range fields(t.Sweep()) {
		c := csvColumn{field: f}
		for _, level := range f.levels {
			c.quoted = append(c.quoted, bytes.Clone(q.quote(level)))
		}
		columns, out = append(columns, c), append(append(out, q.quote(f.name)...), ',')
	}
	out = append(out, messageField+"\n"...)
	err := t.Scan(ctx, table.All(t.Sweep()), func(b *table.Batch) error {
		for i := range columns {
			columns[i].batch = columns[i].cells(b)
		}
		for row := range b.Len() {
			for i := range columns {
				out = append(append(out, columns[i].cell(row)...), ',')
			}
			if message := b.Message(row); message != "" {
				out = append(out, q.quote(message)...)
			}
			if out = append(out, '\n'); len(out) >= writeBuffer {
				if _, err := w.Write(out); err != nil {
					return err
				}
				out = out[:0]
			}
		}
		return nil
	})
	if err == nil {
		_, err = w.Write(out)
	}
	return err
}
