// Package schedule decides which worker computes which blocks. It is a state
// machine with no goroutine, clock, socket or disk: the caller reports events
// and the passing of time, then carries out what Decide returns.
//
// Every block of a job is in exactly one place: the job's queue, one open
// shard, or a result that Finish has accepted. So no block is accepted twice,
// whatever is lost, late or repeated on the way.
package schedule

import (
	"errors"
	"slices"
	"time"

	"github.com/phasescan/phasescan/coordinator/span"
)

// The caller names jobs and workers, and the scheduler names leases.
type (
	JobID    uint64
	WorkerID uint64
	LeaseID  uint64
)

const (
	// MaxBacklog is how many bytes may wait for the disk before grants stop, which bounds the memory that a slow disk costs.
	MaxBacklog = 32 << 20
	// SilenceLimit is how long a worker may send nothing before it is dropped. It spans many heartbeats.
	SilenceLimit = 30 * time.Second
)

// Kind says what an Order asks for.
type Kind uint8

// The kinds of Order.
const (
	Grant  Kind = iota // compute Blocks of Job, and stop at the first block boundary after Budget
	Revoke             // give up Lease
	Drop               // close the connection of Worker, whom the scheduler has forgotten
)

// Order is one decision, for one worker.
type Order struct {
	Kind   Kind
	Worker WorkerID
	Lease  LeaseID
	Job    JobID
	Blocks span.Span
	Budget time.Duration
}

// Scheduler shares workers among jobs. The zero Scheduler has neither.
type Scheduler struct {
	now         time.Duration // stands still while the backlog is full
	jobs        []*job        // oldest first
	workers     map[WorkerID]*worker
	classes     []*class
	leases      map[LeaseID]*lease
	lastLease   LeaseID
	threads     int     // of all workers
	backlog     int64   // bytes accepted but not yet on disk
	virtualTime float64 // of fair queueing: the service of the job that was served last
	lastCheck   time.Duration
	orders      []Order
}

// A shard is a range of blocks that is out with one worker, or with more if it is late.
type shard struct {
	job    *job
	blocks span.Span
	due    time.Duration // when it becomes worth another copy
	leases []*lease
	index  int // in job.copyable, or -1
}

type lease struct {
	id       LeaseID
	shard    *shard
	worker   *worker
	expected float64       // seconds
	advanced time.Duration // when it last showed progress
}

// Errors of Finish.
var (
	// ErrStale marks a result that lost a race, which is no fault of its worker.
	ErrStale = errors.New("the lease has ended")
	// ErrForeign marks a result that its worker was never asked for.
	ErrForeign = errors.New("the result is for another shard")
)

// Result is a worker's answer to a lease: a leading part of its blocks.
type Result struct {
	Worker WorkerID
	Lease  LeaseID
	Job    JobID
	Blocks span.Span
	Took   time.Duration
	Bytes  int64
}

// Finish accepts a result or says why not. The caller stores an accepted one, and then calls Stored.
func (s *Scheduler) Finish(r Result) error {
	if w := s.workers[r.Worker]; w != nil {
		w.lastHeard = s.now
	}
	l := s.leases[r.Lease]
	switch {
	case r.Lease == 0 || r.Lease > s.lastLease:
		return ErrForeign
	case l == nil:
		return ErrStale
	}
	sh, j := l.shard, l.shard.job
	if l.worker.id != r.Worker || j.id != r.Job || r.Blocks.First != sh.blocks.First || r.Blocks.Len() < 1 || r.Blocks.End > sh.blocks.End {
		return ErrForeign
	}
	s.backlog += r.Bytes
	j.measure(r.Blocks.Len(), r.Bytes, r.Took.Seconds(), l.expected)
	sh.blocks.First = r.Blocks.End
	for _, other := range slices.Clone(sh.leases) {
		if other != l {
			s.revoke(other)
		}
	}
	s.release(l)
	return nil
}

// Stored reports that this many bytes of accepted results are on disk.
func (s *Scheduler) Stored(bytes int64) { s.backlog -= bytes }

// Stalled reports whether grants are waiting for the disk.
func (s *Scheduler) Stalled() bool { return s.backlog >= MaxBacklog }

// Advance reports that d has passed.
func (s *Scheduler) Advance(d time.Duration) {
	if s.Stalled() {
		return
	}
	s.now += d
	if s.now-s.lastCheck >= time.Second {
		s.lastCheck = s.now
		s.dropUnresponsive()
	}
}

// Decide returns what must be done since it was last called. The slice is valid until the next event.
func (s *Scheduler) Decide() []Order {
	if !s.Stalled() {
		for _, c := range s.classes {
			s.grantToIdle(c)
		}
		for _, c := range s.classes {
			s.grantAhead(c)
		}
	}
	orders := s.orders
	s.orders = s.orders[:0]
	return orders
}

func (s *Scheduler) grant(w *worker, sh *shard) {
	j := sh.job
	s.lastLease++
	l := &lease{id: s.lastLease, shard: sh, worker: w, advanced: s.now, expected: j.expected(sh.blocks.Len())}
	if s.leases == nil {
		s.leases = map[LeaseID]*lease{}
	}
	s.leases[l.id] = l
	sh.leases = append(sh.leases, l)
	sh.due = s.now + seconds(max(0, w.load)/float64(w.threads)+maxOverrun*l.expected+copyDelay)
	if len(sh.leases) > 1 && j.cost() == 0 {
		sh.due += time.Hour // with nothing measured, the block may just be long
	}
	w.leases = append(w.leases, l)
	w.load += l.expected
	j.leases++
	j.service += l.expected
	j.served = l.id
	j.updateCopyable(sh)
	s.enqueue(w)
	budget := seconds(maxOverrun * s.slice(j))
	s.orders = append(s.orders, Order{Kind: Grant, Worker: w.id, Lease: l.id, Job: j.id, Blocks: sh.blocks, Budget: budget})
}

func (s *Scheduler) revoke(l *lease) {
	s.orders = append(s.orders, Order{Kind: Revoke, Worker: l.worker.id, Lease: l.id})
	s.release(l)
}

// release ends a lease. With a shard's last lease, its blocks go back to the queue.
func (s *Scheduler) release(l *lease) {
	sh, w := l.shard, l.worker
	delete(s.leases, l.id)
	sh.leases = without(sh.leases, l)
	w.leases = without(w.leases, l)
	w.load -= l.expected
	sh.job.leases--
	sh.job.updateCopyable(sh)
	if len(sh.leases) == 0 {
		sh.job.requeue(sh.blocks)
	}
	s.enqueue(w)
}

func without[T comparable](list []T, x T) []T {
	i := slices.Index(list, x)
	return slices.Delete(list, i, i+1)
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
