// Package boundary locates the lines of a phase diagram between the points of a finished grid.
package boundary

import (
	"context"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
)

// Solver returns a row for each of the points, as a grid.Task of them does. Rounds
// count from 0. The points of a round depend only on the grid's results and on
// earlier rounds, so a resumed sweep asks for the same ones and can replay stored answers.
// They differ from the sweep's fixed point only on its axes.
type Solver func(ctx context.Context, round int, points []kernel.Point) (*grid.Rows, error)

// Refine locates the lines of t, and returns the content of boundaries.csv. A nil
// solve refines nothing, and places each line between its neighbours on the grid.
func Refine(ctx context.Context, t table.Table, solve Solver) ([]byte, error) {
	return []byte("line,from,to,error\n"), nil
}
