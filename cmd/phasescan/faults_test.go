package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

var (
	kills = flag.Int("kills", 10, "how many times to kill -9 in the scenario of kills")
	seed  = flag.Uint64("seed", 1, "the seed of that scenario")
)

func stoppedRunCarriesOn(l *lab) {
	l.run(toySweep, "calm").exits(0)
	total := l.solved()
	for i, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		l.setGate(0.3 * float64(i+1))
		run := l.run(toySweep, "out", "--max-shard-blocks", "2")
		l.awaitStored("out", 66*int64(i+1))
		if run.signal(s); s == syscall.SIGINT {
			run.exits(1, "the same command carries on")
		}
		run.wait()
	}
	stopped := l.status("out")
	if stopped.State != "halted" || stopped.Stored < 132 {
		l.Fatalf("the status is %+v", stopped)
	}
	l.solved()
	l.remove("gate")
	if run := l.run(toySweep, "out").exits(0); strings.Contains(run.stderr.String(), "damaged") {
		l.Error("a kill is reported as damage")
	}
	if n := l.solved(); n != total-stopped.Stored {
		l.Errorf("%d points were solved after %d of %d were stored", n, stopped.Stored, total)
	}
	l.same("out/results.csv", "calm/results.csv")
	l.same("out/boundaries.csv", "calm/boundaries.csv")
}

func frozenWorkerIsOvertaken(l *lab) {
	l.serve()
	l.setGate(0.5)
	frozen := l.worker().awaitLog("connected")
	id := l.submit(toySweep, "--no-refine")
	l.awaitStored(id, 1)
	frozen.signal(syscall.SIGSTOP)
	l.remove("gate")
	l.worker()
	l.start("wait", id).exits(0)
	frozen.signal(syscall.SIGCONT)
	l.matchesRun(l.submit(toySweep), toySweep)
}

func drainLosesNoWork(l *lab) {
	l.serve()
	l.setGate(0.5)
	w := l.worker().awaitLog("connected")
	id := l.submit(toySweep, "--no-refine", "--max-shard-blocks", "1")
	l.awaitStored(id, 121)
	w.signal(syscall.SIGTERM)
	w.awaitLog("draining")
	l.remove("gate")
	w.exits(0)
	l.awaitStored(id, l.solved())

	l.setGate(0.5)
	run := l.run(toySweep, "out", "--no-refine", "--max-shard-blocks", "1")
	l.awaitStored("out", 121)
	run.signal(syscall.SIGTERM)
	await(l.T, "the drain", func() bool { return l.status("out").State == "waiting" })
	l.remove("gate")
	if status := run.wait(); status != exitDrained && status != 0 { // its leases may cover the rest
		l.Errorf("a drained run gave status %d", status)
	}
	if stored, solved := l.status("out").Stored, l.solved(); stored != solved {
		l.Errorf("%d points were solved and %d stored", solved, stored)
	}
}

func damageIsRecomputed(l *lab) {
	sweep, flags := []string{"toy", "x=0..1:101", "y=0..1:61"}, []string{"--no-refine", "--max-shard-blocks", "16"}
	l.run(sweep, "out", flags...).exits(0)
	l.write("calm.csv", l.read("out/results.csv"))
	total := l.solved()
	files, err := filepath.Glob(l.path("out/store/*/*"))
	l.check(err)
	for _, path := range files {
		content, err := os.ReadFile(path)
		l.check(err)
		content[len(content)/2] ^= 0x10
		l.check(os.WriteFile(path, content, 0o600))
	}
	if s := l.status("out"); !strings.Contains(s.Reason, "damaged") {
		l.Errorf("the status is %+v", s)
	}
	l.run(sweep, "out", flags...).exits(0, "the store was damaged", "definition has been restored", "options have been reset", "computed again")
	if n := l.solved(); n == 0 || n > total/4 {
		l.Errorf("%d of %d points were solved again", n, total)
	}
	l.same("out/results.csv", "calm.csv")
	if again := l.run(sweep, "out", flags...).exits(0); strings.Contains(again.stderr.String(), "damaged") {
		l.Error("damage is reported after its repair")
	}
	l.remove(l.sweepFolder("out") + "/000002.log")
	l.run(sweep, "out", flags...).exits(0, "the store was damaged")
}

func secondCoordinatorIsRefused(l *lab) {
	first := l.serve()
	refusal := fmt.Sprintf("in use by another coordinator (process %d", first.cmd.Process.Pid)
	l.start("serve", "--dir", "served", "--listen", "127.0.0.1:0").exits(1, refusal)
	l.run(toySweep, "served", "--fresh").exits(1, refusal)
	l.worker().awaitLog("connected")
	l.matchesRun(l.submit(toySweep), toySweep)

	// As if another had taken over while this one was frozen.
	await(l.T, "the loser to stop", func() bool {
		l.write("served/owner", `{"token": "other", "host": "elsewhere", "pid": 7}`)
		return !first.running()
	})
	first.exits(1, "process 7 on elsewhere")
}

// killsLoseNothing opens the gate a little at a time, so that each fault strikes a sweep in progress.
func killsLoseNothing(l *lab) {
	sweep := []string{"toy", fmt.Sprintf("x=0..1:%d", 6**kills), "y=0..1:12", "milliseconds=1"}
	random := rand.New(rand.NewPCG(*seed, 0))
	l.setGate(0)
	server, tunnel := l.serve(), l.tunnel()
	workers := []*process{l.worker(), l.worker("--address", tunnel.address)}
	id := l.submit(sweep, "--plugin", l.toy, "--max-shard-blocks", "3")
	waiting := l.start("wait", id).awaitLog("points")
	acknowledged, ended := int64(0), false
	look := func() int64 {
		remote := l.client()
		defer remote.Close()
		r, err := remote.Status(l.Context(), id)
		l.check(err)
		t := r.GetSweeps()[0]
		n := t.Stored() + t.GetRefinementPoints()
		if n < acknowledged {
			l.Fatalf("%d results were acknowledged, and %d are left", acknowledged, n)
		}
		acknowledged, ended = n, t.Ended()
		return acknowledged
	}
	for round := range *kills {
		// The last rounds strike the refinement of boundaries.
		l.setGate(1.25 * float64(round+1) / float64(*kills))
		before := max(acknowledged, 6*12*int64(min(*kills, round*5/4)-1))
		await(l.T, "progress", func() bool { return look() > before || ended })
		i := random.IntN(len(workers))
		switch random.IntN(4) {
		case 0:
			tunnel.cut()
		case 1:
			workers[1-i].signal(syscall.SIGSTOP)
		case 2:
			workers[1-i].signal(syscall.SIGTERM)
			workers[1-i] = l.start(workers[1-i].cmd.Args[1:]...)
		}
		time.Sleep(time.Duration(random.Int64N(int64(30 * time.Millisecond)))) // the random moment
		look()
		if random.IntN(2) == 0 {
			server.kill()
			server = l.serve()
		} else {
			workers[i].kill()
			workers[i] = l.start(workers[i].cmd.Args[1:]...)
		}
		workers[1-i].signal(syscall.SIGCONT)
		look()
	}
	l.Logf("%d results were stored between the faults", acknowledged)
	waiting.exits(0)
	l.matchesRun(id, sweep)
}
