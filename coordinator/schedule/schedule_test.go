package schedule

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/phasescan/phasescan/coordinator/span"
)

const stallLimit = 2 * time.Minute

// started has one job of this many blocks, and has granted the first of them to worker 1.
func started(t *testing.T, blocks int64) (*Scheduler, Order) {
	s := new(Scheduler)
	s.Add(Job{ID: 1, Kernel: "k", Blocks: []span.Span{{End: blocks}}})
	s.Join(Worker{ID: 1, Threads: 1, Kernels: []string{"k"}, StallLimit: stallLimit})
	orders := s.Decide()
	if len(orders) == 0 || orders[0].Blocks != (span.Span{End: 1}) {
		t.Fatalf("the first orders are %v", orders)
	}
	return s, orders[0]
}

func answer(o Order) Result {
	return Result{Worker: o.Worker, Lease: o.Lease, Job: o.Job, Blocks: o.Blocks, Took: time.Second}
}

func kinds(s *Scheduler) (all []Kind) {
	for _, o := range s.Decide() {
		all = append(all, o.Kind)
	}
	return all
}

func TestWorkerIsDroppedExactlyAtItsLimit(t *testing.T) {
	for name, c := range map[string]struct {
		beats bool
		limit time.Duration
	}{"silent": {false, SilenceLimit}, "stuck": {true, stallLimit}} {
		s, o := started(t, 1)
		s.Advance(time.Second)
		s.Heartbeat(1, []LeaseID{o.Lease})
		for elapsed := time.Second; elapsed <= c.limit; elapsed += time.Second {
			if s.Advance(time.Second); c.beats {
				s.Heartbeat(1, nil)
			}
			if got := kinds(s); slices.Equal(got, []Kind{Drop}) != (elapsed == c.limit) {
				t.Fatalf("%s: after %v the orders are %v", name, elapsed, got)
			}
		}
		if err := s.Finish(answer(o)); !errors.Is(err, ErrStale) {
			t.Errorf("%s: a late result gave %v", name, err)
		}
	}
}

func TestSlowDiskStopsGrantsAndClocks(t *testing.T) {
	s, o := started(t, 2)
	r := answer(o)
	r.Bytes = MaxBacklog
	if err := s.Finish(r); err != nil {
		t.Fatal(err)
	}
	if s.Advance(time.Hour); len(kinds(s)) > 0 {
		t.Error("something was decided while the disk was behind")
	}
	if s.Stored(1); !slices.Equal(kinds(s), []Kind{Grant}) {
		t.Error("nothing was granted once it caught up")
	}
}

func TestLateShardIsCopiedAndFirstResultWins(t *testing.T) {
	s, slow := started(t, 1)
	s.Join(Worker{ID: 2, Threads: 4, Kernels: []string{"other"}, StallLimit: stallLimit})
	s.Join(Worker{ID: 3, Threads: 4, Kernels: []string{"k"}, StallLimit: stallLimit})
	if got := kinds(s); len(got) > 0 {
		t.Fatalf("before it is late, the orders are %v", got)
	}
	s.Advance(5 * time.Second)
	copies := slices.Clone(s.Decide())
	if len(copies) != 1 || copies[0].Worker != 3 || copies[0].Blocks != slow.Blocks {
		t.Fatalf("once it is late, the orders are %v", copies)
	}
	if err := s.Finish(answer(copies[0])); err != nil || !slices.Equal(s.Decide(), []Order{{Kind: Revoke, Worker: 1, Lease: slow.Lease}}) {
		t.Errorf("the slow lease was not revoked: %v", err)
	}
	if err := s.Finish(answer(slow)); !errors.Is(err, ErrStale) {
		t.Errorf("the second result gave %v", err)
	}
}

func TestForeignResultsAreRefused(t *testing.T) {
	for name, change := range map[string]func(*Result){
		"worker": func(r *Result) { r.Worker++ },
		"job":    func(r *Result) { r.Job++ },
		"lease":  func(r *Result) { r.Lease += 100 },
		"start":  func(r *Result) { r.Blocks = span.Span{First: 1, End: 2} },
		"longer": func(r *Result) { r.Blocks.End++ },
		"empty":  func(r *Result) { r.Blocks.End-- },
	} {
		s, o := started(t, 10)
		r := answer(o)
		if change(&r); !errors.Is(s.Finish(r), ErrForeign) {
			t.Errorf("a result with another %s was not refused", name)
		}
	}
}
