package export

import (
	"errors"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
)

// doubles is the type of one column of optional DOUBLEs. The library takes optional values
// only as a parquet.Value each, and building those costs more than all the rest of an export.
// So its writer gets ready-made ones that only say which are null, and the buffer behind it gets the numbers from here.
type doubles struct {
	parquet.Type
	waiting        []float64
	nulls, present []parquet.Value
}

func newDoubles(column int) *doubles {
	return &doubles{
		Type:    parquet.DoubleType,
		nulls:   slices.Repeat([]parquet.Value{parquet.NullValue().Level(0, 0, column)}, valueChunk),
		present: slices.Repeat([]parquet.Value{parquet.DoubleValue(0).Level(0, 1, column)}, valueChunk),
	}
}

// write writes at most valueChunk cells, with null for NaN.
func (d *doubles) write(w *parquet.ColumnWriter, cells []float64) error {
	for len(cells) > 0 {
		null, n := math.IsNaN(cells[0]), 1
		for n < len(cells) && math.IsNaN(cells[n]) == null {
			n++
		}
		marks := d.nulls
		if !null {
			marks, d.waiting = d.present, cells[:n]
		}
		if _, err := w.WriteRowValues(marks[:n]); err != nil {
			return err
		}
		if len(d.waiting) > 0 {
			return errors.New("the Parquet writer passed over some numbers")
		}
		cells = cells[n:]
	}
	return nil
}

// NewColumnBuffer implements parquet.Type.
func (d *doubles) NewColumnBuffer(column, size int) parquet.ColumnBuffer {
	return doublesBuffer{d.Type.NewColumnBuffer(column, size), d}
}

type doublesBuffer struct {
	parquet.ColumnBuffer
	from *doubles
}

func (b doublesBuffer) WriteValues(marks []parquet.Value) (int, error) {
	cells := b.from.waiting[:len(marks)]
	b.from.waiting = b.from.waiting[len(marks):]
	return b.ColumnBuffer.(parquet.DoubleWriter).WriteDoubles(cells)
}
