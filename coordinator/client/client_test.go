package client_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/phasescan/phasescan/coordinator"
	"github.com/phasescan/phasescan/coordinator/client"
	"github.com/phasescan/phasescan/coordinator/store"
	"github.com/phasescan/phasescan/core/table"
	"github.com/phasescan/phasescan/internal/access"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
	"github.com/phasescan/phasescan/scan"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// site is a directory, and both ways to the real coordinator that serves it.
type site struct {
	*testing.T
	dir       string
	stop      func()
	remote    *client.Remote
	directory client.Directory
}

func newSite(t *testing.T, threads int) *site {
	t.Parallel()
	s := &site{T: t, dir: t.TempDir()}
	s.serve(threads)
	s.remote = must(client.Dial(access.Reader(filepath.Join(s.dir, "client.access"), "", access.Client)))
	s.directory = client.Directory{Dir: store.Dir(s.dir), Queued: func(context.Context) string { return "" }}
	t.Cleanup(s.remote.Close)
	return s
}

func (s *site) serve(threads int) {
	ctx, cancel := context.WithCancel(s.Context())
	up, ended := make(chan struct{}), make(chan error)
	started := func(*coordinator.Coordinator) error {
		close(up)
		return nil
	}
	go func() {
		ended <- scan.Serve(ctx, scan.Service{Dir: s.dir, Listen: "127.0.0.1:0", Threads: threads, Started: started, Log: slog.New(slog.DiscardHandler)})
	}()
	select {
	case <-up:
	case err := <-ended:
		s.Fatal(err)
	}
	s.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			s.Error(err)
		}
	})
	s.Cleanup(s.stop)
}

func (s *site) submit(kernel string, params ...string) string {
	plan := must(scan.Prepare(s.Context(), scan.Spec{Kernel: kernel, Params: params}))
	return must(s.remote.Submit(s.Context(), plan.Grid, nil)).GetStatus().GetId()
}

// shows demands that a client gives a sweep this state, with these words in its reason.
func (s *site) shows(c client.Client, id, state, reason string) {
	s.Helper()
	if got := must(c.Status(s.Context(), id)).GetSweeps()[0]; got.GetState().Word() != state || !strings.Contains(got.GetReason(), reason) {
		s.Errorf("%T shows %v, want %s: %s", c, got, state, reason)
	}
}

func ignore(*pb.SweepStatus) {}

// content returns all that a client can read of a finished sweep.
func (s *site) content(c client.Client, id string) (parts []string) {
	last, results := must(c.Watch(s.Context(), id, ignore)), must(c.Table(s.Context(), id))
	parts = []string{last.GetState().Word(), last.GetBoundariesNote(), results.Source(), string(must(results.Boundaries(s.Context())))}
	for row, err := range table.Rows(s.Context(), results) {
		parts = append(parts, fmt.Sprint(must(row, err).Point, row.Values, row.Error, row.Status, row.Message))
	}
	return parts
}

func TestBothClientsReadTheSame(t *testing.T) {
	s := newSite(t, 1)
	// The first has a line and points outside the model's domain. The second has no line, and so a note.
	ids := []string{s.submit("sbm", "c=4", "delta=0.5..5.5:6"), s.submit("sk", "T=2,3")}
	var want [][]string
	for _, id := range ids {
		want = append(want, s.content(s.remote, id[:8]))
	}
	if lined, bare := want[0], want[1]; lined[0] != "done" || !strings.Contains(lined[3], "kesten_stigum") || !strings.Contains(bare[1], "no line") {
		t.Fatalf("over gRPC: %q", want)
	}
	for _, when := range []string{"live", "stopped"} {
		for i, id := range ids {
			if got := s.content(s.directory, id[:8]); !slices.Equal(got, want[i]) {
				t.Errorf("the %s directory gives %q, want %q", when, got, want[i])
			}
		}
		s.stop()
	}
}

func TestBothClientsCancelAndResume(t *testing.T) {
	s := newSite(t, scan.NoThreads)
	id := s.submit("sk", "T=2,3")
	for _, c := range []client.Client{s.remote, s.directory} {
		if got := must(c.Apply(t.Context(), id, store.Cancel)); got.GetState().Word() != "cancelled" {
			t.Errorf("%T cancelled to %v", c, got)
		}
		s.shows(s.remote, id, "cancelled", "")
		must(c.Apply(t.Context(), id, store.Resume))
		if got := must(s.remote.Status(t.Context(), id)).GetSweeps()[0]; got.Ended() {
			t.Errorf("%T resumed to %v", c, got)
		}
		if _, err := c.Status(t.Context(), "nonesuch"); !scan.IsBadInput(err) {
			t.Errorf("%T gives %v for an unknown id", c, err)
		}
	}
}

func TestDirectoryWithoutCoordinator(t *testing.T) {
	s := newSite(t, scan.NoThreads)
	id := s.submit("sk", "T=2,3")
	s.stop()
	s.shows(s.directory, id, "halted", "no coordinator is running")
	queued := client.Directory{Dir: s.directory.Dir, Queued: func(context.Context) string { return "the job is pending" }}
	s.shows(queued, id, "waiting", "the job is pending")
	if _, err := s.directory.Apply(t.Context(), id, store.Resume); !errors.Is(err, client.ErrNoCoordinator) {
		t.Error("resuming gave", err)
	}
	// A Watch that has never reached the coordinator does not wait for it.
	_, err := s.remote.Watch(t.Context(), id, ignore)
	if lost, ok := errors.AsType[*client.Error](err); !ok || lost.Code != codes.Unavailable || !strings.Contains(lost.Message, "127.0.0.1:") {
		t.Error("watching gave", err)
	}
	must(s.directory.Apply(t.Context(), id, store.Cancel))
	s.serve(scan.NoThreads)
	if got := must(s.directory.Watch(t.Context(), id, ignore)); got.GetState().Word() != "cancelled" {
		t.Error("the next coordinator has", got)
	}
}

func TestWatchOutlastsARestartWithNewSecrets(t *testing.T) {
	s := newSite(t, scan.NoThreads)
	id := s.submit("sk", "T=2,3")
	stopFirst := s.stop
	restart := sync.OnceFunc(func() {
		if err := os.Remove(filepath.Join(s.dir, "coordinator.key")); err != nil {
			t.Fatal(err)
		}
		s.serve(1)
	})
	last := must(s.remote.Watch(t.Context(), id, func(status *pb.SweepStatus) {
		if stopFirst(); strings.Contains(status.GetReason(), "cannot be reached") {
			restart()
		}
	}))
	if last.GetState().Word() != "done" || last.GetOk() != 2 {
		t.Error("the sweep ended as", last)
	}
}
