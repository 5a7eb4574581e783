package schedule

import "slices"

// The sizes of shards. Times are in seconds.
const (
	usualSlice    = 0.25  // a shard's work: what a kill loses, and how long a new sweep waits
	shortestSlice = 0.002 // at a job's very end
	tailShare     = 0.005 // of a job's time, below which a shorter slice saves less than its messages cost
	resultRate    = 4000  // results a second that slices grow to stay under
	tailRate      = 25000 // the same at a job's very end, where twice resultRate would leave threads idle for long
	overrun       = 2     // slices after which a worker cuts a shard short
	finest        = 4     // shards that a slice may be split into, to feed idle threads
	growth        = 16    // a shard's blocks, over the most yet seen in one result

	usualShard    = 1 << 20  // bytes of a result, if it packs as well as those before
	largestShard  = 16 << 20 // bytes before packing
	smallestShard = 4 << 10
	leasedBytes   = 256 << 20 // of all leases together

	pipeline = 0.05 // spare work that a thread holds
	deepest  = 64   // leases a thread

	grace     = 1.0 // past its expected end, before a shard gets a copy
	maxCopies = 3   // among thousands of workers, a copy too will land on one that has frozen
)

// feedIdle gives every idle thread of a class a new shard, or else a copy of a late one.
func (s *Scheduler) feedIdle(c *class) {
	for w := c.next(idle); w != nil; w = c.next(idle) {
		if j := s.pick(c, (*job).ready); j != nil {
			c.pop(idle)
			s.grant(w, s.cut(j))
			continue
		}
		j := s.pick(c, func(j *job) bool { return len(j.copyable) > 0 && j.copyable[0].due <= s.now })
		if j == nil {
			return
		}
		late := j.copyable[0]
		// A copy on the same worker would share its fate, so its holders go to the back of the line.
		var passed []*worker
		for ; w != nil && slices.ContainsFunc(late.leases, func(l *lease) bool { return l.worker == w }); w = c.next(idle) {
			passed = append(passed, w)
			c.pop(idle)
		}
		if w != nil {
			c.pop(idle)
			s.grant(w, late)
		}
		for _, holder := range passed {
			s.enqueue(holder)
		}
		if w == nil {
			return
		}
	}
}

// feedAhead gives busy workers their next shards, but leaves the very last
// blocks for whichever thread is free first.
func (s *Scheduler) feedAhead(c *class) {
	for w := c.next(ahead); w != nil; w = c.next(ahead) {
		plenty := func(j *job) bool { return j.queued > int64(2*s.threads) && c.offers(j.kernel) }
		if !slices.ContainsFunc(s.jobs, plenty) {
			return
		}
		c.pop(ahead)
		s.grant(w, s.cut(s.pick(c, (*job).ready)))
	}
}

// pick returns the ready job that has had the least time. This is start-time
// fair queueing: a job that is new, or had no worker, starts level with the rest.
func (s *Scheduler) pick(c *class, ready func(*job) bool) *job {
	var best *job
	for _, j := range s.jobs {
		if !ready(j) || !c.offers(j.kernel) {
			continue
		}
		j.service = max(j.service, s.share)
		if best == nil || j.service < best.service || j.service == best.service && j.served < best.served {
			best = j
		}
	}
	if best != nil {
		s.share = best.service
	}
	return best
}

// slice is how long the next shard of j should take. It shrinks with the work
// that is left, so that all threads finish together.
func (s *Scheduler) slice(j *job) float64 {
	threads := float64(s.threads)
	longest := max(usualSlice, threads/resultRate)
	if j.cost() == 0 {
		return longest
	}
	// Guessing too little costs only messages, and guessing too much idles every thread.
	left := min(j.cost(), j.allTook/j.allBlocks) * float64(j.queued) / threads
	shortest := max(shortestSlice, min(usualSlice, max(threads/(2*resultRate), tailShare*j.allTook/threads)), threads/tailRate)
	return min(longest, max(left/4, shortest))
}

// cut takes the next shard of j from its queue.
func (s *Scheduler) cut(j *job) *shard {
	n := int64(1)
	if cost := j.cost(); cost > 0 {
		bytes := min(largestShard, max(smallestShard, leasedBytes/int64(2*s.threads)))
		spread := j.total/int64(2*s.threads) + 1 // so that a short job still uses every thread
		fits := int64(s.slice(j) / cost)
		if free := int64(s.threads - len(s.leases)); free > 1 {
			spread = min(spread, max(j.queued/free, fits/finest)+1) // what comes back at the end is costlier than it looks
		}
		n = max(1, min(fits, growth*j.proven, bytes/j.blockBytes, int64(usualShard*j.blocks/j.bytes), spread))
	}
	if j.maxBlocks > 0 {
		n = min(n, j.maxBlocks)
	}
	return &shard{job: j, blocks: j.take(n), index: -1}
}
