package coordinator

import (
	"context"
	"log/slog"
	"testing"

	"google.golang.org/grpc"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/internal/access"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

var echo = kernel.Kernel{Description: kernel.Description{
	Name: "echo", Version: "1",
	Params:  []kernel.Param{{Name: "x", Required: true}, {Name: "y", Words: []string{"top"}}},
	Columns: []kernel.Column{{Name: "block"}},
}}

// A rig is a real coordinator on loopback, whose workers the test plays over real streams.
type rig struct {
	testing.TB
	*Coordinator
	api pb.SweepServiceClient
}

func newRig(t testing.TB) *rig {
	c, err := Start(t.Context(), Config{Dir: t.TempDir(), Kernels: []kernel.Kernel{echo}, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{TB: t, Coordinator: c}
	t.Cleanup(func() { r.check(c.Close()) })
	r.api = pb.NewSweepServiceClient(r.dial(c.LocalAccess(access.Client)))
	return r
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) dial(file *access.File) *grpc.ClientConn {
	conn, err := file.Dial()
	r.check(err)
	r.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (r *rig) submitYAML(parameters string) (string, error) {
	reply, err := r.api.Submit(r.Context(), &pb.SubmitRequest{Form: &pb.SubmitRequest_Yaml{Yaml: "{kernel: echo, parameters: {" + parameters + "}}"}})
	return reply.GetStatus().GetId(), err
}

func (r *rig) mustSubmit(parameters string) string {
	r.Helper()
	id, err := r.submitYAML(parameters)
	r.check(err)
	return id
}

func (r *rig) await(id string) (last *pb.SweepStatus) {
	r.check(r.Watch(r.Context(), id, func(t *pb.SweepStatus) error {
		last = t
		return nil
	}))
	return last
}

func newHello() *pb.WorkRequest_Hello {
	return &pb.WorkRequest_Hello{
		Protocol: pb.Protocol_PROTOCOL_CURRENT, Host: "spare", Threads: 1, PatienceSeconds: 600,
		Kernels: []*pb.KernelDescription{pb.EncodeDescription(&echo.Description)},
	}
}

func greet(ctx context.Context, conn *grpc.ClientConn, hello *pb.WorkRequest_Hello) (pb.WorkService_WorkClient, error) {
	stream, err := pb.NewWorkServiceClient(conn).Work(ctx)
	if err == nil {
		_ = stream.Send(&pb.WorkRequest{Kind: &pb.WorkRequest_Hello_{Hello: hello}}) // Recv reports a failure
	}
	return stream, err
}

// echoed answers a lease with the number of each block.
func echoed(l *pb.WorkResponse_Lease) *pb.WorkRequest_Result {
	rows := &grid.Rows{Values: [][]float64{make([]float64, l.Task.BlockCount)}}
	for i := range rows.Values[0] {
		rows.Values[0][i] = float64(l.Task.FirstBlock + int64(i))
	}
	return &pb.WorkRequest_Result{Lease: l.Id, FirstBlock: l.Task.FirstBlock, BlockCount: l.Task.BlockCount, Rows: pb.EncodeRows(rows.Pack()), Nanos: 1}
}

func results(r *pb.WorkRequest_Result) *pb.WorkRequest {
	return &pb.WorkRequest{Kind: &pb.WorkRequest_Results_{Results: &pb.WorkRequest_Results{Results: []*pb.WorkRequest_Result{r}}}}
}

// play is a worker that sends what answer makes of each lease, until its stream ends.
func play(ctx context.Context, conn *grpc.ClientConn, hello *pb.WorkRequest_Hello, answer func(*pb.WorkResponse_Lease) *pb.WorkRequest) error {
	stream, err := greet(ctx, conn, hello)
	for err == nil {
		var m *pb.WorkResponse
		m, err = stream.Recv()
		for _, l := range m.GetLeases() {
			_ = stream.Send(answer(l)) // Recv reports a failure
		}
	}
	return err
}

func honest(l *pb.WorkResponse_Lease) *pb.WorkRequest { return results(echoed(l)) }

func (r *rig) workerConn() *grpc.ClientConn { return r.dial(r.LocalAccess(access.Worker)) }

func (r *rig) startWorker(answer func(*pb.WorkResponse_Lease) *pb.WorkRequest) {
	conn := r.workerConn()
	go func() { _ = play(r.Context(), conn, newHello(), answer) }() // ends with the test
}
