package export

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"

	"github.com/phasescan/phasescan/core/table"
)

// SweepKey is the key of sweep.yaml in a Parquet file's metadata.
const SweepKey = "phasescan.sweep"

const (
	// The writer holds a row group in memory, so one ends at this many bytes, as encoded.
	rowGroupBytes = 8 << 20
	// rowGroupRows is pyarrow's default. It lets readers share out a table that encodes to very little.
	rowGroupRows = 1 << 20
	// dictionaryBytes is also pyarrow's. Past it, messages seldom repeat, and are written plainly.
	dictionaryBytes = 1 << 20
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
	node := map[kind]parquet.Node{
		number: parquet.Leaf(parquet.DoubleType), integer: parquet.Int(64), flag: parquet.Leaf(parquet.BooleanType), category: parquetWords,
	}[f.kind]
	var levels []parquet.Value
	for _, word := range f.levels {
		levels = append(levels, parquet.ByteArrayValue([]byte(word)))
	}
	values := make([]parquet.Value, valueChunk)
	return parquetColumn{node, func(w *parquet.ColumnWriter, b *table.Batch) error {
		for cells := range slices.Chunk(f.cells(b), valueChunk) {
			for row, x := range cells {
				v := &values[row] // Setting it in place is twice as fast as Value.Level, which copies.
				switch {
				case math.IsNaN(x):
					*v = parquet.NullValue()
				case f.kind == number:
					*v = parquet.DoubleValue(x)
				case f.kind == integer:
					*v = parquet.Int64Value(int64(x))
				case f.kind == flag:
					*v = parquet.BooleanValue(x != 0)
				default:
					*v = levels[int(x)]
				}
				if !v.IsNull() {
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

// parquetList returns the array f as column i. Every list has the array's length, with null for NaN,
// so that the lists of all rows can be stacked.
func parquetList(f field, i int) parquetColumn {
	const nullElement, element = 2, 3 // definition levels, below an optional list and its repeated group
	values := make([]parquet.Value, max(valueChunk/f.length, 1)*f.length)
	return parquetColumn{parquet.List(parquet.Optional(parquet.Leaf(parquet.DoubleType))), func(w *parquet.ColumnWriter, b *table.Batch) error {
		for cells := range slices.Chunk(f.cells(b), len(values)) {
			for j, x := range cells {
				if repetition := min(j%f.length, 1); math.IsNaN(x) {
					values[j] = parquet.NullValue().Level(repetition, nullElement, i)
				} else {
					values[j] = parquet.DoubleValue(x).Level(repetition, element, i)
				}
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
	values, pageBytes := make([]parquet.Value, 0, valueChunk), 0
	return parquetColumn{parquetWords, func(w *parquet.ColumnWriter, b *table.Batch) error {
		null := parquet.NullValue().Level(0, 0, i)
		v, last := null, ""
		for row := range b.Len() {
			if message := b.Message(row); message != last {
				if v, last = null, message; message != "" {
					v = parquet.ByteArrayValue([]byte(message)).Level(0, 1, i)
					pageBytes += len(message)
				}
			}
			if values = append(values, v); len(values) == valueChunk || row == b.Len()-1 {
				if _, err := w.WriteRowValues(values); err != nil {
					return err
				}
				values = values[:0]
			}
		}
		// The dictionary's limit is checked when a page ends, and a page's own size counts only the codes.
		if pageBytes < dictionaryBytes {
			return nil
		}
		pageBytes = 0
		return w.Flush()
	}}
}

func writeParquet(ctx context.Context, t table.Table, w io.Writer) error {
	var columns []parquetColumn
	group := orderedGroup{Group: parquet.Group{}}
	add := func(name string, c parquetColumn) {
		columns, group.Group[name], group.names = append(columns, c), parquet.Optional(c.node), append(group.names, name)
	}
	for i, f := range fields(t.Sweep()) {
		if f.length > 0 {
			add(f.name, parquetList(f, i))
		} else {
			add(f.name, parquetField(f, i))
		}
	}
	add(messageField, parquetMessages(len(columns)))
	out := parquet.NewGenericWriter[parquet.Row](w, parquet.NewSchema("results", group), parquet.Compression(&parquet.Snappy),
		parquet.KeyValueMetadata(SweepKey, t.Source()), parquet.WriteBufferSize(writeBuffer), parquet.DictionaryMaxBytes(dictionaryBytes))
	rows, groupStart := 0, int64(0)
	err := scanAll(ctx, t, func(b *table.Batch) error {
		var g errgroup.Group
		for i, c := range columns {
			g.Go(func() error { return c.write(out.ColumnWriters()[i], b) })
		}
		if err := g.Wait(); err != nil {
			return err
		}
		if rows += b.Len(); rows < rowGroupRows && out.Size()-groupStart < rowGroupBytes {
			return nil
		}
		err := out.Flush()
		rows, groupStart = 0, out.Size()
		return err
	})
	if err != nil {
		return err
	}
	return out.Close()
}
