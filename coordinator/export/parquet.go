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

func parquetSchema(all []field) *parquet.Schema {
	g := orderedGroup{Group: parquet.Group{}}
	add := func(name string, node parquet.Node) {
		g.Group[name], g.names = parquet.Optional(node), append(g.names, name)
	}
	nodes := map[kind]parquet.Node{
		number:   parquet.Leaf(parquet.DoubleType),
		integer:  parquet.Int(64),
		flag:     parquet.Leaf(parquet.BooleanType),
		category: parquet.Encoded(parquet.String(), &parquet.RLEDictionary),
	}
	for _, f := range all {
		add(f.name, nodes[f.kind])
	}
	add(messageField, nodes[category])
	return parquet.NewSchema("results", g)
}

// valueChunk is how many values are built at a time, so that they stay in the cache.
const valueChunk = 512

// columnWriter writes one column's part of a batch.
type columnWriter func(*table.Batch) error

func parquetColumn(w *parquet.ColumnWriter, f field, i int) columnWriter {
	var levels []parquet.Value
	for l, level := range f.levels {
		v := parquet.ByteArrayValue([]byte(level))
		if f.kind == flag {
			v = parquet.BooleanValue(l == 1)
		}
		levels = append(levels, v.Level(0, 1, i))
	}
	null, values := parquet.NullValue().Level(0, 0, i), make([]parquet.Value, valueChunk)
	return func(b *table.Batch) error {
		for cells := range slices.Chunk(f.cells(b), valueChunk) {
			for row, x := range cells {
				switch {
				case math.IsNaN(x):
					values[row] = null
				case levels != nil:
					values[row] = levels[int(x)]
				case row > 0 && math.Float64bits(x) == math.Float64bits(cells[row-1]):
					values[row] = values[row-1]
				case f.kind == integer:
					values[row] = parquet.Int64Value(int64(x)).Level(0, 1, i)
				default:
					values[row] = parquet.DoubleValue(x).Level(0, 1, i)
				}
			}
			if _, err := w.WriteRowValues(values[:len(cells)]); err != nil {
				return err
			}
		}
		return nil
	}
}

func parquetMessages(w *parquet.ColumnWriter, i int) columnWriter {
	var values []parquet.Value
	null := parquet.NullValue().Level(0, 0, i)
	return func(b *table.Batch) error {
		values = slices.Grow(values[:0], b.Len())[:b.Len()]
		for row := range values {
			if values[row] = null; b.Message(row) != "" {
				values[row] = parquet.ByteArrayValue([]byte(b.Message(row))).Level(0, 1, i)
			}
		}
		_, err := w.WriteRowValues(values)
		return err
	}
}

func writeParquet(ctx context.Context, t table.Table, w io.Writer) error {
	all := fields(t.Sweep())
	out := parquet.NewGenericWriter[parquet.Row](w, parquetSchema(all), parquet.Compression(&parquet.Snappy),
		parquet.KeyValueMetadata(SweepKey, t.Source()), parquet.WriteBufferSize(writeBuffer))
	var columns []columnWriter
	for i, f := range all {
		columns = append(columns, parquetColumn(out.ColumnWriters()[i], f, i))
	}
	columns = append(columns, parquetMessages(out.ColumnWriters()[len(all)], len(all)))
	cells := 0
	err := scanAll(ctx, t, func(b *table.Batch) error {
		var g errgroup.Group
		for _, write := range columns {
			g.Go(func() error { return write(b) })
		}
		if err := g.Wait(); err != nil {
			return err
		}
		for _, message := range b.Messages {
			cells += len(message) / 8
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
