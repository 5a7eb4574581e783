// Package coordinator runs sweeps: it leases shards to workers over gRPC, stores
// their results, refines boundaries and answers clients. It knows no physics.
//
// One mutex guards the scheduler and what goes with it, and is never held while
// waiting for a disk or a socket. Each worker has a goroutine for each direction
// of its stream, and each active sweep one that writes its results.
package coordinator

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/phasescan/phasescan/coordinator/owner"
	"github.com/phasescan/phasescan/coordinator/rundir"
	"github.com/phasescan/phasescan/coordinator/schedule"
	"github.com/phasescan/phasescan/coordinator/store"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
	"github.com/phasescan/phasescan/internal/access"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// Config says where and how a Coordinator runs.
type Config struct {
	Dir string
	// Listen is a host and port. With port 0 it is the last one used, if that is
	// free. If Listen is empty, only this process is given access.
	Listen string
	// Advertise is the host, or host and port, that access files give.
	Advertise string
	// Credentials is the path of a file that replaces the directory's own.
	Credentials string
	// Writes names the files that the caller is going to write through Coordinator.Dir.
	Writes []string

	Kernels []kernel.Kernel // the built-in ones
	Version string          // of the program, for sweep.yaml
	Log     *slog.Logger

	// Run, if set, makes this the coordinator of one sweep.
	Run *Run
}

// Run is the one sweep of a directory.
type Run struct {
	Sweep   *grid.Sweep
	Options *pb.SweepOptions
	Fresh   bool     // delete what the directory holds
	Retry   bool     // solve failed points again
	Reuse   []string // directories to copy points from
	// Outputs gives the files that the finished sweep leaves.
	Outputs func(context.Context, table.Table) []rundir.File
}

// Coordinator owns a directory and a listener.
type Coordinator struct {
	config      Config
	log         *slog.Logger
	dir         *rundir.Dir
	credentials *access.Credentials
	server      *grpc.Server
	local       string // the address for this machine
	advertised  string
	foreign     []*store.Sweep // of Run.Reuse

	ctx     context.Context // ends at Close, or when the directory is lost
	stop    context.CancelCauseFunc
	chores  sync.WaitGroup
	control sync.Mutex // serialises the starting and stopping of sweeps; taken before mu

	mu       sync.Mutex
	sched    schedule.Scheduler
	sweeps   map[string]*sweep
	jobs     map[schedule.JobID]*job
	sessions map[schedule.WorkerID]*session
	lastID   uint64 // of jobs and sessions
	draining bool
	refusals []string
}

// Start claims the directory, listens, and carries on the sweeps that are unfinished.
// The context bounds only the start.
func Start(ctx context.Context, config Config) (*Coordinator, error) {
	use := rundir.Use{Writes: config.Writes, Version: config.Version, Log: config.Log}
	if config.Listen != "" {
		use.Writes = append(use.Writes, access.Client.FileName(), access.Worker.FileName())
	}
	if config.Run != nil {
		use.Run, use.Fresh = config.Run.Sweep, config.Run.Fresh
	}
	dir, err := rundir.Open(ctx, config.Dir, use)
	if err != nil {
		return nil, err
	}
	c := &Coordinator{
		config: config, log: config.Log, dir: dir,
		sweeps: map[string]*sweep{}, jobs: map[schedule.JobID]*job{}, sessions: map[schedule.WorkerID]*session{},
	}
	c.ctx, c.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	if err := c.start(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Coordinator) start() error {
	listener, err := c.listen()
	if err != nil {
		return err
	}
	c.chores.Go(func() { c.every(owner.Beat, c.beat) })
	if err := c.load(); err != nil {
		return errors.Join(err, listener.Close())
	}
	c.serveRequests()
	c.chores.Go(func() { c.every(tick, c.tick) })
	c.chores.Go(func() { c.every(owner.Beat, c.serveRequests) })
	c.chores.Go(func() {
		if err := c.server.Serve(listener); err != nil {
			c.stop(err)
		}
	})
	return nil
}

func (c *Coordinator) every(period time.Duration, do func()) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-c.ctx.Done():
			return
		case <-ticker.C:
			do()
		}
	}
}

// tick is the scheduler's unit of time. It counts ticks and does not read a
// clock, so that no lease expires because this process was stopped.
const tick = 250 * time.Millisecond

func (c *Coordinator) tick() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sched.Advance(tick)
	c.dispatch()
}

// beat renews the claim on the directory. Only its loss matters: a full disk shows elsewhere.
func (c *Coordinator) beat() {
	if err := c.dir.Claim.Beat(); errors.Is(err, owner.ErrLost) {
		c.stop(err)
	}
}

// Dir returns the directory, which is the coordinator's until Close.
func (c *Coordinator) Dir() *rundir.Dir { return c.dir }

// Failed is closed if the coordinator cannot go on, and Close then says why.
func (c *Coordinator) Failed() <-chan struct{} { return c.ctx.Done() }

// Drain grants nothing more, and returns when the leases have come back or the context ends.
func (c *Coordinator) Drain(ctx context.Context) {
	c.mu.Lock()
	c.draining = true
	for id := range c.sessions {
		c.sched.Drain(id)
	}
	for c.sched.Leases() > 0 && ctx.Err() == nil {
		c.mu.Unlock()
		time.Sleep(20 * time.Millisecond)
		c.mu.Lock()
	}
	c.mu.Unlock()
}

var errClosed = errors.New("the coordinator is stopping")

// Close stores the results that have arrived, ends every stream and gives up the directory.
func (c *Coordinator) Close() error {
	c.stop(errClosed)
	c.control.Lock()
	for _, s := range c.sweeps {
		c.halt(s)
	}
	c.control.Unlock()
	if c.server != nil {
		// A frozen peer would keep GracefulStop waiting for ever.
		defer time.AfterFunc(time.Second, c.server.Stop).Stop()
		c.server.GracefulStop()
	}
	c.chores.Wait()
	if err := context.Cause(c.ctx); !errors.Is(err, errClosed) {
		return errors.Join(err, c.dir.Close())
	}
	return c.dir.Close()
}
