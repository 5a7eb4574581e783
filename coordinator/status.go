package coordinator

import (
	"context"
	"maps"
	"slices"
	"time"

	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// Status describes every sweep and worker.
func (c *Coordinator) Status() *pb.GetStatusResponse { return c.report(c.all()) }

// all returns the sweeps, oldest first.
func (c *Coordinator) all() []*sweep {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.SortedFunc(maps.Values(c.sweeps), func(a, b *sweep) int { return a.order - b.order })
}

func (c *Coordinator) report(sweeps []*sweep) *pb.GetStatusResponse {
	r := new(pb.GetStatusResponse)
	for _, s := range sweeps {
		r.Sweeps = append(r.Sweeps, c.status(s))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(c.sessions)) {
		w := c.sessions[id]
		r.Workers = append(r.Workers, &pb.WorkerStatus{
			Host: w.host, Pid: w.pid, Threads: w.threads, Shards: int32(c.sched.Held(id)),
			Points: w.points, PointsPerSecond: w.rate.rate(), Draining: w.draining,
		})
	}
	r.Refusals = slices.Clone(c.refusals)
	return r
}

func (c *Coordinator) status(s *sweep) *pb.SweepStatus {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := s.Tally()
	t.State, t.Reason = s.state, s.reason
	if s.ended == closed {
		return t
	}
	if reason := c.obstacle(s); reason != "" {
		t.State, t.Reason = pb.SweepState_SWEEP_STATE_WAITING, reason
		return t
	}
	t.PointsPerSecond = s.rate.rate()
	if left := t.GetPoints() - t.Stored(); left > 0 && t.PointsPerSecond > 0 {
		t.SecondsLeft = new(float64(left) / t.PointsPerSecond)
	}
	return t
}

// obstacle says why an active sweep is not being computed, if it is not.
func (c *Coordinator) obstacle(s *sweep) string {
	switch {
	case s.trouble != nil:
		return s.trouble.Error()
	case s.job == nil:
		return ""
	case c.draining:
		return errClosed.Error()
	case c.sched.Threads(s.kernel) > 0:
		return ""
	case len(c.sessions) == 0:
		return "no worker is connected"
	}
	for _, w := range c.sessions {
		if d := named(w.kernels, s.grid.Kernel.Name); d != nil {
			return mismatch(s.grid.Kernel, d) + " (on " + w.host + ")"
		}
	}
	return "no connected worker offers " + s.kernel
}

// Watch yields a sweep's status at once and then twice a second. It returns nil
// as soon as it has yielded one that is done, cancelled or halted.
func (c *Coordinator) Watch(ctx context.Context, id string, yield func(*pb.SweepStatus) error) error {
	s, err := c.find(id)
	if err != nil {
		return err
	}
	ticker := time.NewTicker(2 * tick)
	defer ticker.Stop()
	for {
		closing := c.ctx.Err() != nil
		t := c.status(s)
		if err := yield(t); err != nil || t.Ended() {
			return err
		}
		if closing {
			return errClosed
		}
		c.mu.Lock()
		ended := s.ended
		c.mu.Unlock()
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-c.ctx.Done():
		case <-ended:
		case <-ticker.C:
		}
	}
}
