package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/phasescan/phasescan/coordinator/span"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/table"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// ErrDamaged marks results that were whole when their sweep was opened, and are not now.
var ErrDamaged = errors.New("stored results have been damaged; start the coordinator again to compute what was lost")

// visit yields what is stored of the wanted blocks, which are ascending, in the order of writing. Of two results
// for a block, it takes the first that is still valid. The rows have only these columns,
// and are valid only during the call. It stops at the first error.
func (s *Sweep) visit(ctx context.Context, list List, wanted []span.Span, columns []int, yield func(blocks span.Span, rows *grid.Rows) error) error {
	var want, expected, taken span.Set
	for _, r := range wanted {
		want.Add(r)
	}
	var extents []extent
	s.mu.RLock()
	attempt := s.index.attempt
	if l := s.index.lists[list]; l != nil {
		for _, e := range l.extents {
			if want.Overlaps(e.blocks) {
				extents = append(extents, e)
			}
		}
		for _, r := range wanted {
			for _, stored := range l.done.Within(r) {
				expected.Add(stored)
			}
		}
	}
	s.mu.RUnlock()

	for len(extents) > 0 && ctx.Err() == nil {
		e, n := extents[0], 1
		for n < len(extents) && extents[n].segment == e.segment && extents[n].page == e.page+int64(n)*extentPages {
			n++
		}
		extents = extents[n:]
		var stop error
		err := readRecords(s.segmentPath(e.segment), e.page, e.page+int64(n)*extentPages, func(_ int64, r *pb.StoreRecord) bool {
			if at, blocks := claimedBlocks(r); at != list || !want.Overlaps(blocks) {
				return true
			}
			if sh := decodeShard(s.grid, r); sh != nil {
				var parts []span.Span
				for _, won := range sh.claim(s.grid, attempt, &taken) {
					parts = append(parts, want.Within(won)...)
				}
				stop = sh.extract(s.grid, parts, columns, yield)
			}
			return stop == nil && ctx.Err() == nil
		})
		if err = cmp.Or(stop, err); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, r := range expected.Within(span.Span{End: math.MaxInt64}) {
		if len(taken.Missing(r)) > 0 {
			return fmt.Errorf("%s: %w", s.path, ErrDamaged)
		}
	}
	return nil
}

// Listed returns the results of a list of n points, all of which are stored. It leaves out arrays, which no line follows:
// their cells are NaN, and take no memory.
func (s *Sweep) Listed(ctx context.Context, list List, n int) (*grid.Rows, error) {
	all := &grid.Rows{Values: make([][]float64, len(s.grid.Columns)), Errors: slices.Repeat([]float64{math.NaN()}, n)}
	var columns []int
	absent := slices.Clone(all.Errors)
	for i := range all.Values {
		if all.Values[i] = absent; s.grid.FieldAt(i).Length == 0 {
			all.Values[i], columns = make([]float64, n), append(columns, i)
		}
	}
	err := s.visit(ctx, list, []span.Span{{End: int64(n)}}, columns, func(blocks span.Span, rows *grid.Rows) error {
		for i, cells := range rows.Values {
			copy(all.Values[columns[i]][blocks.First:], cells)
		}
		copy(all.Errors[blocks.First:], rows.Errors)
		for _, f := range rows.Faults {
			f.Row += int(blocks.First)
			all.Faults = append(all.Faults, f)
		}
		return nil
	})
	slices.SortFunc(all.Faults, func(a, b grid.Fault) int { return a.Row - b.Row })
	return all, err
}

// Lookup yields the stored rows among the points with these indices: i is the position in indices.
// It passes over negative indices. The rows are valid only during the call.
func (s *Sweep) Lookup(ctx context.Context, indices []int64, yield func(i int, rows *grid.Rows, row int)) error {
	type place struct {
		block, position int64
		i               int
	}
	var places []place
	for i, index := range indices {
		if index >= 0 {
			block, offset := s.grid.Locate(index)
			places = append(places, place{block, s.grid.Start(block) + offset, i})
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.position, b.position) })
	var wanted []span.Span
	for _, p := range places {
		if n := len(wanted) - 1; n >= 0 && wanted[n].End >= p.block {
			wanted[n].End = p.block + 1
		} else {
			wanted = append(wanted, span.Span{First: p.block, End: p.block + 1})
		}
	}
	return s.visit(ctx, Grid, wanted, table.All(s.grid).Columns, func(blocks span.Span, rows *grid.Rows) error {
		first := s.grid.Start(blocks.First)
		at, _ := slices.BinarySearchFunc(places, first, func(p place, position int64) int { return cmp.Compare(p.position, position) })
		for ; at < len(places) && places[at].block < blocks.End; at++ {
			yield(places[at].i, rows, int(places[at].position-first))
		}
		return nil
	})
}
