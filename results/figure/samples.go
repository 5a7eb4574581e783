package figure

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/table"
)

// sampleCounter notes how many samples lie behind the rows that are read from a repeated sweep.
type sampleCounter struct {
	table.Table
	// The counts are those of a point, among the points that have a mean.
	fewest, most, mostFailed float64
}

func countSamples(t table.Table) *sampleCounter { return &sampleCounter{Table: t, fewest: math.Inf(1)} }

func (c *sampleCounter) Scan(ctx context.Context, q table.Query, yield func(*table.Batch) error) error {
	s, asked := c.Sweep(), len(q.Columns)
	if s.Spec.Repeat == 0 {
		return c.Table.Scan(ctx, q, yield)
	}
	samples, failed := s.Counts()
	q.Columns = append(slices.Clip(q.Columns), s.Column(samples), s.Column(failed))
	return c.Table.Scan(ctx, q, func(b *table.Batch) error {
		for row, n := range b.Columns[asked] {
			if n > 0 {
				c.fewest, c.most, c.mostFailed = min(c.fewest, n), max(c.most, n), max(c.mostFailed, b.Columns[asked+1][row])
			}
		}
		part := *b
		part.Columns = b.Columns[:asked]
		return yield(&part)
	})
}

// remark returns the end of a title, which is empty unless there are means.
func (c *sampleCounter) remark() string {
	if c.most == 0 {
		return ""
	}
	count := fmt.Sprintf("%.0f", c.most)
	if c.fewest < c.most {
		count = fmt.Sprintf("%.0f to %.0f", c.fewest, c.most)
	}
	if c.mostFailed > 0 {
		return fmt.Sprintf("  (samples per point: %s; up to %.0f failed)", count, c.mostFailed)
	}
	return "  (samples per point: " + count + ")"
}
