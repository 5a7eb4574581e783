package coordinator

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"google.golang.org/protobuf/proto"

	"github.com/phasescan/phasescan/coordinator/rundir"
	"github.com/phasescan/phasescan/coordinator/store"
	"github.com/phasescan/phasescan/core/grid"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// MaxSweeps is the most sweeps that one directory holds.
const MaxSweeps = 10_000

var errTooMany = fmt.Errorf("the coordinator holds %d sweeps, which is its limit; serve another directory", MaxSweeps)

// load opens the directory's sweeps, and starts those that are neither done nor cancelled.
func (c *Coordinator) load() error {
	c.control.Lock()
	defer c.control.Unlock()
	if run := c.config.Run; run != nil {
		return c.loadRun(run)
	}
	stored, err := c.dir.Store.OpenAll(func(err error) { c.log.Error("a sweep cannot be opened", "error", err) })
	if err != nil {
		return err
	}
	for _, s := range stored {
		c.adopt(s)
	}
	for _, s := range c.sweeps {
		c.launch(s)
	}
	return nil
}

func (c *Coordinator) loadRun(run *Run) error {
	for _, dir := range run.Reuse {
		stored, err := store.Dir(dir).OpenAll(func(err error) { c.log.Warn("a sweep cannot be reused", "error", err) })
		if err != nil {
			return err
		}
		c.foreign = append(c.foreign, stored...)
	}
	stored, err := c.dir.CreateRun()
	if err != nil {
		return err
	}
	return c.amend(c.adopt(stored), func(p *pb.StoreRecord_Plan) {
		p.Cancelled = false
		if run.Options != nil {
			p.Options = run.Options
		}
		if run.Retry && stored.Flawed() {
			p.Attempt++
		}
	})
}

func (c *Coordinator) adopt(stored *store.Sweep) *sweep {
	if found, err := stored.Repair(); err != nil {
		c.log.Error("the store is damaged, and cannot be repaired", "sweep", stored.Sweep().ID(), "error", err)
	} else if found != "" {
		c.log.Warn("the store was damaged: "+found, "sweep", stored.Sweep().ID())
	}
	s := &sweep{stored: stored, grid: stored.Sweep(), id: stored.Sweep().ID(), kernel: kernelKey(stored.Sweep().Kernel), ended: closed}
	c.mu.Lock()
	defer c.mu.Unlock()
	s.order = len(c.sweeps)
	c.sweeps[s.id] = s
	return s
}

var closed = func() chan struct{} {
	ch := make(chan struct{})
	close(ch)
	return ch
}()

// find returns the sweep whose id starts with prefix.
func (c *Coordinator) find(prefix string) (*sweep, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	id, err := store.Match(maps.Keys(c.sweeps), prefix)
	return c.sweeps[id], err
}

// submit adds a sweep, or carries on the one that has its id.
func (c *Coordinator) submit(g *grid.Sweep, options *pb.SweepOptions) (*sweep, error) {
	c.control.Lock()
	defer c.control.Unlock()
	s, err := c.find(g.ID())
	if err != nil {
		if c.config.Run != nil {
			return nil, &rundir.ConflictError{Reason: "this coordinator runs one sweep only; submit others to `phasescan serve`"}
		}
		if len(c.sweeps) >= MaxSweeps {
			return nil, errTooMany
		}
		stored, err := c.dir.Create(g)
		if err != nil {
			return nil, err
		}
		s = c.adopt(stored)
		c.log.Info("sweep submitted", "sweep", s.id, "kernel", g.Kernel.Name, "points", g.Len())
	}
	if proto.Size(options) == 0 {
		options = nil
	}
	if c.active(s) && proto.Equal(options, s.Plan().GetOptions()) {
		return s, nil
	}
	return s, c.amend(s, func(p *pb.StoreRecord_Plan) { p.Cancelled, p.Options = false, options })
}

// steer cancels or resumes a sweep.
func (c *Coordinator) steer(id string, verb store.Verb) (*sweep, error) {
	s, err := c.find(id)
	if err != nil {
		return nil, err
	}
	c.control.Lock()
	defer c.control.Unlock()
	c.log.Info("request", "sweep", s.id, "to", verb)
	if verb == store.Cancel {
		if c.status(s).GetState() == pb.SweepState_SWEEP_STATE_DONE {
			return s, nil
		}
		return s, c.amend(s, func(p *pb.StoreRecord_Plan) { p.Cancelled = true })
	}
	if c.active(s) && !s.Flawed() {
		return s, nil
	}
	return s, c.amend(s, func(p *pb.StoreRecord_Plan) {
		if p.Cancelled = false; s.Flawed() {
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
		if _, err := c.steer(r.ID, r.Verb); errors.Is(err, errClosed) {
			return
		} else if err != nil {
			c.log.Error("a request failed", "sweep", r.ID, "to", r.Verb, "error", err)
		}
	}
	err = errors.Join(err, c.dir.Store.Publish(c.Status()))
	for _, r := range requests {
		err = errors.Join(err, c.dir.Store.Dismiss(r))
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
	c.halt(s)
	defer c.launch(s)
	return s.Amend(func(p *pb.StoreRecord_Plan) {
		p.FilesOwed = c.config.Run != nil
		change(p)
	})
}

// halt returns once the sweep's goroutine has stored what it has and ended.
func (c *Coordinator) halt(s *sweep) {
	if s.cancel != nil {
		s.cancel()
		<-s.exited
		s.cancel = nil
	}
}

func (c *Coordinator) launch(s *sweep) {
	done, err := s.Done()
	if err == nil && !done {
		err = c.dir.MarkStale(s.id)
	}
	switch {
	case err != nil:
		c.end(s, pb.SweepState_SWEEP_STATE_HALTED, err.Error())
	case s.Plan().GetCancelled():
		c.end(s, pb.SweepState_SWEEP_STATE_CANCELLED, "")
	case done && c.config.Run == nil:
		c.end(s, pb.SweepState_SWEEP_STATE_DONE, "")
	default:
		c.mu.Lock()
		if s.ended == closed {
			s.ended = make(chan struct{})
		}
		s.state, s.reason, s.trouble, s.rate = pb.SweepState_SWEEP_STATE_RUNNING, "", nil, meter{}
		c.mu.Unlock()
		var ctx context.Context
		ctx, s.cancel = context.WithCancel(c.ctx)
		s.exited = make(chan struct{})
		go func() {
			defer close(s.exited)
			c.drive(ctx, s, done)
		}()
	}
}

func (c *Coordinator) active(s *sweep) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return s.ended != closed
}

// end puts a sweep in a state that lasts until it is resumed.
func (c *Coordinator) end(s *sweep, state pb.SweepState, reason string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s.state, s.reason = state, reason
	if s.ended != closed {
		close(s.ended)
		s.ended = closed
	}
	for _, w := range c.sessions {
		w.forget(s, c.config.Run != nil && state != pb.SweepState_SWEEP_STATE_HALTED)
	}
}
