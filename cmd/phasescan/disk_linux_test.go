package main

import (
	"strings"

	"golang.org/x/sys/unix"
)

// limitFiles makes the process's writes fail past this size, as on a full disk.
func (p *process) limitFiles(size uint64) {
	p.lab.check(unix.Prlimit(p.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
}

func fullDiskLosesNothing(l *lab) {
	server := l.serve()
	l.setGate(0.5)
	l.worker().awaitLog("connected")
	id := l.submit(toySweep, "--max-shard-blocks", "1")
	l.awaitStored(id, 121)
	server.limitFiles(100)
	l.remove("gate")
	await(l.T, "the reason", func() bool { return strings.Contains(l.status(id).Reason, "results cannot be stored") })
	if s := l.status(id); s.State != "waiting" || s.Stored != 121 {
		l.Errorf("on a full disk, the status is %+v", s)
	}
	l.start("submit", "toy", "x=0", "y=0").exits(1, "file too large")
	server.limitFiles(unix.RLIM_INFINITY)
	l.matchesRun(id, toySweep)

	l.setGate(0.5)
	run := l.run(toySweep, "out", "--max-shard-blocks", "1")
	l.awaitStored("out", 121)
	run.limitFiles(100)
	l.remove("gate")
	run.exits(1, "results cannot be stored")
	l.run(toySweep, "out").exits(0, "resuming: 121 points")
	l.same("out/results.csv", "calm/results.csv")
}
