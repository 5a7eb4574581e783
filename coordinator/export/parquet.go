package export

import (
	"context"
	"io"
	"math"
	"runtime"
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

// parquetColumn returns a function that appends the values of column number i in a batch.
func parquetColumn(f field, i int) func([]parquet.Value, *table.Batch) []parquet.Value {
	var levels []parquet.Value
	for l, level := range f.levels {
		v := parquet.ByteArrayValue([]byte(level))
		if f.kind == flag {
			v = parquet.BooleanValue(l == 1)
		}
		levels = append(levels, v.Level(0, 1, i))
	}
	null := parquet.NullValue().Level(0, 0, i)
	return func(values []parquet.Value, b *table.Batch) []parquet.Value {
		for _, x := range f.cells(b) {
			switch {
			case math.IsNaN(x):
				values = append(values, null)
			case f.kind == number:
				values = append(values, parquet.DoubleValue(x).Level(0, 1, i))
			case f.kind == integer:
				values = append(values, parquet.Int64Value(int64(x)).Level(0, 1, i))
			default:
				values = append(values, levels[int(x)])
			}
		}
		return values
	}
}

func parquetMessages(i int) func([]parquet.Value, *table.Batch) []parquet.Value {
	return func(values []parquet.Value, b *table.Batch) []parquet.Value {
		for row := range b.Len() {
			v := parquet.NullValue().Level(0, 0, i)
			if message := b.Message(row); message != "" {
				v = parquet.ByteArrayValue([]byte(message)).Level(0, 1, i)
			}
			values = append(values, v)
		}
		return values
	}
}

func writeParquet(ctx context.Context, t table.Table, w io.Writer) error {
	all := fields(t.Sweep())
	var columns []func([]parquet.Value, *table.Batch) []parquet.Value
	for i, f := range all {
		columns = append(columns, parquetColumn(f, i))
	}
	columns = append(columns, parquetMessages(len(all)))

	out := parquet.NewGenericWriter[parquet.Row](w, parquetSchema(all), parquet.Compression(&parquet.Snappy),
		parquet.KeyValueMetadata(SweepKey, t.Source()), parquet.WriteBufferSize(writeBuffer))
	writers := out.ColumnWriters()
	scratch := make([][]parquet.Value, min(runtime.GOMAXPROCS(0), len(columns)))
	cells := 0
	err := t.Scan(ctx, table.All(t.Sweep()), func(b *table.Batch) error {
		var g errgroup.Group
		for thread := range scratch {
			g.Go(func() error {
				for i := thread; i < len(columns); i += len(scratch) {
					scratch[thread] = columns[i](scratch[thread][:0], b)
					if _, err := writers[i].WriteRowValues(scratch[thread]); err != nil {
						return err
					}
				}
				return nil
			})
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
