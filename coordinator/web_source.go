package coordinator

import (
	"cmp"
	"context"

	"github.com/phasescan/phasescan/core/table"
	"github.com/phasescan/phasescan/results/web"
)

// WebSource returns what the live page shows. It can still be read after Close.
func (c *Coordinator) WebSource() web.Source { return webSource{c} }

type webSource struct{ c *Coordinator }

func (s webSource) Table(_ context.Context, id string) (table.Table, error) {
	return s.c.Table(id)
}

func (s webSource) Status(context.Context) (web.Status, error) {
	var out web.Status
	r := s.c.Status()
	for _, t := range r.GetSweeps() {
		sweep := web.Sweep{
			ID: t.Id, Kernel: t.Kernel, State: t.State.Word(), Note: cmp.Or(t.Reason, t.BoundariesNote), Points: t.Points, Done: t.Stored(),
			Outside: t.Outside, Failed: t.Failed, Rate: t.PointsPerSecond, SecondsLeft: t.GetSecondsLeft(),
		}
		for _, f := range t.GetFailures() {
			sweep.Failures = append(sweep.Failures, web.Failure{Point: f.Example, Message: f.Message})
		}
		out.Sweeps = append(out.Sweeps, sweep)
	}
	for _, w := range r.GetWorkers() {
		out.Workers = append(out.Workers, web.Worker{Host: w.Host, Threads: int(w.Threads), Points: w.Points, Rate: w.PointsPerSecond})
	}
	return out, nil
}
