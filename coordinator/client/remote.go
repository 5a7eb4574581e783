package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/phasescan/phasescan/coordinator/store"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/internal/access"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// Remote is a Client that dials.
type Remote struct {
	access  func() (*access.File, error)
	address string
	conn    *grpc.ClientConn
	api     pb.SweepServiceClient
}

// Dial returns a Remote. It calls read now, and again whenever it has lost the coordinator.
func Dial(read func() (*access.File, error)) (*Remote, error) {
	r := &Remote{access: read}
	return r, r.redial()
}

func (r *Remote) redial() error {
	file, err := r.access()
	if err != nil {
		return err
	}
	conn, err := file.Dial()
	if err != nil {
		return err
	}
	r.Close()
	r.address, r.conn, r.api = file.Address, conn, pb.NewSweepServiceClient(conn)
	return nil
}

// Close ends the connection.
func (r *Remote) Close() {
	if r.conn != nil {
		_ = r.conn.Close() // fails only if closed
	}
}

// Error is a call's failure, in the coordinator's own words.
type Error struct {
	Code    codes.Code
	Message string
}

func (e *Error) Error() string { return e.Message }

func (r *Remote) explain(err error) error {
	s, ok := status.FromError(err)
	switch {
	case err == nil || !ok:
		return err
	case s.Code() == codes.Unavailable:
		return &Error{s.Code(), fmt.Sprintf("the coordinator at %s cannot be reached (through a tunnel, add --address): %s", r.address, s.Message())}
	}
	return &Error{s.Code(), s.Message()}
}

// Health returns nil if the coordinator is serving. Either role may ask.
func (r *Remote) Health(ctx context.Context) error {
	_, err := healthpb.NewHealthClient(r.conn).Check(ctx, new(healthpb.HealthCheckRequest))
	return r.explain(err)
}

// Kernels lists what the coordinator and its workers offer.
func (r *Remote) Kernels(ctx context.Context) ([]*kernel.Description, error) {
	reply, err := r.api.ListKernels(ctx, new(pb.ListKernelsRequest))
	var kernels []*kernel.Description
	for _, m := range reply.GetKernels() {
		kernels = append(kernels, m.Decode())
	}
	return kernels, r.explain(err)
}

// Submit starts a sweep.
func (r *Remote) Submit(ctx context.Context, g *grid.Sweep, options *pb.SweepOptions) (*pb.SubmitResponse, error) {
	reply, err := r.api.Submit(ctx, &pb.SubmitRequest{Form: &pb.SubmitRequest_Sweep{Sweep: pb.EncodeSweep(g)}, Options: options})
	return reply, r.explain(err)
}

// Status implements Client.
func (r *Remote) Status(ctx context.Context, id string) (*pb.GetStatusResponse, error) {
	reply, err := r.api.GetStatus(ctx, &pb.GetStatusRequest{Id: id})
	return reply, r.explain(err)
}

// Watch implements Client. Once it has reached the coordinator, it waits out its restarts.
func (r *Remote) Watch(ctx context.Context, id string, yield func(*pb.SweepStatus)) (*pb.SweepStatus, error) {
	var last *pb.SweepStatus
	for {
		stream, err := r.api.Watch(ctx, &pb.WatchRequest{Id: id})
		for err == nil {
			var m *pb.WatchResponse
			if m, err = stream.Recv(); err == nil {
				last = m.GetStatus()
				if yield(last); last.Ended() {
					return last, nil
				}
			}
		}
		if last == nil || status.Code(err) != codes.Unavailable && !errors.Is(err, io.EOF) {
			return nil, r.explain(err)
		}
		last.State, last.Reason = pb.SweepState_SWEEP_STATE_WAITING, "the coordinator cannot be reached"
		last.PointsPerSecond, last.SecondsLeft = 0, nil
		yield(last)
		if err := pause(ctx, poll); err != nil {
			return nil, err
		}
		_ = r.redial() // the old address stands until the access file is back
	}
}

const (
	poll      = 250 * time.Millisecond // between looks at a live coordinator: too short for a person to notice
	replyPoll = 50 * time.Millisecond  // between looks for the answer to a request, which cost one directory listing
	// With no coordinator, looks are at least idlePoll apart, and take at most one part in idleFactor of the time.
	idlePoll   = 2 * time.Second
	idleFactor = 10
)

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// Apply implements Client.
func (r *Remote) Apply(ctx context.Context, id string, action store.Action) (*pb.SweepStatus, error) {
	if action == store.Cancel {
		reply, err := r.api.Cancel(ctx, &pb.CancelRequest{Id: id})
		return reply.GetStatus(), r.explain(err)
	}
	reply, err := r.api.Resume(ctx, &pb.ResumeRequest{Id: id})
	return reply.GetStatus(), r.explain(err)
}
