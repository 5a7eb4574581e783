package repeatability

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/worker/host"
)

// CheckSamplesDiffer follows Examine, with the same Host. It looks for a kernel whose repeats are all the same, as they are
// if it seeds its generator with a constant: their errors would be zero. One that has no seed gives
// a *host.RefusedError. One that has may be noisy only at other points, and gives a note.
func CheckSamplesDiffer(ctx context.Context, h *host.Host, s *grid.Sweep) (notes []string, err error) {
	if s.Spec.Repeat < 2 || s.Kernel.Repeatable {
		return nil, nil
	}
	var pairs []kernel.Point
	var order []int
	for points := diagonal(s); len(pairs) < 2*diagonalPoints; {
		p := points[len(pairs)/2%len(points)]
		order = append(order, len(pairs))
		pairs = append(pairs, s.SamplePoint(p[:len(p)-1], int64(len(pairs)+1)))
	}
	// One pair is enough for nearly every kernel.
	for _, tried := range [][]int{order[:2], order} {
		run, err := solveInOrder(ctx, h, s, pairs, tried)
		if err != nil && (ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded)) {
			return nil, err
		}
		if len(run) < 2 || anyPairDiffers(newComparer(s), run) {
			return nil, nil
		}
		// Counts and words may well agree by chance.
		if len(tried) > 2 && !slices.ContainsFunc(run[:len(run)/2*2], hasAllDigits) {
			return nil, nil
		}
	}
	finding := s.Kernel.Name + " gave the same results in each repeat that was tried"
	if s.Kernel.Param("seed") >= 0 {
		return []string{finding + "; check that it draws its random numbers from its seed"}, nil
	}
	return nil, refuse("%s, so their errors would be zero. Give it a parameter `seed`, and draw its random numbers from that", finding)
}

func anyPairDiffers(c comparer, run []sample) bool {
	for pair := range slices.Chunk(run[:len(run)/2*2], 2) {
		if len(pair[0].cells) != len(pair[1].cells) {
			return true
		}
		for column := range pair[0].cells {
			if c.differ(pair[0], pair[1], column, 0) {
				return true
			}
		}
	}
	return false
}

// hasAllDigits reports whether a sample has a number that needs double precision.
func hasAllDigits(x sample) bool {
	return slices.ContainsFunc(x.cells, func(cell float64) bool { return !math.IsNaN(cell) && float64(float32(cell)) != cell })
}
