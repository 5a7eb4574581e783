package coordinator

import (
	"context"
	"fmt"
	"time"

	"github.com/phasescan/phasescan/coordinator/boundary"
	"github.com/phasescan/phasescan/coordinator/store"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// stored is embedded under this name, since the type has a method Sweep.
type stored = *store.Sweep

// sweep is a stored sweep and its present state.
type sweep struct {
	stored
	grid   *grid.Sweep
	id     string
	kernel string // see kernelKey
	order  int    // of submission

	// Guarded by Coordinator.control.
	cancel context.CancelFunc // nil unless drive has been started
	exited chan struct{}

	// Guarded by Coordinator.mu.
	state   pb.SweepState // never WAITING, which is worked out when asked for
	reason  string
	ended   chan struct{} // the variable closed, unless the sweep is active
	job     *job
	rate    meter
	trouble error // of the latest write
}

// drive takes a sweep to its end, unless the context ends first.
func (c *Coordinator) drive(ctx context.Context, s *sweep, done bool) {
	defer s.Rest()
	var err error
	if !done {
		err = c.solve(ctx, s)
	}
	if run := c.config.Run; run != nil && err == nil {
		c.setState(s, pb.SweepState_SWEEP_STATE_REFINING, "writing the results")
		if err = c.dir.Write(run.Outputs(ctx, s)...); err == nil {
			err = s.Amend(func(p *pb.StoreRecord_Plan) { p.FilesOwed = false })
		}
	}
	switch {
	case err == nil:
		c.log.Info("sweep done", "sweep", s.id, "failed", s.Tally().GetFailed())
		c.end(s, pb.SweepState_SWEEP_STATE_DONE, "")
	case ctx.Err() == nil:
		c.log.Info("sweep halted", "sweep", s.id, "error", err)
		c.end(s, pb.SweepState_SWEEP_STATE_HALTED, err.Error())
	}
}

func (c *Coordinator) setState(s *sweep, state pb.SweepState, reason string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s.state, s.reason = state, reason
}

// solve completes the grid and then its boundaries.
func (c *Coordinator) solve(ctx context.Context, s *sweep) error {
	if err := c.compute(ctx, &job{sweep: s, list: store.Grid, sources: c.sources(s)}, s.grid.Blocks()); err != nil {
		return err
	}
	c.setState(s, pb.SweepState_SWEEP_STATE_REFINING, "")
	var solver boundary.Solver
	if !s.Plan().GetOptions().GetNoRefine() {
		solver = func(ctx context.Context, _ int, points []kernel.Point) (*grid.Rows, error) {
			j := &job{sweep: s, list: store.ListOf(points), points: points}
			if err := c.compute(ctx, j, int64(len(points))); err != nil {
				return nil, err
			}
			return s.Listed(ctx, j.list, len(points))
		}
	}
	csv, err := boundary.Refine(ctx, s, solver)
	if err != nil {
		return err
	}
	return c.persist(ctx, s, func() error { return s.Finish(csv, solver != nil) })
}

// persist writes. A long-lived coordinator tries again until the disk has room,
// while a run gives up, so as not to sit on an allocation.
func (c *Coordinator) persist(ctx context.Context, s *sweep, write func() error) error {
	for failures := 0; ; failures++ {
		err := write()
		if err != nil {
			err = fmt.Errorf("results cannot be stored: %w", err)
		}
		if err != nil || failures > 0 {
			c.mu.Lock()
			s.trouble = err
			c.mu.Unlock()
		}
		if err == nil || c.config.Run != nil {
			return err
		}
		if failures == 0 {
			c.log.Error("waiting for the disk", "sweep", s.id, "error", err)
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(tick):
		}
	}
}
