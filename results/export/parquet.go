package export

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"golang.org/x/sync/errgroup"

	"github.com/phasescan/phasescan/core/table"
)

const (
	// rowGroupCells bounds a row group, which the writer holds in memory.
	rowGroupCells = 4 << 20
	// SweepKey is the key of sweep.yaml in a Parquet file's metadata.
	SweepKey = "phasescan.sweep"
)

// orderedGroup keeps the columns in our order. A parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	names []string
}

func (g orderedGroup) Fields() []parquet.Field {
	fields := g.Group.Fields()
	slices.SortFunc(fields, func(a, b parquet.Field) int {
		return slices.Index(g.names, a.Name()) - slices.Index(g.names, b.Name())
	})
	return fields
}

// fastSnappy is the Snappy format with a quicker search than the library's, whose effort gains little on numbers.
type fastSnappy struct{ compress.Codec }

func (fastSnappy) Encode(dst, src []byte) ([]byte, error) {
	return s2.EncodeSnappy(dst[:cap(dst)], src), nil
}

// valueChunk is how many values are handed over at a time, so that they stay in the cache.
const valueChunk = 512

// parquetColumn is a column's type, and the way to write its part of a batch.
type parquetColumn struct {
	node  parquet.Node
	write func(*parquet.ColumnWriter, *table.Batch) error
}

var parquetWords = parquet.Encoded(parquet.String(), &parquet.RLEDictionary)

// parquetField returns f as column i, with null for NaN.
func parquetField(f field, i int) parquetColumn {
	var node parquet.Node
	var value func(float64) parquet.Value
	switch f.kind {
	case number:
		node, value = parquet.Leaf(parquet.DoubleType), parquet.DoubleValue
	case integer:
		node, value = parquet.Int(64), func(x float64) parquet.Value { return parquet.Int64Value(int64(x)) }
	case flag:
		node, value = parquet.Leaf(parquet.BooleanType), func(x float64) parquet.Value { return parquet.BooleanValue(x != 0) }
	case category:
		var levels []parquet.Value
		for _, word := range f.levels {
			levels = append(levels, parquet.ByteArrayValue([]byte(word)))
		}
		node, value = parquetWords, func(x float64) parquet.Value { return levels[int(x)] }
	}
	values := make([]parquet.Value, valueChunk)
	return parquetColumn{node, func(w *parquet.ColumnWriter, b *table.Batch) error {
		for cells := range slices.Chunk(f.cells(b), valueChunk) {
			for row, x := range cells {
				v := &values[row] // Setting it in place is twice as fast as Value.Level, which copies.
				if math.IsNaN(x) {
					*v = parquet.NullValue()
				} else {
					*v = value(x)
					v.SetDefinitionLevel(1)
				}
				v.SetColumnIndex(i)
			}
			if _, err := w.WriteRowValues(values[:len(cells)]); err != nil {
				return err
			}
		}
		return nil
	}}
}

// parquetMessages returns the messages as column i.
func parquetMessages(i int) parquetColumn {
	values := make([]parquet.Value, 0, valueChunk)
	return parquetColumn{parquetWords, func(w *parquet.ColumnWriter, b *table.Batch) error {
		null := parquet.NullValue().Level(0, 0, i)
		v, last := null, ""
		for row := range b.Len() {
			if message := b.Message(row); message != last {
				if v, last = null, message; message != "" {
					v = parquet.ByteArrayValue([]byte(message)).Level(0, 1, i)
				}
			}
			if values = append(values, v); len(values) == valueChunk || row == b.Len()-1 {
				if _, err := w.WriteRowValues(values); err != nil {
					return err
				}
				values = values[:0]
			}
		}
		return nil
	}}
}

func writeParquet(ctx context.Context, t table.Table, w io.Writer) error {
	var columns []parquetColumn
	group := orderedGroup{Group: parquet.Group{}}
	add := func(name string, c parquetColumn) {
		columns, group.Group[name], group.names = append(columns, c), parquet.Optional(c.node), append(group.names, name)
	}
	for i, f := range fields(t.Sweep()) {
		add(f.name, parquetField(f, i))
	}
	add(messageField, parquetMessages(len(columns)))
	out := parquet.NewGenericWriter[parquet.Row](w, parquet.NewSchema("results", group), parquet.Compression(fastSnappy{&parquet.Snappy}),
		parquet.KeyValueMetadata(SweepKey, t.Source()), parquet.WriteBufferSize(writeBuffer))
	cells := 0
	err := scanAll(ctx, t, func(b *table.Batch) error {
		var g errgroup.Group
		for i, c := range columns {
			g.Go(func() error { return c.write(out.ColumnWriters()[i], b) })
		}
		if err := g.Wait(); err != nil {
			return err
		}
		for row, message := range b.Messages {
			if row == 0 || message != b.Messages[row-1] { // the others are in the dictionary
				cells += len(message) / 8
			}
		}
		if cells += b.Len() * len(columns); cells < rowGroupCells {
			return nil
		}
		cells = 0
		return out.Flush()
	})
	if err != nil {
		return err
	}
	return out.Close()
}
