package repeats

import (
	"context"
	"slices"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
)

// The most samples, and the most cells of their results, that Solve asks for at once. That fills a large cluster.
const (
	listSamples = 1 << 15
	listCells   = 1 << 22
)

// Solve returns the merged rows of some points that need not lie on the grid of s. It has solve compute each
// of their samples, a list at a time. If s has no repeats, it returns what solve does.
func Solve(ctx context.Context, s *grid.Sweep, points []kernel.Point, solve func(context.Context, []kernel.Point) (*grid.Rows, error)) (*grid.Rows, error) {
	if s.Spec.Repeat == 0 {
		return solve(ctx, points)
	}
	merged := s.Merged()
	m := newMerger(s, merged, table.All(merged).Columns)
	b := &table.Batch{Columns: make([][]float64, len(merged.Columns))}
	limit := max(min(listSamples, listCells/len(s.Columns)), 1)
	for part := range slices.Chunk(points, min(limit, int(m.capacity()))) {
		m.start(len(part))
		for next := int64(1); next <= m.repeat; {
			var list []kernel.Point
			for ; next <= m.repeat && len(list)+len(part) <= limit; next++ {
				for _, p := range part {
					list = append(list, s.SamplePoint(p, next))
				}
			}
			rows, err := solve(ctx, list)
			if err != nil {
				return nil, err
			}
			for samples, row := batchOf(rows, m.columns), 0; row < len(list); row += len(part) {
				m.add(0, samples, row, row+len(part))
			}
		}
		for point := range part {
			m.appendRow(b, point)
		}
	}
	rows := &grid.Rows{Values: b.Columns, Errors: b.Error}
	for row, status := range b.Status {
		if status != table.OK {
			rows.Faults = append(rows.Faults, grid.NewFault(row, grid.Status(status), b.Messages[row]))
		}
	}
	return rows, nil
}

// batchOf returns some columns of rows as a batch.
func batchOf(rows *grid.Rows, columns []int) *table.Batch {
	b := new(table.Batch)
	for _, c := range columns {
		b.Columns = append(b.Columns, rows.Values[c])
	}
	for row := range rows.Len() {
		status, message := rows.StatusAt(row)
		b.Status, b.Messages, b.Error = append(b.Status, table.Status(status)), append(b.Messages, message), append(b.Error, rows.ErrorAt(row))
	}
	return b
}
