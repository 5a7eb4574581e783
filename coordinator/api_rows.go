package coordinator

import (
	"context"
	"errors"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/table"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// A page's cells and messages together stay under the 4 MiB that gRPC clients take by default.
const (
	pageCells    = 3 << 20
	pageMessages = 512 << 10
)

// pageColumn fills one column of a page from a batch.
type pageColumn func(to []float64, b *table.Batch) []float64

func readPage(ctx context.Context, t table.Table, r *pb.ReadRowsRequest) (*pb.ReadRowsResponse, error) {
	g, names := t.Sweep(), r.GetColumns()
	if r.GetFirstRow() < 0 || r.GetFirstRow() >= g.Len() {
		return nil, status.Errorf(codes.OutOfRange, "the sweep has rows 0 to %d", g.Len()-1)
	}
	if len(names) == 0 {
		names = g.AxisNames()
		for _, c := range g.Columns {
			names = append(names, g.Kernel.Columns[c].Name)
		}
		names = append(names, "error")
	}
	page, q := new(pb.ReadRowsResponse), table.Query{First: r.GetFirstRow()}
	var fills []pageColumn
	for i, name := range names {
		column := &pb.ReadRowsResponse_Column{Name: name}
		fill := chooseColumn(g, column, &q)
		if fill == nil || slices.Contains(names[:i], name) {
			return nil, status.Errorf(codes.InvalidArgument, "%.70q is not an axis or a column of the sweep, or is asked for twice", name)
		}
		page.Columns, fills = append(page.Columns, column), append(fills, fill)
	}
	rows := int64(pageCells / (8*len(names) + 3))
	if r.GetMaxRows() > 0 {
		rows = min(rows, r.GetMaxRows())
	}
	q.End = min(g.Len(), q.First+rows)

	full, messageBytes := errors.New("the page is full"), 0
	err := t.Scan(ctx, q, func(b *table.Batch) (stop error) {
		for i, s := range b.Status {
			if message := b.Message(i); message != "" {
				page.Messages = append(append(page.Messages, make([]string, len(page.Statuses)-len(page.Messages))...), message)
				messageBytes += len(message)
			}
			if page.Statuses = append(page.Statuses, pb.RowStatus(s)+1); messageBytes > pageMessages {
				stop = full
				break
			}
		}
		for i, fill := range fills {
			page.Columns[i].Values = fill(page.Columns[i].Values, b)[:len(page.Statuses)]
		}
		return stop
	})
	if err != nil && !errors.Is(err, full) {
		return nil, err
	}
	if len(page.Messages) > 0 {
		page.Messages = append(page.Messages, make([]string, len(page.Statuses)-len(page.Messages))...)
	}
	page.NextRow = (q.First + int64(len(page.Statuses))) % g.Len()
	return page, nil
}

// chooseColumn sets the column's levels and adds what it needs to q. It returns nil for an unknown name.
func chooseColumn(g *grid.Sweep, column *pb.ReadRowsResponse_Column, q *table.Query) pageColumn {
	if column.Name == "error" {
		return func(to []float64, b *table.Batch) []float64 { return append(to, b.Error...) }
	}
	if c := g.Column(column.Name); c >= 0 {
		column.Levels = table.Levels(&g.Kernel.Columns[g.Columns[c]])
		at := len(q.Columns)
		q.Columns = append(q.Columns, c)
		return func(to []float64, b *table.Batch) []float64 { return append(to, b.Columns[at]...) }
	}
	axis := g.Axis(column.Name)
	if axis < 0 {
		return nil
	}
	a := &g.Axes[axis]
	value := func(i int64) float64 { return a.At(i).Number }
	if !a.Numeric() {
		value = func(i int64) float64 { return float64(i) }
		for _, v := range a.Values {
			column.Levels = append(column.Levels, grid.FormatValue(v, 0))
		}
	}
	return func(to []float64, b *table.Batch) []float64 {
		for i := range int64(b.Len()) {
			to = append(to, value(g.Coordinate(b.First+i, axis)))
		}
		return to
	}
}
