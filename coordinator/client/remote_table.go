package client

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/table"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

type remoteTable struct {
	*Remote
	grid *grid.Sweep
	id   string
	yaml string
}

// Table implements Client.
func (r *Remote) Table(ctx context.Context, id string) (table.Table, error) {
	reply, err := r.api.GetSweep(ctx, &pb.GetSweepRequest{Id: id})
	if err != nil {
		return nil, r.explain(err)
	}
	g, err := reply.GetSweep().Decode()
	if err != nil {
		return nil, err
	}
	return &remoteTable{r, g, g.ID(), reply.GetYaml()}, nil
}

func (t *remoteTable) Sweep() *grid.Sweep { return t.grid }

func (t *remoteTable) Source() string { return t.yaml }

func (t *remoteTable) Scan(ctx context.Context, q table.Query, yield func(*table.Batch) error) error {
	if q.End <= q.First {
		return nil
	}
	names, places := []string{"error"}, map[int]int{} // in names, of the kernel's columns
	for _, c := range q.Columns {
		if f := t.grid.FieldAt(c); places[t.grid.Columns[c]] == 0 {
			places[t.grid.Columns[c]], names = len(names), append(names, f.Name)
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := t.api.StreamRows(ctx, &pb.StreamRowsRequest{
		Rows: &pb.ReadRowsRequest{Id: t.id, FirstRow: q.First, MaxRows: q.End - q.First, Columns: names, Samples: true}, StoredOnly: q.StoredOnly,
	})
	if err != nil {
		return t.explain(err)
	}
	for first := q.First; ; {
		reply, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return t.explain(err)
		}
		page := reply.GetPage()
		rows := len(page.GetStatuses())
		ragged := func(c *pb.ReadRowsResponse_Column) bool { return len(c.GetValues()) != rows*max(int(c.GetLength()), 1) }
		if len(page.GetColumns()) != len(names) || slices.ContainsFunc(page.GetColumns(), ragged) || q.StoredOnly && len(reply.Indices) != rows {
			return errors.New("the coordinator sent a malformed page of results")
		}
		b := &table.Batch{First: first, Indices: reply.Indices, Status: make([]table.Status, rows), Error: page.Columns[0].Values, Messages: page.Messages}
		for i, s := range page.Statuses {
			b.Status[i] = table.Status(s - 1)
		}
		for _, c := range q.Columns {
			b.Columns = append(b.Columns, element(page.Columns[places[t.grid.Columns[c]]], t.grid.Element(c)))
		}
		if err := yield(b); err != nil {
			return err
		}
		first += int64(rows)
	}
}

// element returns one element of an array for each row of a page, or the whole of any other column.
func element(c *pb.ReadRowsResponse_Column, i int) []float64 {
	length := int(c.GetLength())
	if length == 0 {
		return c.GetValues()
	}
	cells := make([]float64, len(c.Values)/length)
	for row := range cells {
		cells[row] = c.Values[row*length+i]
	}
	return cells
}

func (t *remoteTable) Boundaries(ctx context.Context) (csv []byte, err error) {
	stream, err := t.api.ReadBoundaries(ctx, &pb.ReadBoundariesRequest{Id: t.id})
	for err == nil {
		var piece *pb.ReadBoundariesResponse
		piece, err = stream.Recv()
		csv = append(csv, piece.GetCsv()...)
	}
	if errors.Is(err, io.EOF) {
		return csv, nil
	}
	return nil, t.explain(err)
}
