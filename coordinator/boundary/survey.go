package boundary

import (
	"context"
	"slices"

	"github.com/phasescan/phasescan/core/table"
)

// survey reads the grid once, and returns the tracks on which something changes.
func (p *plan) survey(ctx context.Context, t table.Table) ([]*track, error) {
	s := p.sweep
	watchers := append([]*watcher{p.phase}, p.free...)
	var found []*track
	cursors := make([]cursor, len(p.directions))
	for i, d := range p.directions {
		cursors[i].direction = d
	}
	now, sides := sample{cells: make([]float64, len(p.columns)+1)}, make([]int, len(watchers))
	err := t.Scan(ctx, table.Query{End: s.Len(), Columns: p.columns}, func(b *table.Batch) error {
		for row := range b.Len() {
			index := b.First + int64(row)
			if p.layout.Landscape >= 0 && s.Coordinate(index, p.layout.Landscape) != 0 {
				continue
			}
			now.status, now.cells[len(p.columns)] = b.Status[row], b.Error[row]
			for c, cells := range b.Columns {
				now.cells[c] = cells[row]
			}
			for i, w := range watchers {
				sides[i] = w.side(&now)
			}
			for i := range cursors {
				if k := cursors[i].see(index, &now, sides); k != nil {
					k.sort()
					found = append(found, k)
				}
			}
		}
		return nil
	})
	return found, err
}

// cursor follows the rows of the grid along one direction, as their points come in grid order.
type cursor struct {
	*direction
	// The points with one coordinate come together, one for each of the rows under way. They end before the index end.
	coordinate, end int64
	next            int
	rows            []openRow
}

// openRow is a row of the grid as far as it has been seen.
type openRow struct {
	track *track // nil until something changes
	last  sample
	sides []int // of last
	// kept counts how many points from last on are wanted, and stored says whether last is among the track's samples.
	kept   int
	stored bool
}

// see takes the next point, and returns the track that it completes, if any. Around a change it keeps
// the point before and the two after, since a third point makes the first guess at a root far better.
func (c *cursor) see(index int64, now *sample, sides []int) (complete *track) {
	if index >= c.end {
		c.advance(index)
	}
	if c.next == len(c.rows) {
		c.rows = append(c.rows, openRow{last: sample{cells: slices.Clone(now.cells)}, sides: slices.Clone(sides)})
	}
	r := &c.rows[c.next]
	c.next++
	store := func(s *sample, coordinate int64) {
		if r.track == nil {
			r.track = &track{direction: c.direction, start: index - c.coordinate*c.Stride}
		}
		r.track.samples = append(r.track.samples, sample{at: c.At(coordinate).Number, status: s.status, cells: slices.Clone(s.cells)})
	}
	if !c.ordered || !slices.Equal(sides, r.sides) {
		if copy(r.sides, sides); c.coordinate > 0 {
			if r.kept = 2; !r.stored {
				store(&r.last, c.coordinate-1)
			}
		}
	}
	if r.stored = r.kept > 0; r.stored {
		store(now, c.coordinate)
		r.kept--
	}
	r.last.status = now.status
	copy(r.last.cells, now.cells)
	if c.coordinate == c.Len()-1 {
		complete, r.track, r.kept = r.track, nil, 0
	}
	return complete
}

// advance moves to the coordinate of the point with this index.
func (c *cursor) advance(index int64) {
	c.next, c.coordinate = 0, c.coordinate+1
	// Dividing is needed only at the start, at the end of a row, and after points that were passed over.
	if index == 0 || c.coordinate == c.Len() || index > c.end {
		c.coordinate, c.end = index/c.Stride%c.Len(), index-index%c.Stride
	}
	c.end += c.Stride
}
