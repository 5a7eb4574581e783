package coordinator

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/phasescan/phasescan/coordinator/schedule"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// MaxThreads is the most threads of one worker.
const MaxThreads = 4096

// kernelKey names one version of a kernel.
func kernelKey(d *kernel.Description) string { return d.Name + " version " + d.Version }

func named(kernels []*kernel.Description, name string) *kernel.Description {
	if i := slices.IndexFunc(kernels, func(d *kernel.Description) bool { return d.Name == name }); i >= 0 {
		return kernels[i]
	}
	return nil
}

func (c *Coordinator) builtIn(name string) *kernel.Kernel {
	if i := slices.IndexFunc(c.config.Kernels, func(k kernel.Kernel) bool { return k.Name == name }); i >= 0 {
		return &c.config.Kernels[i]
	}
	return nil
}

// checkVersion refuses another version of a built-in kernel.
func (c *Coordinator) checkVersion(d *kernel.Description, whose string) error {
	if k := c.builtIn(d.Name); k != nil && k.Version != d.Version {
		return fmt.Errorf("%s has %s, and the coordinator has version %s; use the same release of phasescan for both", whose, kernelKey(d), k.Version)
	}
	return nil
}

// catalog returns the built-in kernels, and each version of the others that a worker offers.
func (c *Coordinator) catalog() []*kernel.Description {
	var all []*kernel.Description
	for i := range c.config.Kernels {
		all = append(all, &c.config.Kernels[i].Description)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(c.sessions)) {
		for _, d := range c.sessions[id].kernels {
			if !slices.ContainsFunc(all, func(e *kernel.Description) bool { return e.Name == d.Name && e.Version == d.Version }) {
				all = append(all, d)
			}
		}
	}
	return all
}

// vet returns the kernels of a worker that may join.
func (c *Coordinator) vet(hello *pb.WorkRequest_Hello) ([]*kernel.Description, error) {
	switch {
	case hello == nil:
		return nil, errors.New("the stream must start with a Hello")
	case hello.GetProtocol() != pb.Protocol_PROTOCOL_CURRENT:
		return nil, fmt.Errorf("the worker speaks protocol %d, and the coordinator protocol %d; use the same release of phasescan for both",
			hello.GetProtocol(), pb.Protocol_PROTOCOL_CURRENT)
	case hello.GetThreads() < 1 || hello.GetThreads() > MaxThreads:
		return nil, fmt.Errorf("a worker has 1 to %d threads, not %d", MaxThreads, hello.GetThreads())
	}
	var kernels []*kernel.Description
	for _, m := range hello.GetKernels() {
		d := m.Decode()
		if err := grid.CheckDescription(d); err != nil {
			return nil, err
		}
		if err := c.checkVersion(d, "the worker"); err != nil && c.config.Run == nil {
			return nil, err
		}
		if k := c.builtIn(d.Name); k != nil && k.Version == d.Version {
			d = &k.Description // one copy for thousands of workers
		}
		kernels = append(kernels, d)
	}
	if run := c.config.Run; run != nil {
		want := run.Sweep.Kernel
		if d := named(kernels, want.Name); d == nil {
			return nil, fmt.Errorf("the sweep needs the kernel %s, which the worker lacks; give both the same --plugin", want.Name)
		} else if d.Version != want.Version {
			return nil, errors.New(mismatch(want, d))
		}
	}
	return kernels, nil
}

func mismatch(want, have *kernel.Description) string {
	return fmt.Sprintf("the sweep needs %s, and the worker has version %s", kernelKey(want), have.Version)
}

func (c *Coordinator) join(hello *pb.WorkRequest_Hello, hangUp context.CancelCauseFunc) (*session, error) {
	host := strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return '?'
	}, fmt.Sprintf("%.255s", hello.GetHost()))
	log := c.log.With("host", host, "pid", hello.GetPid())
	kernels, err := c.vet(hello)
	if err != nil {
		log.Warn("worker refused", "reason", err)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.noteRefusal(host, err)
		return nil, status.Error(codes.FailedPrecondition, err.Error())
	}
	log.Info("worker joined", "threads", hello.GetThreads())
	w := &session{
		host: host, pid: hello.GetPid(), threads: hello.GetThreads(), kernels: kernels, log: log, hangUp: hangUp,
		wake: make(chan struct{}, 1), leases: map[schedule.LeaseID]*lease{}, defined: map[*sweep]bool{},
	}
	spec := schedule.Worker{Threads: int(w.threads), Patience: schedule.Silence}
	if seconds := hello.GetPatienceSeconds(); seconds > schedule.Silence.Seconds() {
		spec.Patience = time.Duration(min(seconds, 1e9) * float64(time.Second))
	}
	for _, d := range kernels {
		spec.Kernels = append(spec.Kernels, kernelKey(d))
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	w.id = schedule.WorkerID(c.lastID)
	spec.ID, c.sessions[w.id] = w.id, w
	if c.sched.Join(spec); c.draining {
		c.sched.Drain(w.id)
	}
	for _, j := range c.jobs {
		w.warnOfVersion(j.sweep)
	}
	c.dispatch()
	signal(w.wake) // the first message, even an empty one, is the welcome
	return w, nil
}

// warnOfVersion tells a worker why it gets no part of a sweep of its plugin.
func (w *session) warnOfVersion(s *sweep) {
	want := s.grid.Kernel
	if d := named(w.kernels, want.Name); d != nil && d.Version != want.Version {
		w.outbox.notices = append(w.outbox.notices, "left out of sweep "+s.id+": "+mismatch(want, d))
		signal(w.wake)
	}
}

// noteRefusal keeps the latest reasons for status. The caller holds c.mu.
func (c *Coordinator) noteRefusal(host string, reason error) {
	const kept = 5
	line := fmt.Sprintf("%s: %.500s", host, status.Convert(reason).Message())
	c.refusals = append(slices.DeleteFunc(c.refusals, func(old string) bool { return old == line }), line)
	c.refusals = c.refusals[max(0, len(c.refusals)-kept):]
}
