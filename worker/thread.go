package worker

import (
	"context"
	"errors"
	"time"

	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
	"github.com/phasescan/phasescan/worker/host"
)

// thread solves leases in one child, in the order that they came, until the session closes.
func (s *session) thread(ctx context.Context, h *host.Host) {
	for {
		l, leaseCtx := s.next(ctx)
		if l == nil {
			return
		}
		s.held.Add(1)
		s.solve(leaseCtx, h, l)
		s.held.Add(-1)
		s.busy.Store(true)
		s.mu.Lock()
		l.cancel()
		delete(s.running, l.id)
		s.mu.Unlock()
	}
}

// next waits for a lease, and returns it with a context that ends if it is revoked.
func (s *session) next(ctx context.Context) (*lease, context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.waiting) == 0 && !s.closing {
		s.changed.Wait()
	}
	if s.closing || ctx.Err() != nil {
		return nil, nil
	}
	l := s.waiting[0]
	s.waiting = s.waiting[1:]
	ctx, l.cancel = context.WithCancel(ctx)
	s.running[l.id], s.advanced[l.id] = l, true
	return l, ctx
}

func (s *session) solve(ctx context.Context, h *host.Host, l *lease) {
	start := time.Now()
	answer, err := h.Solve(ctx, l.sweep, l.task, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.advanced[l.id] = true
	})
	refused, isRefusal := errors.AsType[*host.RefusedError](err)
	switch {
	case err == nil:
		s.send(&pb.WorkRequest{Kind: &pb.WorkRequest_Result_{Result: &pb.WorkRequest_Result{
			Lease: l.id, FirstBlock: l.task.First, BlockCount: answer.Blocks, Rows: answer.Rows, Nanos: int64(time.Since(start)),
		}}})
	case ctx.Err() != nil:
	case isRefusal:
		s.send(&pb.WorkRequest{Kind: &pb.WorkRequest_Objection_{Objection: &pb.WorkRequest_Objection{Lease: l.id, Reason: refused.Reason}}})
	default:
		// The fault is this machine's, or its plugin was edited. Other workers may do better.
		s.stop(err)
	}
}
