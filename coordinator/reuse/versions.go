package reuse

import (
	"context"
	"math"
	"slices"

	"github.com/phasescan/phasescan/coordinator/store"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/pack"
)

// Keep copies the results of old into a new sweep that Keeps it, and leaves the failed points to be solved again.
// The points that refined old's lines are left out, since a line could not say which version placed it.
func Keep(ctx context.Context, old, into *store.Sweep) error {
	from, g := old.Sweep(), into.Sweep()
	return into.CopyGrid(ctx, old, func(rows *grid.Rows) *grid.Rows {
		kept := &grid.Rows{Errors: rows.Errors, Faults: rows.Faults}
		for f := range g.Fields() {
			switch i := from.Column(f.Name); {
			case i < 0: // the versions, of a sweep that had only one
				kept.Values = append(kept.Values, make([]float64, rows.Len()))
			case f.Type == kernel.Category:
				kept.Values = append(kept.Values, relevel(rows.Values[i], from.FieldAt(i).Levels, f.Levels))
			default:
				kept.Values = append(kept.Values, rows.Values[i:i+f.End()-f.First]...)
			}
		}
		return kept
	})
}

// relevel returns the cells that stand for the same words among other levels.
func relevel(cells []float64, from, to []string) []float64 {
	moved := slices.Clone(cells)
	for row, level := range cells {
		if !math.IsNaN(level) {
			moved[row] = float64(slices.Index(to, from[int(level)]))
		}
	}
	return moved
}

// Kept returns the source of the points that a mixed sweep keeps in the blocks that it solves again, if it can have any.
func Kept(s *store.Sweep) ([]*Source, error) {
	g := s.Sweep()
	if !g.Mixed() || g.BlockSize() == 1 {
		return nil, nil
	}
	first, err := s.FirstAttempt()
	if err != nil {
		return nil, err
	}
	r := newSource(g, first)
	r.kept, r.columns = true, append(r.columns, g.VersionColumn())
	return []*Source{r}, nil
}

// MarkVersion adds the column of versions to what a worker solved for a mixed sweep.
func MarkVersion(g *grid.Sweep, shard *store.Shard) {
	if n := shard.Rows.Len; g.Mixed() && n > 0 && len(shard.Rows.Values) > 0 && shard.Rows.Values[0].Holds(n) {
		shard.Rows.Values = append(shard.Rows.Values, pack.Encode(slices.Repeat([]float64{g.CurrentVersion()}, n)))
	}
}
