package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/phasescan/phasescan/coordinator"
	"github.com/phasescan/phasescan/coordinator/rundir"
	"github.com/phasescan/phasescan/core/table"
	"github.com/phasescan/phasescan/internal/access"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
	"github.com/phasescan/phasescan/results/display"
	"github.com/phasescan/phasescan/results/export"
	"github.com/phasescan/phasescan/results/figure"
	"github.com/phasescan/phasescan/worker"
)

// exitDrained is the status of a run that SIGTERM stopped early, and that should be started again.
const exitDrained = 75

// localFlags are the flags of a command that runs one sweep on this machine.
type localFlags struct {
	threadFlags
	coordinatorFlags
}

func (f *localFlags) register(cmd *cobra.Command) {
	f.threadFlags.register(cmd)
	f.coordinatorFlags.register(cmd, "")
}

// run takes the sweep of dir to its end, with a coordinator and a worker in this process.
func (f *localFlags) run(cmd *cobra.Command, dir string, run *coordinator.Run, plugin string) error {
	begin, progress := time.Now(), display.NewProgress(os.Stderr)
	fewest, level := 1, slog.LevelWarn
	if f.listen != "" {
		fewest, level = 0, slog.LevelInfo
	}
	options, err := f.options(fewest, plugin, progress)
	if err != nil {
		return err
	}
	run.Outputs = outputs
	stopping, now := onSignals(cmd.Context())
	c, err := f.start(stopping, coordinator.Config{Dir: dir, Run: run, Log: new(logFlags).logger(progress, level)}, plugin)
	if err != nil {
		return err
	}
	closePage, err := f.startPage(c, dir)
	if err != nil {
		return errors.Join(err, c.Close())
	}
	defer closePage()
	if first := c.Status().GetSweeps()[0]; first.Stored() > 0 {
		cmd.PrintErrf("resuming: %s already stored\n", display.Count(first.Stored(), "point"))
	}

	watching, giveUp := context.WithCancelCause(stopping)
	defer giveUp(nil)
	stopWorker := startLocalWorker(now, c, options, giveUp)
	err = c.Watch(watching, run.Sweep.ID(), func(t *pb.SweepStatus) error {
		if starting := options.Threads > 0 && t.GetState() == pb.SweepState_SWEEP_STATE_WAITING; !starting {
			progress.Update(t)
		}
		return nil
	})
	if errors.Is(err, errTerminated) {
		drain(now, c)
	}
	stopWorker()
	err = cmp.Or(c.Close(), err)
	progress.Close()

	last := c.Status().GetSweeps()[0]
	if !last.Ended() {
		return stoppedEarly(err, last)
	}
	if last.GetState() == pb.SweepState_SWEEP_STATE_DONE {
		last.Reason = fmt.Sprintf("wrote %s in %s", filepath.Join(dir, "results.csv"), display.Duration(time.Since(begin).Seconds()))
	}
	err = conclude(cmd, last, shellescape.Quote(dir))
	if f.wantsPage() && onTerminal() && stopping.Err() == nil {
		cmd.PrintErrln("The page stays up until Ctrl-C.")
		<-stopping.Done()
	}
	return err
}

// startLocalWorker returns what stops the worker. If the worker fails before that, it calls failed.
func startLocalWorker(ctx context.Context, c *coordinator.Coordinator, options worker.Options, failed func(error)) (stop func()) {
	if options.Threads == 0 {
		return func() {}
	}
	options.Access = func() (*access.File, error) { return c.LocalAccess(access.Worker), nil }
	options.Log = slog.New(slog.DiscardHandler)
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		if err := worker.Run(ctx, options); err != nil && ctx.Err() == nil {
			failed(err)
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// outputs returns the files that a finished run leaves.
func outputs(ctx context.Context, t table.Table) []rundir.File {
	diagram := sync.OnceValues(func() (*figure.Figure, error) { return figure.New(ctx, t, figure.Options{}) })
	draw := func(format figure.Format) func(io.Writer) error {
		return func(w io.Writer) error {
			f, err := diagram()
			if err != nil {
				return err
			}
			return f.Write(w, format)
		}
	}
	return []rundir.File{
		{Name: rundir.BoundariesFile, Write: func(w io.Writer) error {
			csv, err := t.Boundaries(ctx)
			if err == nil {
				_, err = w.Write(csv)
			}
			return err
		}},
		{Name: rundir.PNGFile, Write: draw(figure.PNG)},
		{Name: rundir.SVGFile, Write: draw(figure.SVG)},
		{Name: rundir.ResultsFile, Write: func(w io.Writer) error { return export.Write(ctx, t, export.CSV, w) }},
	}
}

func stoppedEarly(cause error, last *pb.SweepStatus) error {
	err := fmt.Errorf("%w\n%s of %s are stored, and the same command carries on", cause, humanize.Comma(last.Stored()), display.Count(last.GetPoints(), "point"))
	if errors.Is(cause, errTerminated) {
		return exitError{exitDrained, err}
	}
	return err
}

// conclude reports how a sweep ended, and returns an error unless every point is good.
func conclude(cmd *cobra.Command, last *pb.SweepStatus, target string) error {
	if last.GetState() != pb.SweepState_SWEEP_STATE_DONE {
		return errors.New(display.Line(last))
	}
	cmd.PrintErr(display.Line(last), "\n", display.Remarks(last))
	if last.GetFailed() > 0 {
		return fmt.Errorf("%s failed; `phasescan resume %s` tries again", display.Count(last.GetFailed(), "point"), target)
	}
	return nil
}
