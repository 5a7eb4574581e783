package coordinator

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/internal/access"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// call sends a method an empty message, and returns the code of its first answer.
func (r *rig) call(conn *grpc.ClientConn, method string) codes.Code {
	stream, err := conn.NewStream(r.Context(), &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method)
	if err == nil {
		_, _ = stream.SendMsg(new(emptypb.Empty)), stream.CloseSend() // RecvMsg reports a failure
		err = stream.RecvMsg(new(emptypb.Empty))
	}
	return status.Code(err)
}

func TestEveryMethodDemandsItsRole(t *testing.T) {
	r := newRig(t)
	guess := r.LocalAccess(access.Client)
	guess.Secret = "wrong"
	stranger, worker, client := r.dial(guess), r.workerConn(), r.dial(r.LocalAccess(access.Client))
	for service, info := range r.server.GetServiceInfo() {
		for _, m := range info.Methods {
			method := "/" + service + "/" + m.Name
			if code := r.call(stranger, method); code != codes.Unauthenticated {
				t.Errorf("%s with a wrong secret gives %v", method, code)
			}
			health, work := strings.Contains(service, "Health"), m.Name == "Work"
			if denied := r.call(worker, method) == codes.PermissionDenied; denied != (!health && !work) {
				t.Errorf("%s is denied to a worker: %v", method, denied)
			}
			if denied := r.call(client, method) == codes.PermissionDenied; denied != work {
				t.Errorf("%s is denied to a client: %v", method, denied)
			}
		}
	}
}

func TestOnlyThePinnedKeyWillDo(t *testing.T) {
	r := newRig(t)
	other, err := access.NewCredentials()
	r.check(err)
	file := r.LocalAccess(access.Client)
	file.Certificate = other.Certificate
	plain, err := grpc.NewClient("passthrough:///"+file.Address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	r.check(err)
	defer plain.Close()
	for name, conn := range map[string]*grpc.ClientConn{"another certificate": r.dial(file), "no TLS": plain} {
		if code := r.call(conn, healthpb.Health_Check_FullMethodName); code != codes.Unavailable {
			t.Errorf("with %s, a call gives %v", name, code)
		}
	}
}

func codeOf[T proto.Message](_ T, err error) codes.Code { return status.Code(err) }

func TestStatusCodes(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	id := r.mustSubmit("x: 0..1:3")
	if again := r.mustSubmit("X: 0..1:step=0.5"); again != id || len(r.Status().Sweeps) != 1 {
		t.Errorf("one sweep has the ids %s and %s", id, again)
	}
	old := echo.Description
	old.Version = "0"
	skewed, err := grid.New(&old, r.sweeps[id].grid.Spec)
	r.check(err)
	_, badSweep := r.submitYAML("z: 1")
	for i, c := range []struct{ got, want codes.Code }{
		{status.Code(badSweep), codes.InvalidArgument},
		{codeOf(r.api.Submit(ctx, new(pb.SubmitRequest))), codes.InvalidArgument},
		{codeOf(r.api.Submit(ctx, &pb.SubmitRequest{Form: &pb.SubmitRequest_Sweep{Sweep: pb.EncodeSweep(skewed)}})), codes.FailedPrecondition},
		{codeOf(r.api.Cancel(ctx, new(pb.CancelRequest))), codes.NotFound},
		{codeOf(r.api.GetStatus(ctx, &pb.GetStatusRequest{Id: "../x"})), codes.NotFound},
		{codeOf(r.api.GetSweep(ctx, &pb.GetSweepRequest{Id: id[:4]})), codes.OK},
		{codeOf(r.api.ReadRows(ctx, &pb.ReadRowsRequest{Id: id, FirstRow: 3})), codes.OutOfRange},
		{codeOf(r.api.ReadRows(ctx, &pb.ReadRowsRequest{Id: id, Columns: []string{"nope"}})), codes.InvalidArgument},
	} {
		if c.got != c.want {
			t.Errorf("call %d gives %v, want %v", i, c.got, c.want)
		}
	}
}

func TestPagesStaySmallAndCoverEveryRow(t *testing.T) {
	r := newRig(t)
	const points, failed = 2 * 100_000, 3000
	id, message := r.mustSubmit("x: 0..1:100000, y: [0.5, top]"), strings.Repeat("m", grid.MaxMessage)
	r.startWorker(func(l *pb.WorkResponse_Lease) *pb.WorkRequest {
		m := echoed(l)
		for row := range min(m.BlockCount, failed-m.FirstBlock) {
			m.Rows.Faults = append(m.Rows.Faults, &pb.PackedRows_Streak{First: &pb.Fault{Row: row, Message: message}, Count: 1})
		}
		return results(m)
	})
	r.await(id)
	var row int64
	for more := true; more; {
		page, err := r.api.ReadRows(t.Context(), &pb.ReadRowsRequest{Id: id, FirstRow: row}, grpc.MaxCallRecvMsgSize(4<<20))
		r.check(err)
		y, block := page.Columns[1], page.Columns[2]
		for i, s := range page.Statuses {
			fine := s == pb.RowStatus_ROW_STATUS_OK && block.Values[i] == float64(row)
			if row < failed {
				fine = s == pb.RowStatus_ROW_STATUS_FAILED && page.Messages[i] == message
			}
			if !fine || y.Values[i] != float64(row%2) || !slices.Equal(y.Levels, []string{"0.5", "top"}) {
				t.Fatalf("row %d is wrong", row)
			}
			row++
		}
		if more = page.NextRow != 0; more && page.NextRow != row || !more && row != points {
			t.Fatalf("after row %d comes row %d", row, page.NextRow)
		}
	}
}
