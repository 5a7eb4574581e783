package resulttest

import (
	"context"
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/table"
)

// Memory is a table.Table that holds every row. It must not be read while it is written.
type Memory struct {
	// YAML and Lines are what Source and Boundaries return.
	YAML  string
	Lines []byte

	sweep *grid.Sweep
	rows  table.Batch
}

const memoryBatch = 4096

// newMemory returns a table of s in which every row is pending.
func newMemory(s *grid.Sweep) *Memory {
	n := int(s.Len())
	absent := func() []float64 { return slices.Repeat([]float64{math.NaN()}, n) }
	m := &Memory{sweep: s, rows: table.Batch{Status: slices.Repeat([]table.Status{table.Pending}, n), Error: absent(), Messages: make([]string, n)}}
	for range s.Columns {
		m.rows.Columns = append(m.rows.Columns, absent())
	}
	return m
}

// Put stores the rows of the blocks from first on.
func (m *Memory) Put(first int64, rows *grid.Rows) {
	start := m.sweep.Start(first)
	for row := range rows.Len() {
		i := m.sweep.Index(start + int64(row))
		status, message := rows.StatusAt(row)
		m.rows.Status[i], m.rows.Messages[i], m.rows.Error[i] = table.Status(status), message, rows.ErrorAt(row)
		for c, cells := range rows.Values {
			m.rows.Columns[c][i] = cells[row]
		}
	}
}

// Sweep implements table.Table.
func (m *Memory) Sweep() *grid.Sweep { return m.sweep }

// Source implements table.Table.
func (m *Memory) Source() string { return m.YAML }

// Boundaries implements table.Table.
func (m *Memory) Boundaries(context.Context) ([]byte, error) { return m.Lines, nil }

// Scan implements table.Table.
func (m *Memory) Scan(ctx context.Context, q table.Query, yield func(*table.Batch) error) error {
	b := table.Batch{Columns: make([][]float64, len(q.Columns))}
	for lo := q.First; lo < q.End; lo += memoryBatch {
		if err := ctx.Err(); err != nil {
			return err
		}
		hi := min(lo+memoryBatch, q.End)
		b.First, b.Status, b.Error, b.Messages = lo, m.rows.Status[lo:hi], m.rows.Error[lo:hi], m.rows.Messages[lo:hi]
		for i, c := range q.Columns {
			b.Columns[i] = m.rows.Columns[c][lo:hi]
		}
		if err := yield(&b); err != nil {
			return err
		}
	}
	return nil
}
