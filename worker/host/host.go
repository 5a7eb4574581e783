// Package host runs kernels in a supervised child process, so that a crash or a
// hang costs one point and never the worker.
package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// DefaultStall is how long a point may run with no sign of progress.
const DefaultStall = time.Minute

// Options configure a Host.
type Options struct {
	// Plugin is the path of a program or a Python file. If it is empty the child is
	// this same program, which must call sdk.Main when sdk.Hosted.
	Plugin string
	// Stall replaces DefaultStall. A limit that the plugin states comes before both.
	Stall time.Duration
	// Output receives what the child prints. It may be nil.
	Output io.Writer
}

// ErrVersion is wrapped by the error for a sweep whose kernel the child does not have in that version.
var ErrVersion = errors.New("kernel mismatch")

// RefusedError is a kernel's objection to a sweep, and so bad input.
type RefusedError struct{ Reason string }

func (e *RefusedError) Error() string { return e.Reason }

// Host owns one child, which solves one task at a time: use a Host for each
// thread. Only Kernels and Stall are safe for concurrent use.
type Host struct {
	options Options
	kernels []*kernel.Description
	stall   time.Duration
	child   *child // nil from its death until it is next needed
}

// Start starts the child and learns its kernels. The context bounds only the start.
func Start(ctx context.Context, options Options) (*Host, error) {
	c, err := startChild(ctx, options)
	if err != nil {
		return nil, err
	}
	return &Host{options: options, kernels: c.kernels, stall: cmp.Or(c.stall, options.Stall, DefaultStall), child: c}, nil
}

// Kernels describes the kernels as they were at Start. The version of a plugin's
// kernel ends in a hash of the plugin's files.
func (h *Host) Kernels() []*kernel.Description { return h.kernels }

// Stall returns how long a point may run with no sign of progress.
func (h *Host) Stall() time.Duration { return h.stall }

// Close ends the child.
func (h *Host) Close() { h.bury() }

// bury ends the child, if there is one, and says how it ended.
func (h *Host) bury() string {
	c := h.child
	if c == nil {
		return ""
	}
	h.child = nil
	return c.stop()
}

// Check lets the kernel refuse the sweep with a *RefusedError, and returns its notes for the user.
func (h *Host) Check(ctx context.Context, s *grid.Sweep) ([]string, error) {
	if err := h.open(ctx, s); err != nil {
		return nil, err
	}
	return h.child.notes, nil
}

// open leaves a child that has s open.
func (h *Host) open(ctx context.Context, s *grid.Sweep) error {
	if h.child == nil {
		c, err := startChild(ctx, h.options)
		if err != nil {
			return err
		}
		h.child = c
	}
	c, want := h.child, s.Kernel
	if c.open == s.ID() {
		return nil
	}
	i := slices.IndexFunc(c.kernels, func(d *kernel.Description) bool { return d.Name == want.Name })
	if i < 0 {
		return fmt.Errorf("%w: there is no kernel %s here", ErrVersion, want.Name)
	}
	if have := c.kernels[i].Version; have != want.Version {
		return fmt.Errorf("%w: the sweep needs %s version %s, but this is version %s", ErrVersion, want.Name, want.Version, have)
	}
	c.open = ""
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	reply, err := c.client.Open(ctx, &pb.OpenRequest{Kernel: want.Name, Spec: pb.EncodeSpec(s.Spec)})
	if status.Code(err) == codes.InvalidArgument {
		return &RefusedError{status.Convert(err).Message()}
	}
	if err != nil {
		return cmp.Or(ctx.Err(), error(&crash{row: noRow, how: h.bury()}))
	}
	c.open, c.notes = s.ID(), reply.GetNotes()
	return nil
}
