// Package client follows, cancels, resumes and reads sweeps from outside their
// coordinator: over gRPC, or through its directory where it cannot be dialled.
package client

import (
	"context"

	"github.com/phasescan/phasescan/coordinator/store"
	"github.com/phasescan/phasescan/core/table"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// Client is a way to a coordinator's sweeps. An id may be shortened to a prefix.
type Client interface {
	// Status describes the workers and one sweep, or all sweeps if id is empty.
	Status(ctx context.Context, id string) (*pb.GetStatusResponse, error)
	// Watch yields a sweep's status now and then, and returns the one with which it ended.
	Watch(ctx context.Context, id string, yield func(*pb.SweepStatus)) (*pb.SweepStatus, error)
	// Apply cancels or resumes a sweep.
	Apply(ctx context.Context, id string, action store.Action) (*pb.SweepStatus, error)
	// Table returns a sweep's results, which can be read until Close.
	Table(ctx context.Context, id string) (table.Table, error)
	Close()
}
