package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/phasescan/phasescan/scan"
)

var errInterrupted = errors.New("interrupted")

// onSignals returns two contexts. The first ends on SIGTERM or Ctrl-C. The
// second ends only on Ctrl-C, after which another signal kills the process.
func onSignals(parent context.Context) (drain, now context.Context) {
	now, stopNow := context.WithCancelCause(parent)
	drain, startDrain := context.WithCancelCause(now)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGTERM, os.Interrupt)
	go func() {
		// Slurm and shells may send SIGTERM more than once.
		for s := <-signals; s == syscall.SIGTERM; s = <-signals {
			startDrain(scan.ErrTerminated)
		}
		stopNow(errInterrupted)
		startDrain(errInterrupted)
		signal.Stop(signals)
	}()
	return drain, now
}
