package sdk

import (
	"context"
	"os"
	"slices"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
	"github.com/phasescan/phasescan/worker/internal/link"
)

// server is the child's end of KernelService.
type server struct {
	pb.UnimplementedKernelServiceServer
	kernels []kernel.Kernel
	pulse   *grid.Pulse
	stderr  *os.File // the real one, which go-plugin replaces

	mu     sync.Mutex
	driver *grid.Driver
}

func (s *server) Describe(context.Context, *pb.DescribeRequest) (*pb.DescribeResponse, error) {
	// Whatever a kernel prints then reaches the host even if the process dies right after.
	os.Stdout, os.Stderr = s.stderr, s.stderr
	if err := os.Unsetenv(link.Handshake.MagicCookieKey); err != nil {
		return nil, err
	}
	reply := new(pb.DescribeResponse)
	for i := range s.kernels {
		reply.Kernels = append(reply.Kernels, pb.EncodeDescription(&s.kernels[i].Description))
		reply.Files = append(reply.Files, s.kernels[i].Files...)
	}
	return reply, nil
}

func (s *server) Open(_ context.Context, req *pb.OpenRequest) (*pb.OpenResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.driver = nil
	i := slices.IndexFunc(s.kernels, func(k kernel.Kernel) bool { return k.Name == req.GetKernel() })
	if i < 0 {
		return nil, status.Errorf(codes.NotFound, "no kernel %q", req.GetKernel())
	}
	k := &s.kernels[i]
	sweep, err := grid.New(&k.Description, req.GetSpec().Decode())
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	notes, err := sweep.CheckWith(k)
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	s.driver = grid.NewDriver(sweep, k.NewSolver)
	s.driver.Pulse = s.pulse
	return &pb.OpenResponse{Notes: notes}, nil
}

func (s *server) Solve(ctx context.Context, req *pb.SolveRequest) (*pb.SolveResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.driver == nil {
		return nil, status.Error(codes.FailedPrecondition, "no sweep is open")
	}
	rows, err := s.driver.Solve(ctx, req.GetTask().Decode())
	if err != nil {
		return nil, err
	}
	packed := &pb.SolveResponse_Packed{Packed: pb.EncodeRows(rows.Pack())}
	return &pb.SolveResponse{Results: packed, Tables: pb.EncodeDetails(s.driver.Tables())}, nil
}
