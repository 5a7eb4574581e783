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

// maxRowOverhead bounds the bytes of a row besides its cells: its status, an index below grid.MaxPoints, and its message's framing.
const maxRowOverhead = 1 + 6 + 3

// pageColumn appends the rows of a batch from lo up to hi to one column of a page.
type pageColumn func(to []float64, b *table.Batch, lo, hi int) []float64

// pager cuts the answer to a query into pages.
type pager struct {
	query    table.Query
	pageRows int
	columns  []*pb.ReadRowsResponse_Column // without values
	fills    []pageColumn
}

func newPager(g *grid.Sweep, r *pb.ReadRowsRequest) (*pager, error) {
	names := r.GetColumns()
	if r.GetFirstRow() < 0 || r.GetFirstRow() >= g.Len() {
		return nil, status.Errorf(codes.OutOfRange, "the sweep has rows 0 to %d", g.Len()-1)
	}
	if len(names) == 0 {
		names = g.VaryingNames()
		for f := range g.Fields() {
			names = append(names, f.Name)
		}
		names = append(names, "error")
	}
	p := &pager{query: table.Query{First: r.GetFirstRow(), End: g.Len()}}
	rowBytes := maxRowOverhead
	if r.GetMaxRows() > 0 {
		p.query.End = p.query.First + min(r.GetMaxRows(), g.Len()-p.query.First)
	}
	for i, name := range names {
		column := &pb.ReadRowsResponse_Column{Name: name}
		fill := chooseColumn(g, column, &p.query)
		if fill == nil || slices.Contains(names[:i], name) {
			return nil, status.Errorf(codes.InvalidArgument, "%.70q is not a column of the sweep or a parameter that varies, or is asked for twice", name)
		}
		p.columns, p.fills = append(p.columns, column), append(p.fills, fill)
		rowBytes += 8 * max(int(column.Length), 1)
	}
	p.pageRows = pageCells / rowBytes
	return p, nil
}

// scan sends every page, until send fails.
func (p *pager) scan(ctx context.Context, t table.Table, send func(*pb.StreamRowsResponse) error) error {
	var (
		page         *pb.ReadRowsResponse
		indices      []int64
		messageBytes int
	)
	start := func() {
		page, indices, messageBytes = new(pb.ReadRowsResponse), nil, 0
		for _, c := range p.columns {
			page.Columns = append(page.Columns, &pb.ReadRowsResponse_Column{Name: c.Name, Levels: c.Levels, Length: c.Length})
		}
	}
	full := func() bool { return len(page.Statuses) == p.pageRows || messageBytes > pageMessages }
	flush := func() error {
		defer start()
		return send(&pb.StreamRowsResponse{Page: page, Indices: indices})
	}
	start()
	err := t.Scan(ctx, p.query, func(b *table.Batch) error {
		for row := 0; row < b.Len(); {
			first := row
			for ; row < b.Len() && !full(); row++ {
				if message := b.Message(row); message != "" || len(page.Messages) > 0 {
					page.Messages = append(append(page.Messages, make([]string, len(page.Statuses)-len(page.Messages))...), message)
					messageBytes += len(message)
				}
				if page.Statuses = append(page.Statuses, pb.RowStatus(b.Status[row])+1); p.query.StoredOnly {
					indices = append(indices, b.Index(row))
				}
			}
			for i, fill := range p.fills {
				page.Columns[i].Values = fill(page.Columns[i].Values, b, first, row)
			}
			if full() {
				if err := flush(); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil || len(page.Statuses) == 0 {
		return err
	}
	return flush()
}

// readPage returns the first page of the rows that r asks for.
func readPage(ctx context.Context, t table.Table, r *pb.ReadRowsRequest) (page *pb.ReadRowsResponse, err error) {
	p, err := newPager(t.Sweep(), r)
	if err != nil {
		return nil, err
	}
	p.query.End = min(p.query.End, p.query.First+int64(p.pageRows))
	enough := errors.New("one page is enough")
	if err := p.scan(ctx, t, func(m *pb.StreamRowsResponse) error { page = m.Page; return enough }); !errors.Is(err, enough) {
		return nil, err
	}
	page.NextRow = (p.query.First + int64(len(page.Statuses))) % t.Sweep().Len()
	return page, nil
}

// chooseColumn sets the column's levels and length, and adds what it needs to q. It returns nil for an unknown name.
func chooseColumn(g *grid.Sweep, column *pb.ReadRowsResponse_Column, q *table.Query) pageColumn {
	if column.Name == "error" {
		return func(to []float64, b *table.Batch, lo, hi int) []float64 { return append(to, b.Error[lo:hi]...) }
	}
	if c := g.Column(column.Name); c >= 0 {
		f, at := g.FieldAt(c), len(q.Columns)
		column.Levels, column.Length = table.Levels(f.Column), int32(f.Length)
		for ; c < f.End(); c++ {
			q.Columns = append(q.Columns, c)
		}
		end := len(q.Columns)
		return func(to []float64, b *table.Batch, lo, hi int) []float64 {
			return table.AppendByRow(to, b.Columns[at:end], lo, hi)
		}
	}
	param := g.Kernel.Param(column.Name)
	if !slices.Contains(g.Varying(), param) {
		return nil
	}
	levels, value := g.Cells(param)
	column.Levels = levels
	return func(to []float64, b *table.Batch, lo, hi int) []float64 {
		for row := lo; row < hi; row++ {
			to = append(to, value(b.Index(row)))
		}
		return to
	}
}
