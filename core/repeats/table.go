package repeats

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/table"
)

// Merge returns the table of the means of a repeated sweep's samples. It returns any other table as it is.
//
// A row is OK if any of its samples is, and its message then accounts for those that
// failed, lie outside the domain or are pending, and for a column that only some of them have.
// The counts of samples have a value in every row.
func Merge(samples table.Table) table.Table {
	if s := samples.Sweep(); s.Spec.Repeat > 0 {
		return &means{samples, s.Merged()}
	}
	return samples
}

type means struct {
	table.Table // of the samples
	sweep       *grid.Sweep
}

func (t *means) Sweep() *grid.Sweep { return t.sweep }

// window is the points from first up to end, whose samples after the first `samples` need not be read.
type window struct{ first, end, samples int64 }

// The most rows of a batch, which then stays in the cache, and about the most bytes of its messages.
const (
	batchRows     = 1 << 12
	batchMessages = 1 << 20
)

func (t *means) Scan(ctx context.Context, q table.Query, yield func(*table.Batch) error) error {
	if q.First < 0 || q.End > t.sweep.Len() {
		return fmt.Errorf("rows %d to %d are not among the sweep's %d", q.First, q.End, t.sweep.Len())
	}
	m, b := newMerger(t.Table.Sweep(), t.sweep, q.Columns), &table.Batch{Columns: make([][]float64, len(q.Columns))}
	size := m.capacity()
	merge := func(first, samples int64) error {
		w := window{first, min(first+size, q.End), samples}
		if err := t.gather(ctx, m, w, size >= q.End-q.First); err != nil {
			return err
		}
		return m.drain(b, w, q.StoredOnly, yield)
	}
	if !q.StoredOnly {
		for first := q.First; first < q.End; first += size {
			if err := merge(first, m.repeat); err != nil {
				return err
			}
		}
		return nil
	}
	stored, err := t.storedWindows(ctx, q, size)
	if err != nil {
		return err
	}
	for _, first := range slices.Sorted(maps.Keys(stored)) {
		if err := merge(first, stored[first]); err != nil {
			return err
		}
	}
	return nil
}

// storedWindows returns the highest number of a stored sample in each window of q that has any, by the window's first point.
func (t *means) storedWindows(ctx context.Context, q table.Query, size int64) (map[int64]int64, error) {
	points, stored := t.sweep.Len(), map[int64]int64{}
	all := table.Query{First: q.First, End: t.Table.Sweep().Len() - points + q.End, StoredOnly: true}
	return stored, t.Table.Scan(ctx, all, func(b *table.Batch) error {
		var lo, hi int64 // the indices of one sample in the latest window
		for row := range b.Len() {
			index := b.Index(row)
			if index >= lo && index < hi || b.Status[row] == table.Pending {
				continue
			}
			if point := index % points; point >= q.First && point < q.End {
				first := point - (point-q.First)%size
				stored[first] = max(stored[first], index/points+1)
				lo, hi = index-point+first, index-point+min(first+size, q.End)
			}
		}
		return nil
	})
}

// gather gives the merger the samples of a window. The only window of a query may be read in one scan.
func (t *means) gather(ctx context.Context, m *merger, w window, only bool) error {
	points := t.sweep.Len()
	m.start(int(w.end - w.first))
	// Reading this many cells in vain costs about as much as starting another scan.
	const skippedCells = 1 << 17
	together := int64(1)
	if only && (points-(w.end-w.first))*int64(len(m.columns)) <= skippedCells {
		together = w.samples
	}
	for sample := int64(0); sample < w.samples; sample += together {
		q := table.Query{First: sample*points + w.first, End: (sample+together-1)*points + w.end, Columns: m.columns}
		err := t.Table.Scan(ctx, q, func(b *table.Batch) error {
			end := b.First + int64(b.Len())
			for start := b.First - b.First%points; start < end; start += points {
				if lo, hi := max(start+w.first, b.First), min(start+w.end, end); lo < hi {
					m.add(int(lo-start-w.first), b, int(lo-b.First), int(hi-b.First))
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// drain yields the merged rows of a window through b.
func (m *merger) drain(b *table.Batch, w window, storedOnly bool, yield func(*table.Batch) error) error {
	for point := w.first; point < w.end; {
		b.First, b.Indices, b.Status, b.Error, b.Messages = point, b.Indices[:0], b.Status[:0], b.Error[:0], b.Messages[:0]
		for c := range b.Columns {
			b.Columns[c] = b.Columns[c][:0]
		}
		for bytes := 0; point < w.end && b.Len() < batchRows && bytes < batchMessages; point++ {
			if storedOnly && m.outcomes[point-w.first].status() == table.Pending {
				continue
			}
			m.appendRow(b, int(point-w.first))
			if bytes += len(b.Messages[b.Len()-1]); storedOnly {
				b.Indices = append(b.Indices, point)
			}
		}
		if b.Len() == 0 {
			break
		}
		if err := yield(b); err != nil {
			return err
		}
	}
	return nil
}
