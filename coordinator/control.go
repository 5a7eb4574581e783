package coordinator

import (
	"context"
	"errors"
	"maps"

	"google.golang.org/protobuf/proto"

	"github.com/phasescan/phasescan/coordinator/reuse"
	"github.com/phasescan/phasescan/coordinator/store"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/repeats"
	"github.com/phasescan/phasescan/core/table"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// load opens the directory's sweeps, and starts those that are neither done nor cancelled.
func (c *Coordinator) load(ctx context.Context) error {
	c.control.Lock()
	defer c.control.Unlock()
	stored, err := c.policy.open(ctx, c.dir)
	if err != nil {
		return err
	}
	for _, s := range stored {
		c.add(s)
	}
	for _, s := range c.sweeps {
		c.launch(s)
	}
	return nil
}

func (c *Coordinator) add(stored *store.Sweep) *sweep {
	g := stored.Sweep()
	s := &sweep{stored: stored, grid: g, id: g.ID(), kernel: kernelKey(g.Kernel), order: len(c.sweeps), pool: c.pool, policy: &c.policy, ended: closed}
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	c.sweeps[s.id] = s
	return s
}

// find returns the sweep whose id starts with prefix.
func (c *Coordinator) find(prefix string) (*sweep, error) {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	id, err := store.Match(maps.Keys(c.sweeps), prefix)
	return c.sweeps[id], err
}

// Table returns a sweep's results, with any repeats merged. They can still be read after Close.
func (c *Coordinator) Table(id string) (table.Table, error) {
	s, err := c.find(id)
	if err != nil {
		return nil, err
	}
	return repeats.Merge(s.stored), nil
}

// submit adds a sweep, or carries on the one that has its id.
func (c *Coordinator) submit(g *grid.Sweep, options *pb.SweepOptions) (*sweep, error) {
	c.control.Lock()
	defer c.control.Unlock()
	s, err := c.find(g.ID())
	if err != nil {
		if len(c.sweeps) >= c.policy.maxSweeps {
			return nil, c.policy.full
		}
		stored, err := c.create(g)
		if err != nil {
			return nil, err
		}
		s = c.add(stored)
		c.log.Info("sweep submitted", "sweep", s.id, "kernel", g.Kernel.Name, "points", g.Len())
	}
	if options == nil && g.Mixed() { // it has those of the sweep that it keeps
		options = s.Plan().GetOptions()
	}
	if proto.Size(options) == 0 {
		options = nil
	}
	if s.active() && proto.Equal(options, s.Plan().GetOptions()) && g.Spec.Refinement.Equal(s.Sweep().Spec.Refinement) {
		return s, nil
	}
	return s, c.amend(s, func(p *pb.StoreRecord_Plan) {
		p.Cancelled, p.Options = false, options
		s.PlanRefinement(p, g)
	})
}

// apply cancels or resumes a sweep.
func (c *Coordinator) apply(id string, action store.Action) (*sweep, error) {
	s, err := c.find(id)
	if err != nil {
		return nil, err
	}
	c.control.Lock()
	defer c.control.Unlock()
	c.log.Info("request", "sweep", s.id, "to", action)
	if action == store.Cancel {
		if s.status().GetState() == pb.SweepState_SWEEP_STATE_DONE {
			return s, nil
		}
		return s, c.amend(s, func(p *pb.StoreRecord_Plan) { p.Cancelled = true })
	}
	if s.active() && !s.HasFailures() {
		return s, nil
	}
	return s, c.amend(s, func(p *pb.StoreRecord_Plan) {
		if p.Cancelled = false; s.HasFailures() {
			p.Attempt++
		}
	})
}

// serveRequests carries out what was asked through the directory, and publishes the status there.
func (c *Coordinator) serveRequests() {
	if c.dir.Claim.Held() != nil {
		return
	}
	requests, err := c.dir.Store.Requests()
	for _, r := range requests {
		if _, err := c.apply(r.ID, r.Action); errors.Is(err, errClosed) {
			return
		} else if err != nil {
			c.log.Error("a request failed", "sweep", r.ID, "to", r.Action, "error", err)
		}
	}
	err = errors.Join(err, c.dir.Store.Publish(c.Status()))
	for _, r := range requests {
		err = errors.Join(err, c.dir.Store.RemoveRequest(r))
	}
	if err != nil {
		c.log.Debug("the directory's status is stale", "error", err)
	}
}

// amend stops a sweep, changes its plan, and starts it again if the plan says so.
// The caller holds c.control, as for halt and launch.
func (c *Coordinator) amend(s *sweep, change func(*pb.StoreRecord_Plan)) error {
	if c.ctx.Err() != nil {
		return errClosed
	}
	s.halt()
	defer c.launch(s)
	return s.Amend(func(p *pb.StoreRecord_Plan) {
		p.FilesOwed = c.policy.outputs != nil
		change(p)
	})
}

// launch starts a sweep's goroutine, unless the sweep has nothing to do.
func (c *Coordinator) launch(s *sweep) {
	done, err := s.Done()
	if err == nil && !done {
		err = c.dir.MarkStale(s.id)
	}
	switch {
	case err != nil:
		s.end(pb.SweepState_SWEEP_STATE_HALTED, err.Error())
	case s.Plan().GetCancelled():
		s.end(pb.SweepState_SWEEP_STATE_CANCELLED, "")
	case done && c.policy.outputs == nil:
		s.end(pb.SweepState_SWEEP_STATE_DONE, "")
	default:
		s.start(c.ctx, func(ctx context.Context) error { return c.complete(ctx, s, done) })
	}
}

// complete solves a sweep unless that is done, and then writes the files that the policy asks for.
func (c *Coordinator) complete(ctx context.Context, s *sweep, done bool) error {
	if !done {
		sources, err := c.sources(s)
		if err == nil {
			err = s.solve(ctx, sources)
		}
		if err != nil || c.policy.outputs == nil {
			return err
		}
	}
	s.setState(pb.SweepState_SWEEP_STATE_REFINING, "writing the results")
	if err := c.dir.Write(c.policy.outputs(ctx, repeats.Merge(s))...); err != nil {
		return err
	}
	return s.Amend(func(p *pb.StoreRecord_Plan) { p.FilesOwed = false })
}

// sources returns the stored sweeps that may share points with s.
func (c *Coordinator) sources(s *sweep) ([]*reuse.Source, error) {
	var candidates []*store.Sweep
	for _, dir := range c.policy.reusable {
		stored, err := store.Dir(dir).OpenAll(func(err error) { c.log.Warn("a sweep cannot be reused", "error", err) })
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, stored...)
	}
	for _, other := range c.all() {
		if other != s && s.Plan().GetOptions().GetReuse() || s.grid.Extends(other.grid) {
			candidates = append(candidates, other.stored)
		}
	}
	found := reuse.Sources(s.grid, candidates)
	if len(found) == 0 && len(c.policy.reusable) > 0 {
		c.log.Warn("nothing can be reused: the kernel's version, the fixed parameters or the columns differ")
	}
	kept, err := reuse.Kept(s.stored)
	return append(kept, found...), err
}
