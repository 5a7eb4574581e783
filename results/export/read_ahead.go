package export

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/phasescan/phasescan/core/table"
)

// scanAll yields every row and column of t, while another goroutine reads the next batches.
func scanAll(ctx context.Context, t table.Table, yield func(*table.Batch) error) error {
	const buffers = 3 // one being read, one being written, and one between them
	q := table.All(t.Sweep())
	free, full := make(chan *table.Batch, buffers), make(chan *table.Batch, buffers)
	for range buffers {
		free <- &table.Batch{Columns: make([][]float64, len(q.Columns))}
	}
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() error {
		defer close(full)
		return t.Scan(ctx, q, func(b *table.Batch) error {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case own := <-free:
				own.First, own.Status = b.First, append(own.Status[:0], b.Status...)
				own.Error, own.Messages = append(own.Error[:0], b.Error...), append(own.Messages[:0], b.Messages...)
				for i, cells := range b.Columns {
					own.Columns[i] = append(own.Columns[i][:0], cells...)
				}
				full <- own
				return nil
			}
		})
	})
	g.Go(func() error {
		for b := range full {
			if err := yield(b); err != nil {
				return err
			}
			free <- b
		}
		return nil
	})
	return g.Wait()
}
