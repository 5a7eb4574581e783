package schedule

import (
	"maps"
	"slices"
	"time"
)

// Worker is what a worker says of itself.
type Worker struct {
	ID      WorkerID
	Threads int
	Kernels []string
	// StallLimit is how long one of its leases may show no progress before it expires.
	StallLimit time.Duration
}

type worker struct {
	id         WorkerID
	threads    int
	stallLimit time.Duration
	class      *class
	leases     []*lease
	load       float64       // the expected seconds of its leases
	lastHeard  time.Duration // when it last sent anything
	draining   bool          // it gets nothing more
	listed     [2]bool       // in class.waiting
}

// A class is the workers that offer the same kernels, so that a decision costs
// the same however many workers have nothing to do.
type class struct {
	kernels []string
	members int
	threads int
	// waiting lists who may want a lease. Entries are checked as they are reached.
	waiting [2][]*worker
}

// A worker is idle while a thread has no lease, and then wants leases ahead.
const (
	idle = iota
	ahead
)

// Join adds a worker.
func (s *Scheduler) Join(spec Worker) {
	kernels := slices.Sorted(slices.Values(spec.Kernels))
	i := slices.IndexFunc(s.classes, func(c *class) bool { return slices.Equal(c.kernels, kernels) })
	if i < 0 {
		i, s.classes = len(s.classes), append(s.classes, &class{kernels: kernels})
	}
	w := &worker{id: spec.ID, threads: spec.Threads, stallLimit: spec.StallLimit, class: s.classes[i], lastHeard: s.now}
	if s.workers == nil {
		s.workers = map[WorkerID]*worker{}
	}
	s.workers[w.id] = w
	w.class.members++
	w.class.threads += w.threads
	s.threads += w.threads
	s.enqueue(w)
}

// Leave forgets a worker. Its blocks go back to their queues, and nothing counts against them.
func (s *Scheduler) Leave(id WorkerID) {
	w := s.workers[id]
	if w == nil {
		return
	}
	w.draining = true
	for len(w.leases) > 0 {
		s.release(w.leases[len(w.leases)-1])
	}
	delete(s.workers, id)
	s.threads -= w.threads
	w.class.threads -= w.threads
	if w.class.members--; w.class.members == 0 {
		s.classes = without(s.classes, w.class)
	}
}

// Drain grants a worker nothing more.
func (s *Scheduler) Drain(id WorkerID) {
	if w := s.workers[id]; w != nil {
		w.draining = true
	}
}

// Return takes back a lease that its worker will not finish.
func (s *Scheduler) Return(id WorkerID, leased LeaseID) {
	if l := s.leases[leased]; l != nil && l.worker.id == id {
		s.release(l)
	}
}

// Heartbeat reports that a worker is alive, and which of its leases have made progress.
func (s *Scheduler) Heartbeat(id WorkerID, advanced []LeaseID) {
	w := s.workers[id]
	if w == nil {
		return
	}
	w.lastHeard = s.now
	for _, leased := range advanced {
		if l := s.leases[leased]; l != nil && l.worker == w {
			l.advanced = s.now
		}
	}
}

// Held returns how many leases a worker has.
func (s *Scheduler) Held(id WorkerID) int {
	if w := s.workers[id]; w != nil {
		return len(w.leases)
	}
	return 0
}

// Threads returns how many threads offer a kernel.
func (s *Scheduler) Threads(kernel string) int {
	n := 0
	for _, c := range s.classes {
		if c.offers(kernel) {
			n += c.threads
		}
	}
	return n
}

func (c *class) offers(kernel string) bool { return slices.Contains(c.kernels, kernel) }

// dropUnresponsive drops the workers that have gone silent, and those that send
// heartbeats but let a lease go without progress. If such a worker is well, it
// connects again with new kernel processes.
func (s *Scheduler) dropUnresponsive() {
	var lost []WorkerID
	for w := range maps.Values(s.workers) {
		stuck := slices.ContainsFunc(w.leases, func(l *lease) bool { return s.now-l.advanced >= w.stallLimit })
		if stuck || s.now-w.lastHeard >= SilenceLimit {
			lost = append(lost, w.id)
		}
	}
	slices.Sort(lost)
	for _, id := range lost {
		s.Leave(id)
		s.orders = append(s.orders, Order{Kind: Drop, Worker: id})
	}
}

func (w *worker) wants(level int) bool {
	n := len(w.leases)
	if level == idle {
		return !w.draining && n < w.threads
	}
	// Its spare leases must last for a round trip.
	return !w.draining && n < maxLeasesPerThread*w.threads && float64(n-w.threads)*w.load <= prefetchTime*float64(n*w.threads)
}

func (s *Scheduler) enqueue(w *worker) {
	for level := range w.listed {
		if !w.listed[level] && w.wants(level) {
			w.listed[level] = true
			w.class.waiting[level] = append(w.class.waiting[level], w)
		}
	}
}

// next returns the worker that has wanted a lease longest, or nil.
func (c *class) next(level int) *worker {
	for len(c.waiting[level]) > 0 {
		if w := c.waiting[level][0]; w.wants(level) {
			return w
		}
		c.pop(level)
	}
	return nil
}

func (c *class) pop(level int) {
	c.waiting[level][0].listed[level] = false
	c.waiting[level] = c.waiting[level][1:]
}
