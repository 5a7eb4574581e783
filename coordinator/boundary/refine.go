// Package boundary locates the lines of a phase diagram between the points of a finished grid.
//
// It reads the grid for rows on which something changes (survey.go), narrows each change with
// extra points (search.go), joins the crossings into curves by marching squares (curves.go), and
// follows a curve through any cell where that joining is in doubt (follow.go).
package boundary

import (
	"context"
	"slices"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
	"github.com/phasescan/phasescan/results/lines"
)

// Solver returns a row for each of the points, as a grid.Task of them does. Rounds
// count from 0. The points of a round depend only on the grid's results and on
// earlier rounds, so a resumed sweep asks for the same ones and can replay stored answers.
// They differ from the sweep's fixed point only on its axes.
type Solver func(ctx context.Context, round int, points []kernel.Point) (*grid.Rows, error)

// Result is the lines of one sweep.
type Result struct {
	// CSV is the content of boundaries.csv.
	CSV []byte
	// Note says in full sentences why there is no line, or what was left out. It is often empty.
	Note string
}

// Find locates the lines of t. A nil solve refines nothing, and places each line between its neighbours on the grid.
func Find(ctx context.Context, t table.Table, solve Solver) (Result, error) {
	p, err := newPlan(ctx, t, solve)
	if err != nil {
		return Result{}, err
	}
	planes, err := p.survey(ctx, t)
	if err != nil {
		return Result{}, err
	}
	out := lines.NewWriter(p.sweep)
	for len(planes) > 0 {
		batch := takeBatch(&planes, (*plane).size)
		if err := p.findCrossings(ctx, batch); err != nil {
			return Result{}, err
		}
		if err := p.follow(ctx, batch); err != nil {
			return Result{}, err
		}
		for _, pl := range batch {
			p.write(out, pl)
		}
	}
	return Result{CSV: out.Bytes(), Note: p.note(out.Len())}, nil
}

// batchChanges is about how many changes are refined at once. Their samples are what takes
// memory, some 2 kB a change, and a round of this many points still fills a large cluster.
const batchChanges = 1 << 13

// takeBatch moves the first items, with about batchChanges changes among them, out of a queue.
func takeBatch[T any](queue *[]*T, changes func(*T) int) []*T {
	n := 0
	for total := 0; n < len(*queue) && total < batchChanges; n++ {
		total += changes((*queue)[n])
	}
	batch := slices.Clone((*queue)[:n])
	clear((*queue)[:n])
	*queue = (*queue)[n:]
	return batch
}

// findCrossings replaces the rows of these planes by the crossings on them.
func (p *plan) findCrossings(ctx context.Context, planes []*plane) error {
	var rows []*row
	for _, pl := range planes {
		rows, pl.rows = append(rows, pl.rows...), nil
	}
	for len(rows) > 0 {
		batch := takeBatch(&rows, func(r *row) int { return len(r.samples) })
		if err := p.narrow(ctx, batch); err != nil {
			return err
		}
		for _, r := range batch {
			r.plane.crossings = append(r.plane.crossings, p.crossings(r)...)
		}
	}
	for _, pl := range planes {
		slices.SortStableFunc(pl.crossings, func(a, b *crossing) int { return a.compare(b.edge) })
	}
	return nil
}

// maxRounds is far above what bisection needs. A bracket that is still open then is reported as wide as it is.
const maxRounds = 80

// narrow solves what the rows ask for, round by round, until none asks for more.
func (p *plan) narrow(ctx context.Context, rows []*row) error {
	rows = slices.Clone(rows)
	for round := 0; p.solve != nil && round < maxRounds; round++ {
		rows = slices.DeleteFunc(rows, func(r *row) bool {
			if len(r.wanted) == 0 {
				r.wanted = p.probes(r, round)
			}
			return len(r.wanted) == 0
		})
		if len(rows) == 0 {
			break
		}
		if err := p.solveWanted(ctx, rows); err != nil {
			return err
		}
	}
	return nil
}

// solveWanted runs one round, which turns the probes that the rows want into samples.
func (p *plan) solveWanted(ctx context.Context, rows []*row) error {
	var points []kernel.Point
	for _, r := range rows {
		for _, probe := range r.wanted {
			points = append(points, p.point(r.plane, r.along, probe.at, r.across))
		}
	}
	solved, err := p.solve(ctx, p.rounds, points)
	if err != nil {
		return err
	}
	p.rounds++
	p.countFailedSamples(solved)
	i := 0
	for _, r := range rows {
		for _, probe := range r.wanted {
			status, _ := solved.StatusAt(i)
			cells := append(make([]float64, 0, p.cellCount()), solved.ErrorAt(i))
			for _, param := range p.params {
				cells = append(cells, points[i][param].Number)
			}
			for _, c := range p.columns {
				cells = append(cells, solved.Values[c][i])
			}
			r.samples = append(r.samples, sample{at: probe.at, origin: probe.origin, status: table.Status(status), cells: cells})
			i++
		}
		r.wanted = nil
		r.sort()
	}
	return nil
}
