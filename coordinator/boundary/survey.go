package boundary

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/table"
)

// maxChanges is the most differing neighbours in a plane that gets lines. A smooth line has some
// 10⁴ at most, so a plane with more shows noise, whose lines would take millions of points.
const maxChanges = 200_000

// openRows is the most rows that are read side by side, which bounds the memory of a survey.
const openRows = 1 << 16

// survey reads the grid, and returns the planes in which something changes, with the rows on which it does.
func (p *plan) survey(ctx context.Context, t table.Table) ([]*plane, error) {
	classifiers := p.families()
	if len(classifiers) == 0 {
		return nil, nil
	}
	for _, c := range p.phaseLines {
		if c.stated {
			classifiers = append(classifiers, c)
		}
	}
	planes := map[int64]*plane{}
	for _, d := range p.directions {
		w := &walk{plan: p, direction: d, classifiers: classifiers, planes: planes}
		if err := w.read(ctx, t); err != nil {
			return nil, err
		}
	}
	maps.DeleteFunc(planes, func(_ int64, pl *plane) bool {
		if pl.changes > maxChanges {
			p.omitted.crowdedPlanes++
		}
		return pl.changes > maxChanges
	})
	return slices.SortedFunc(maps.Values(planes), func(a, b *plane) int { return cmp.Compare(a.start, b.start) }), nil
}

// walk reads the rows along one direction. In grid order, neighbouring rows come interleaved:
// the points with one coordinate come together, one for each row.
type walk struct {
	*plan
	*direction
	classifiers []*classifier
	planes      map[int64]*plane

	open []openRow
	// The next point belongs to open[next], and has this coordinate.
	next       int
	coordinate int64
	now        sample
	sides      []int
}

// openRow is a row of the grid as far as it has been read.
type openRow struct {
	row     *row // nil until something changes
	skipped bool
	// A noisy row keeps its first and last points, so that a stray check cannot pass for the phase at its end.
	first, last sample
	sides       []int // of last
	// kept counts how many points from last on are wanted, and stored says whether last is among the row's samples.
	kept   int
	stored bool
}

func (w *walk) read(ctx context.Context, t table.Table) error {
	w.now.cells, w.sides = make([]float64, w.cellCount()), make([]int, len(w.classifiers))
	w.open = make([]openRow, min(w.Stride, openRows))
	for i := range w.open {
		w.open[i] = openRow{first: sample{cells: slices.Clone(w.now.cells)}, last: sample{cells: slices.Clone(w.now.cells)}, sides: slices.Clone(w.sides)}
	}
	if w.Stride <= openRows {
		return t.Scan(ctx, table.Query{End: w.sweep.Len(), Columns: w.columns}, w.take)
	}
	for start := int64(0); start < w.sweep.Len(); start += w.Stride * w.Len() {
		for offset := int64(0); offset < w.Stride; offset += openRows {
			w.open = w.open[:min(openRows, w.Stride-offset)]
			for coordinate := range w.Len() {
				first := start + coordinate*w.Stride + offset
				if err := t.Scan(ctx, table.Query{First: first, End: first + int64(len(w.open)), Columns: w.columns}, w.take); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (w *walk) take(b *table.Batch) error {
	for i := range b.Len() {
		r, index := &w.open[w.next], b.First+int64(i)
		if w.coordinate == 0 {
			r.row, r.kept, r.skipped = nil, 0, w.skips(index)
		}
		if !r.skipped {
			w.load(b, i)
			w.see(r, index)
		}
		if w.next++; w.next == len(w.open) {
			if w.next, w.coordinate = 0, w.coordinate+1; w.coordinate == w.Len() {
				w.coordinate = 0
			}
		}
	}
	return nil
}

// skips reports whether the row that starts at this index is not searched.
func (w *walk) skips(index int64) bool {
	if m := w.layout.Landscape; m >= 0 && w.sweep.Coordinate(index, m) != 0 {
		return true
	}
	other := w.directions[len(w.directions)-1-w.along]
	return other.stepsPerCell > 1 && !other.startsRow(w.sweep.Coordinate(index, other.axis))
}

// load makes row i of a batch the present sample.
func (w *walk) load(b *table.Batch, i int) {
	w.now.status, w.now.cells[errorCell] = b.Status[i], b.Error[i]
	if len(w.params) > 0 {
		point := w.sweep.Point(b.First+int64(i), nil)
		for n, param := range w.params {
			w.now.cells[1+n] = point[param].Number
		}
	}
	for n, cells := range b.Columns {
		w.now.cells[1+len(w.params)+n] = cells[i]
	}
	for n, c := range w.classifiers {
		w.sides[n] = c.side(&w.now)
	}
}

// see adds the present sample to its row. Around a change it keeps the point before and
// the two after, since a third point makes the first guess at a root far better.
func (w *walk) see(r *openRow, index int64) {
	changed := w.coordinate > 0 && (!slices.Equal(w.sides, r.sides) || len(w.params) > 0 && w.statesBetween(&r.last, &w.now))
	if changed || !w.ordered && w.coordinate > 0 {
		if r.row == nil {
			if r.row = w.newRow(index); w.noisy && w.coordinate > 1 {
				w.store(r.row, &r.first, 0)
			}
		}
		if changed {
			r.row.plane.changes++
		}
		if pl := r.row.plane; pl.changes > maxChanges {
			r.row, r.skipped, pl.rows = nil, true, nil
			return
		}
		if r.kept = 2; !r.stored {
			w.store(r.row, &r.last, w.coordinate-1)
		}
	}
	complete := w.coordinate == w.Len()-1 && r.row != nil
	if r.stored = r.kept > 0 || complete && w.noisy; r.stored {
		w.store(r.row, &w.now, w.coordinate)
		r.kept--
	}
	if r.last.set(&w.now); w.coordinate == 0 {
		r.first.set(&w.now)
	}
	copy(r.sides, w.sides)
	if complete && w.varies(r.row) {
		r.row.sort()
		r.row.plane.rows = append(r.row.plane.rows, r.row)
	}
}

// statesBetween reports whether either of two neighbours places a stated line between them.
func (w *walk) statesBetween(a, b *sample) bool {
	return slices.ContainsFunc(w.classifiers, func(c *classifier) bool { return w.runsAlong(c) && (c.statesNear(a, b) || c.statesNear(b, a)) })
}

func (s *sample) set(to *sample) {
	s.status = to.status
	copy(s.cells, to.cells)
}

func (w *walk) store(r *row, s *sample, coordinate int64) {
	r.samples = append(r.samples, sample{at: w.At(coordinate).Number, status: s.status, cells: slices.Clone(s.cells)})
}

// varies is false for a row of an unordered list that was stored whole, and on which nothing changed.
func (w *walk) varies(r *row) bool {
	return w.ordered || len(w.params) > 0 || slices.ContainsFunc(w.classifiers, func(c *classifier) bool {
		return slices.ContainsFunc(r.samples, func(s sample) bool { return c.side(&s) != c.side(&r.samples[0]) })
	})
}

// newRow returns the row through the point with this index.
func (w *walk) newRow(index int64) *row {
	r, start := &row{direction: w.direction}, index
	for _, d := range w.directions {
		coordinate := w.sweep.Coordinate(index, d.axis)
		if start -= coordinate * d.Stride; d != w.direction {
			r.across = d.At(coordinate).Number
			r.node = int(math.Round(d.inCells(r.across)))
		}
	}
	if w.planes[start] == nil {
		w.planes[start] = &plane{start: start}
	}
	r.plane = w.planes[start]
	return r
}
