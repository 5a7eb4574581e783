package schedule

import (
	"fmt"
	"math"
	"runtime"
	"testing"

	"github.com/phasescan/phasescan/coordinator/span"
)

// checkPartition fails unless every block is in exactly one place, and the counters agree.
func (w *world) checkPartition() {
	s := w.sched
	for _, j := range s.jobs {
		l := w.loads[j.id]
		var out span.Set
		place := func(r span.Span) {
			if out.Overlaps(r) || l.accepted.Overlaps(r) {
				w.t.Fatalf("blocks %v are in two places", r)
			}
			out.Add(r)
		}
		for _, r := range j.queue {
			place(r)
		}
		queued, leases, copyable := out.Count(), 0, 0
		for _, held := range s.leases {
			if sh := held.shard; sh.job == j {
				leases++
				if s.workers[held.worker.id] == nil || len(sh.leases) > maxCopies {
					w.t.Fatalf("lease %d has no worker, or too many copies", held.id)
				}
				if sh.leases[0] == held {
					if len(sh.leases) < maxCopies {
						copyable++
					}
					place(sh.blocks)
				}
			}
		}
		if out.Count()+l.accepted.Count() != l.blocks() || queued != j.queued || leases != j.leases || copyable != len(j.copyable) {
			w.t.Fatalf("job %d has lost blocks or count at %g s", j.id, w.now)
		}
	}
}

func TestEveryBlockIsStoredOnceUnderFaults(t *testing.T) {
	seeds := uint64(60)
	if testing.Short() {
		seeds = 10
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := newWorld(t, seed, faults{delay: 0.5, loss: 0.02, duplication: 0.1, lifetime: 40, freezes: true, restart: 100, disk: 1})
			for range 1 + w.random.IntN(3) {
				w.loads = append(w.loads, newLoad(1+w.random.Int64N(30), 20, func(int) float64 { return math.Pow(1000, w.random.Float64()) / 1000 }))
			}
			for range 1 + w.random.IntN(6) {
				w.machines = append(w.machines, &machine{threads: 1 + w.random.IntN(4), speed: 0.5 + w.random.Float64()})
			}
			w.audited = true
			w.run(1e5)
		})
	}
}

func TestSmallJobIsNotStuckBehindHugeOne(t *testing.T) {
	w := newWorld(t, 1, faults{delay: 0.001, disk: 0.01})
	cost := func(int) float64 { return 0.01 }
	w.loads = []*load{newLoad(1000, 20, cost), newLoad(200, 1, cost)}
	w.machines = []*machine{{threads: 1, speed: 1}}
	w.run(1e3)
	// Its 2 s of work at half of the one thread, after at most 1 s to connect.
	if small := w.loads[1].finished; small > 6 {
		t.Errorf("the small job finished after %.1f s", small)
	}
}

// cluster simulates cores of speeds from 0.5 to 2, in machines that each last an
// hour on average, on about this many seconds of work. Blocks take from 1 ms to
// 1 s, in regions with sharp edges. It returns the useful share of all capacity,
// and the time taken over max(work ÷ capacity, the longest block).
func cluster(t testing.TB, cores int, duration float64) (w *world, utilisation, overBound float64) {
	w = newWorld(t, 1, faults{delay: 0.005, lifetime: 3600, freezes: true, disk: 0.05})
	var speed float64
	for range cores / 32 {
		m := &machine{threads: 32, speed: 0.5 * math.Pow(4, w.random.Float64())}
		w.machines, speed = append(w.machines, m), speed+32*m.speed
	}
	const tiles, meanCost = 100_000, 0.145
	l := newLoad(int64(duration*speed/tiles/meanCost)+1, tiles, func(i int) float64 {
		_, region := math.Modf(float64(i) / 7919)
		_, row := math.Modf(float64(i) / 101)
		return math.Pow(1000, math.Mod(region+row/4, 1)) / 1000
	})
	w.loads = []*load{l}
	w.run(10 * duration)
	work := l.cost(span.Span{End: l.blocks()})
	return w, work / w.capacity, l.finished / max(work/speed, 1/0.5)
}

func TestClusterStaysBusy(t *testing.T) {
	if _, utilisation, overBound := cluster(t, 320, 120); utilisation < 0.95 || overBound > 1.1 {
		t.Errorf("utilisation %.3f, and %.3f times the least possible time", utilisation, overBound)
	}
}

func BenchmarkHundredThousandCores(b *testing.B) {
	for b.Loop() {
		w, utilisation, overBound := cluster(b, 100_000, 600)
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(100*utilisation, "%utilisation")
		b.ReportMetric(overBound, "×bound")
		b.ReportMetric(float64(w.results)/w.now, "results/simulated-s")
		b.ReportMetric(float64(memory.Sys)/1e6, "MB")
	}
}
