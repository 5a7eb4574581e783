package boundary

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/table"
)

// Fractions of an axis's range.
const (
	// Precision is how closely lines are located.
	Precision = 1e-6
	// noisyPrecision is where the search stops when each point is a Monte Carlo run.
	noisyPrecision = 2e-3
	// rimPrecision is how close to the end of its column's domain a line is looked for.
	rimPrecision = 1e-4
)

// direction is an axis that tracks run along.
type direction struct {
	table.Ruler
	axis     int
	min, max float64
	// ordered is false for a list whose neighbours in the grid are not neighbours in value.
	ordered bool
}

func newDirection(p *plan, axis int) *direction {
	d := &direction{Ruler: table.NewRuler(&p.sweep.Axes[axis]), axis: axis, ordered: true}
	d.min, d.max = d.Number(0), d.Number(d.Len()-1)
	for i := int64(1); i < int64(len(d.Values)); i++ {
		step := d.Coordinate(i) - d.Coordinate(i-1)
		d.ordered = d.ordered && step*step == 1
	}
	return d
}

// width turns a fraction of the range into a distance near x. It leaves room to round an error up.
func (d *direction) width(fraction, x float64) float64 {
	span := d.max - d.min
	if d.Log {
		span = min(span, math.Abs(x*math.Log(d.max/d.min)))
	}
	const roundingFloor = 1e-14
	return max(0.9*fraction*span, roundingFloor*math.Abs(x))
}

// spacing returns the distance between the grid's points near x.
func (d *direction) spacing(x float64) float64 {
	i := d.Interval(x)
	return d.Number(i+1) - d.Number(i)
}

// track is one row of the grid along a direction. Its samples are ascending. They
// leave out the grid's points inside stretches where nothing changes.
type track struct {
	*direction
	// start is the index of the row's point with coordinate 0.
	start   int64
	samples []sample

	// The survey's state: the point before, and its sides.
	last  sample
	sides []int
	// kept counts how many points from last on are wanted, and stored says whether last is among the samples.
	kept   int
	stored bool
}

// cursor follows one direction through the grid, point by point.
type cursor struct {
	*direction
	// open holds the tracks that are under way, by their place among the points of one coordinate.
	open              []*track
	coordinate, place int64
}

// pass takes the point with this index, or passes over it if now is nil. It returns the track that this completes, if something changes on it.
func (c *cursor) pass(index int64, now *sample, sides []int) (complete *track) {
	if int64(len(c.open)) == c.place {
		c.open = append(c.open, nil)
	}
	if now != nil {
		if c.coordinate == 0 {
			c.open[c.place] = &track{direction: c.direction, start: index, last: sample{cells: make([]float64, len(now.cells))}}
		}
		k := c.open[c.place]
		if k.see(now, sides, c.coordinate); c.coordinate == c.Len()-1 && len(k.samples) > 0 {
			complete = k
		}
	}
	if c.place++; c.place == c.Stride {
		if c.place, c.coordinate = 0, c.coordinate+1; c.coordinate == c.Len() {
			c.coordinate = 0
		}
	}
	return complete
}

// survey reads the grid once, and returns the tracks on which something changes.
func (p *plan) survey(ctx context.Context, t table.Table) ([]*track, error) {
	s := p.sweep
	watchers := append([]*watcher{p.phase}, p.free...)
	var found []*track
	cursors := make([]cursor, len(p.directions))
	for i, d := range p.directions {
		cursors[i].direction = d
	}
	point, sides := sample{cells: make([]float64, len(p.columns)+1)}, make([]int, len(watchers))
	err := t.Scan(ctx, table.Query{End: s.Len(), Columns: p.columns}, func(b *table.Batch) error {
		for row := range b.Len() {
			index := b.First + int64(row)
			var now *sample
			if p.layout.Landscape < 0 || s.Coordinate(index, p.layout.Landscape) == 0 {
				now, point.status, point.cells[len(p.columns)] = &point, b.Status[row], b.Error[row]
				for c, cells := range b.Columns {
					point.cells[c] = cells[row]
				}
				for i, w := range watchers {
					sides[i] = w.side(now)
				}
			}
			for i := range cursors {
				if k := cursors[i].pass(index, now, sides); k != nil {
					k.sort()
					found = append(found, k)
				}
			}
		}
		return nil
	})
	return found, err
}

// see takes the next point of the row. Around a change it keeps the point before
// and the two after, since a third point makes the first guess at a root far better.
func (k *track) see(now *sample, sides []int, coordinate int64) {
	store := func(s *sample, coordinate int64) {
		k.samples = append(k.samples, sample{at: k.At(coordinate).Number, status: s.status, cells: slices.Clone(s.cells)})
	}
	changed := !slices.Equal(sides, k.sides)
	if changed {
		k.sides = slices.Clone(sides)
	}
	if coordinate > 0 && (changed || !k.ordered) {
		if k.kept = 2; !k.stored {
			store(&k.last, coordinate-1)
		}
	}
	if k.stored = k.kept > 0; k.stored {
		store(now, coordinate)
		k.kept--
	}
	k.last.status = now.status
	copy(k.last.cells, now.cells)
}

func (k *track) sort() {
	slices.SortStableFunc(k.samples, func(a, b sample) int { return cmp.Compare(a.at, b.at) })
}
