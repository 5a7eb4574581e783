package reuse

import (
	"context"
	"errors"

	"github.com/phasescan/phasescan/coordinator/store"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
)

// storedRow is a result that a source holds.
type storedRow struct {
	rows *grid.Rows
	row  int
}

// LookListed looks points up among those that refined the lines of the sources. Each of those was solved
// without a neighbour's solution, so a copy is what a worker would return.
// Even after an error, the result is good for the rows that it has.
func LookListed(ctx context.Context, g *grid.Sweep, points []kernel.Point, sources []*Source) (_ *Known, err error) {
	k := newKnown(g, len(points))
	for _, r := range sources {
		r.readRefined.Do(func() {
			r.refined = map[store.Digest]storedRow{}
			err = errors.Join(err, r.stored.RefinementPoints(ctx, func(d store.Digest, rows *grid.Rows, row int) {
				if status, _ := rows.StatusAt(row); status != grid.Failed {
					r.refined[d] = storedRow{rows, row}
				}
			}))
		})
		for row := 0; row < len(points) && len(r.refined) > 0; row++ {
			if found, ok := r.refined[store.DigestOf(points[row])]; ok && !k.has(row) {
				k.copyRow(row, r, found.rows, found.row)
			}
		}
	}
	return k, err
}
