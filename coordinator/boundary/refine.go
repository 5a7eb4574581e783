// Package boundary locates the lines of a phase diagram between the points of a finished grid.
package boundary

import (
	"context"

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

// Refine locates the lines of t, and returns the content of boundaries.csv. A nil
// solve refines nothing, and places each line between its neighbours on the grid.
func Refine(ctx context.Context, t table.Table, solve Solver) ([]byte, error) {
	p := newPlan(t.Sweep())
	if len(p.directions) == 0 || p.phases == nil && len(p.free) == 0 {
		return lines.Encode(p.sweep, nil)
	}
	tracks, err := p.survey(ctx, t)
	if err != nil {
		return nil, err
	}
	active := tracks
	for round := 0; solve != nil && len(active) > 0 && round < maxRounds; round++ {
		if active, err = p.advance(ctx, active, round, solve); err != nil {
			return nil, err
		}
	}
	return lines.Encode(p.sweep, p.curves(tracks))
}

// maxRounds is far above what bisection needs. A bracket that is still open then is reported as wide as it is.
const maxRounds = 80

// advance runs one round, and returns the tracks that asked for points.
func (p *plan) advance(ctx context.Context, tracks []*track, round int, solve Solver) ([]*track, error) {
	var (
		active []*track
		asked  [][]probe
		points []kernel.Point
	)
	for _, k := range tracks {
		probes := p.probes(k, round)
		if len(probes) == 0 {
			continue
		}
		active, asked = append(active, k), append(asked, probes)
		for _, probe := range probes {
			point := p.sweep.Point(k.start, nil)
			point[k.Param] = kernel.Num(probe.at)
			points = append(points, point)
		}
	}
	if len(points) == 0 {
		return nil, nil
	}
	rows, err := solve(ctx, round, points)
	if err != nil {
		return nil, err
	}
	row := 0
	for i, k := range active {
		for _, probe := range asked[i] {
			status, _ := rows.StatusAt(row)
			s := sample{at: probe.at, origin: probe.origin, status: table.Status(status)}
			for _, c := range p.columns {
				s.cells = append(s.cells, rows.Values[c][row])
			}
			s.cells = append(s.cells, rows.ErrorAt(row))
			k.samples = append(k.samples, s)
			row++
		}
		k.sort()
	}
	return active, nil
}
