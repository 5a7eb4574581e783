package schedule

import (
	"container/heap"
	"errors"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"
	"time"

	"github.com/phasescan/phasescan/coordinator/span"
)

// A world runs the real scheduler against simulated workers, network and disk. Times are in seconds.
type world struct {
	t      testing.TB
	random *rand.Rand
	now    float64
	events eventHeap
	faults faults

	sched    *Scheduler
	loads    []*load
	machines []*machine
	online   map[WorkerID]*machine
	lastID   WorkerID
	results  int
	capacity float64 // the integral over time of the speed of all connected threads
	speed    float64 // that speed now
	audited  bool    // whether to check the invariants after each decision
}

type faults struct {
	delay             float64 // the longest that a message takes
	loss, duplication float64 // a message's chances
	lifetime          float64 // the mean, of a connection
	freezes           bool    // whether connections may end in silence or in empty heartbeats
	restart           float64 // the coordinator's mean lifetime
	disk              float64 // the longest that a write takes
}

// A load is a job whose blocks have equal costs within each tile.
type load struct {
	tile     int64
	before   []float64 // the cost of all tiles before each
	accepted span.Set  // by this coordinator, or stored by an earlier one
	stored   int64
	log      []span.Span
	finished float64
}

func newLoad(tile int64, tiles int, cost func(tile int) float64) *load {
	l := &load{tile: tile, before: make([]float64, tiles+2)}
	for i := range tiles {
		l.before[i+1] = l.before[i] + cost(i)*float64(tile)
	}
	return l
}

func (l *load) blocks() int64 { return int64(len(l.before)-2) * l.tile }

func (l *load) cost(r span.Span) float64 {
	upTo := func(b int64) float64 {
		i := b / l.tile
		return l.before[i] + (l.before[i+1]-l.before[i])*float64(b%l.tile)/float64(l.tile)
	}
	return upTo(r.End) - upTo(r.First)
}

type machine struct {
	id      WorkerID // of its connection, or 0
	threads int
	speed   float64
	frozen  bool
	waiting []Order
	running []LeaseID
}

type event struct {
	at float64
	do func()
}

type eventHeap []event

func (h eventHeap) Len() int           { return len(h) }
func (h eventHeap) Less(a, b int) bool { return h[a].at < h[b].at }
func (h eventHeap) Swap(a, b int)      { h[a], h[b] = h[b], h[a] }
func (h *eventHeap) Push(x any)        { *h = append(*h, x.(event)) }
func (h *eventHeap) Pop() any {
	e := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return e
}

func newWorld(t testing.TB, seed uint64, f faults) *world {
	return &world{t: t, random: rand.New(rand.NewPCG(seed, 1)), faults: f, online: map[WorkerID]*machine{}}
}

func (w *world) after(delay float64, do func()) { heap.Push(&w.events, event{w.now + delay, do}) }

// send delivers a message of m's present connection, late, twice or never.
func (w *world) send(m *machine, deliver func()) {
	id := m.id
	for w.random.Float64() >= w.faults.loss {
		w.after(w.faults.delay*w.random.Float64(), func() {
			if m.id == id {
				deliver()
			}
		})
		if w.random.Float64() >= w.faults.duplication {
			return
		}
	}
}

// run returns once every load is stored.
func (w *world) run(limit float64) {
	w.startCoordinator()
	for _, m := range w.machines {
		w.after(w.random.Float64(), func() { w.connect(m) })
	}
	var tick func()
	tick = func() { w.after(0.25, tick) }
	tick()
	for slices.ContainsFunc(w.loads, func(l *load) bool { return l.finished == 0 }) {
		e := heap.Pop(&w.events).(event)
		if e.at > limit {
			w.t.Fatalf("unfinished after %g s", limit)
		}
		w.sched.Advance(seconds(e.at - w.now))
		w.capacity += w.speed * (e.at - w.now)
		w.now = e.at
		e.do()
		w.decide()
	}
}

func (w *world) startCoordinator() {
	for _, m := range w.machines {
		w.disconnect(m)
	}
	w.sched = new(Scheduler)
	for i, l := range w.loads {
		l.accepted = span.Set{}
		for _, r := range l.log {
			l.accepted.Add(r)
		}
		w.sched.Add(Job{ID: JobID(i), Kernel: "k", Blocks: l.accepted.Missing(span.Span{End: l.blocks()}), BlockBytes: 1})
	}
	if w.faults.restart > 0 {
		w.after(w.faults.restart*w.random.ExpFloat64(), w.startCoordinator)
	}
}

func (w *world) decide() {
	for _, o := range slices.Clone(w.sched.Decide()) {
		m := w.online[o.Worker]
		switch o.Kind {
		case Drop:
			w.disconnect(m)
		case Grant:
			w.send(m, func() { m.waiting = append(m.waiting, o); w.work(m) })
		case Revoke:
			w.send(m, func() {
				m.waiting = slices.DeleteFunc(m.waiting, func(x Order) bool { return x.Lease == o.Lease })
				m.running = slices.DeleteFunc(m.running, func(x LeaseID) bool { return x == o.Lease })
				w.work(m)
			})
		}
	}
	if w.audited {
		w.checkPartition()
	}
}

func (w *world) connect(m *machine) {
	w.lastID++
	id := w.lastID
	*m = machine{id: id, threads: m.threads, speed: m.speed}
	w.online[id] = m
	w.speed += m.speed * float64(m.threads)
	w.sched.Join(Worker{ID: id, Threads: m.threads, Kernels: []string{"k"}, StallLimit: time.Minute})
	silent := false
	var beat func()
	beat = func() {
		if m.id != id || silent {
			return
		}
		var advanced []LeaseID
		if !m.frozen {
			advanced = slices.Clone(m.running)
			for _, o := range m.waiting {
				advanced = append(advanced, o.Lease)
			}
		}
		w.send(m, func() { w.sched.Heartbeat(id, advanced) })
		w.after(5, beat)
	}
	w.after(5*w.random.Float64(), beat)
	if w.faults.lifetime == 0 {
		return
	}
	w.after(w.faults.lifetime*w.random.ExpFloat64(), func() {
		switch fate := w.random.IntN(3); {
		case m.id != id:
		case w.faults.freezes && fate > 0:
			m.frozen, silent = true, fate == 1
		default:
			w.disconnect(m)
		}
	})
}

func (w *world) disconnect(m *machine) {
	if m.id == 0 {
		return
	}
	w.sched.Leave(m.id)
	delete(w.online, m.id)
	w.speed -= m.speed * float64(m.threads)
	m.id = 0
	w.after(5*w.random.Float64(), func() { w.connect(m) })
}

func (w *world) work(m *machine) {
	for len(m.waiting) > 0 && len(m.running) < m.threads && !m.frozen {
		o, id := m.waiting[0], m.id
		m.waiting, m.running = m.waiting[1:], append(m.running, o.Lease)
		took := func(n int) float64 {
			return w.loads[o.Job].cost(span.Span{First: o.Blocks.First, End: o.Blocks.First + int64(n)}) / m.speed
		}
		n := 1 + sort.Search(int(o.Blocks.Len())-1, func(n int) bool { return took(n+1) >= o.Budget.Seconds() })
		o.Blocks.End = o.Blocks.First + int64(n)
		result := Result{Worker: id, Lease: o.Lease, Job: o.Job, Blocks: o.Blocks, Took: seconds(took(n)), Bytes: int64(n)}
		w.after(took(n), func() {
			if m.id == id && !m.frozen && slices.Contains(m.running, o.Lease) {
				m.running = without(m.running, o.Lease)
				w.send(m, func() { w.finish(result) })
				w.work(m)
			}
		})
	}
}

func (w *world) finish(r Result) {
	if err := w.sched.Finish(r); errors.Is(err, ErrStale) {
		return
	} else if err != nil {
		w.t.Fatalf("an honest result was refused: %v", err)
	}
	w.results++
	l, sched := w.loads[r.Job], w.sched
	if w.audited {
		if l.accepted.Overlaps(r.Blocks) {
			w.t.Fatalf("blocks %v were accepted twice", r.Blocks)
		}
		l.accepted.Add(r.Blocks)
	}
	w.after(w.faults.disk*w.random.Float64(), func() {
		if w.sched != sched {
			return // lost with its coordinator
		}
		sched.Stored(r.Bytes)
		if w.audited {
			l.log = append(l.log, r.Blocks)
		}
		if l.stored += r.Blocks.Len(); l.stored == l.blocks() {
			l.finished = w.now
		}
	})
}
