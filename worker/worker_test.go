package worker_test

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/phasescan/phasescan/coordinator"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
	"github.com/phasescan/phasescan/internal/access"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
	"github.com/phasescan/phasescan/worker"
	"github.com/phasescan/phasescan/worker/host"
	"github.com/phasescan/phasescan/worker/sdk"
)

// double gives 2x. At x = 5 it waits for as long as the file named in GATE exists, and leaves GATE.reached beside it.
var double = kernel.Kernel{
	Description: kernel.Description{Name: "double", Version: "1", Params: []kernel.Param{{Name: "x"}}, Columns: []kernel.Column{{Name: "y"}}},
	NewSolver: sdk.Func(func(req *kernel.Request, out *kernel.Result) error {
		out.Values[0] = 2 * req.Point[0].Number
		for gate := os.Getenv("GATE"); req.Point[0].Number == 5 && exists(gate); time.Sleep(time.Millisecond) {
			if err := os.WriteFile(gate+".reached", nil, 0o600); err != nil {
				return err
			}
		}
		return nil
	}),
	Check: func(first kernel.Point, _ []string) ([]string, error) {
		if first[0].Number < 0 {
			return nil, kernel.Outside("x is negative")
		}
		return nil, nil
	},
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestMain(m *testing.M) {
	if sdk.Hosted() {
		sdk.Main(double)
	}
	os.Exit(m.Run())
}

var quiet = slog.New(slog.DiscardHandler)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A run is a real coordinator of a sweep of twenty points.
type run struct {
	*coordinator.Coordinator
	sweep *grid.Sweep
}

func startRun(t *testing.T, dir string, from float64) run {
	t.Helper()
	s, err := grid.New(&double.Description, grid.Spec{Axes: []grid.Axis{{Name: "x", From: from, To: from + 19, Count: 20}}})
	check(t, err)
	c, err := coordinator.Start(t.Context(), coordinator.Config{Dir: dir, Log: quiet, Run: &coordinator.Run{Sweep: s}})
	check(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return run{c, s}
}

func (r run) access() (*access.File, error) { return r.LocalAccess(access.Worker), nil }

func (r run) wait(t *testing.T) (last *pb.SweepStatus) {
	t.Helper()
	check(t, r.Watch(t.Context(), r.sweep.ID(), func(status *pb.SweepStatus) error {
		last = status
		return nil
	}))
	return last
}

// stored returns the value at each x that has one.
func (r run) stored(t *testing.T) map[int64]float64 {
	t.Helper()
	results, err := r.Table(r.sweep.ID())
	check(t, err)
	values := map[int64]float64{}
	check(t, results.Scan(t.Context(), table.All(r.sweep), func(b *table.Batch) error {
		for i, status := range b.Status {
			if status == table.OK {
				values[b.First+int64(i)] = b.Columns[0][i]
			}
		}
		return nil
	}))
	return values
}

func (r run) checkWhole(t *testing.T) {
	t.Helper()
	r.wait(t)
	values := r.stored(t)
	for x := range r.sweep.Len() {
		if y, ok := values[x]; !ok || y != float64(2*x) {
			t.Fatal("got", values)
		}
	}
}

// startWorker returns a channel that gives the result of worker.Run.
func startWorker(t *testing.T, options worker.Options) <-chan error {
	options.Log, options.Threads = quiet, max(options.Threads, 1)
	ended := make(chan error, 1)
	var running sync.WaitGroup
	running.Go(func() { ended <- worker.Run(t.Context(), options) })
	t.Cleanup(running.Wait)
	return ended
}

// closeGate makes x = 5 wait. It returns a function that waits for a worker to get there, and one that lets it go on.
func closeGate(t *testing.T) (reached, open func()) {
	gate := filepath.Join(t.TempDir(), "gate")
	t.Setenv("GATE", gate)
	check(t, os.WriteFile(gate, nil, 0o600))
	reached = func() { await(t, "a worker reaches the gate", func() bool { return exists(gate + ".reached") }) }
	return reached, func() { check(t, os.Remove(gate)) }
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

func TestAWorkerSolvesASweepAndLeavesWithTheRun(t *testing.T) {
	r := startRun(t, t.TempDir(), 0)
	ended := startWorker(t, worker.Options{Access: r.access, Threads: 2})
	r.checkWhole(t)
	check(t, r.Close())
	check(t, <-ended)
}

func TestADrainedWorkerFinishesWhatItHasStarted(t *testing.T) {
	reached, open := closeGate(t)
	r, drain := startRun(t, t.TempDir(), 0), make(chan struct{})
	ended := startWorker(t, worker.Options{Access: r.access, Drain: drain})
	reached()
	close(drain)
	open()
	check(t, <-ended)
	await(t, "the point that was under way is stored", func() bool { return r.stored(t)[5] == 10 })
}

func TestAWorkerFindsACoordinatorThatHasMoved(t *testing.T) {
	reached, open := closeGate(t)
	dir := t.TempDir()
	first, current := startRun(t, dir, 0), make(chan run, 1)
	current <- first
	startWorker(t, worker.Options{Access: func() (*access.File, error) {
		select {
		case r := <-current:
			return r.access()
		default:
			return nil, os.ErrNotExist
		}
	}})
	reached()
	check(t, first.Close())
	open()
	second := startRun(t, dir, 0)
	current <- second
	second.checkWhole(t)
}

func TestAWorkerWithNoCoordinatorLeavesWhenIdle(t *testing.T) {
	missing := func() (*access.File, error) { return nil, os.ErrNotExist }
	check(t, <-startWorker(t, worker.Options{Access: missing, IdleExit: 50 * time.Millisecond}))
}

func TestAWorkerThatIsRefusedSaysWhy(t *testing.T) {
	r := startRun(t, t.TempDir(), 0)
	// As a plugin, the same program has another version.
	err := <-startWorker(t, worker.Options{Access: r.access, Host: host.Options{Plugin: os.Args[0]}})
	if err == nil || !strings.Contains(err.Error(), "the coordinator refused this worker") || !strings.Contains(err.Error(), "version") {
		t.Error("got", err)
	}
}

func TestAKernelsRefusalHaltsTheSweepWithItsReason(t *testing.T) {
	r := startRun(t, t.TempDir(), -1)
	startWorker(t, worker.Options{Access: r.access})
	if last := r.wait(t); !strings.Contains(last.GetReason(), "x is negative") || last.Stored() != 0 {
		t.Error("got", last)
	}
}

func TestCancellingEndsAWorkerInTheMiddleOfAPoint(t *testing.T) {
	reached, _ := closeGate(t)
	r := startRun(t, t.TempDir(), 0)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- worker.Run(ctx, worker.Options{Access: r.access, Threads: 1, Log: quiet}) }()
	reached()
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Error("got", err)
	}
}
