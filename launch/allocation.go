package launch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"github.com/phasescan/phasescan/internal/access"
)

// Allocation is a scan's batch job, seen from inside. It runs the coordinator on
// the first node and the workers as one job step, and requeues itself at the walltime.
type Allocation struct {
	Program, Plugin, Dir string
	Sweep                []byte // the content of a sweep file
	RunFlags             []string
	// Interrupted is the exit status of a coordinator that drained before its sweep was done.
	Interrupted int
	// Drain is how long the coordinator may take to leave. Killing it loses nothing that it has acknowledged.
	Drain time.Duration
	// Stored counts what Dir holds.
	Stored func() (int64, error)
	Output io.Writer
	Log    *slog.Logger
}

var errWalltime = errors.New("the walltime is near")

// Run returns when the sweep is done, or the job is requeued or cancelled.
func (a *Allocation) Run(ctx context.Context) error {
	id := os.Getenv("SLURM_JOB_ID")
	if !jobID.MatchString(id) {
		return errors.New("this command runs inside a Slurm job; use `phasescan launch slurm`")
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1, syscall.SIGTERM)
	defer signal.Stop(signals)
	go func() {
		select {
		case <-ctx.Done():
		case s := <-signals:
			if s == syscall.SIGUSR1 {
				stop(errWalltime)
			}
			stop(errors.New("the job was stopped by Slurm; what is stored is kept"))
		}
	}()
	if err := Record(a.Dir, id); err != nil {
		return err
	}
	before, err := a.Stored()
	if err != nil {
		return err
	}
	if done, err := a.scan(ctx, stop); done {
		return err
	}
	if cause := context.Cause(ctx); !errors.Is(cause, errWalltime) {
		return cause
	}
	return a.requeue(context.WithoutCancel(ctx), id, before)
}

// command returns a child that drains when the context ends.
func (a *Allocation) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	if a.Plugin != "" {
		args = append(args, "--plugin", a.Plugin)
	}
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = a.Output, a.Output, a.Drain
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}

// scan runs the coordinator and the workers. It reports whether the coordinator came to an end of its own.
func (a *Allocation) scan(ctx context.Context, stop context.CancelCauseFunc) (done bool, err error) {
	host, err := nodeAddress(ctx)
	if err != nil {
		return true, err
	}
	listen := ":0" // a name may resolve here to another interface than it does elsewhere
	if _, err := netip.ParseAddr(host); err == nil {
		listen = net.JoinHostPort(host, "0")
	}
	// The workers stay until the coordinator has drained.
	working, dismiss := context.WithCancel(context.WithoutCancel(ctx))
	defer dismiss()
	ended, gone := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(gone)
		if err := a.keepWorkers(working, ended); err != nil {
			stop(err)
		}
	}()
	run := a.command(ctx, a.Program, "run", "/dev/stdin", "--out", a.Dir, "--threads", "0", "--listen", listen, "--advertise", host)
	run.Args = append(run.Args, a.RunFlags...)
	run.Stdin = bytes.NewReader(a.Sweep)
	err = run.Run()
	close(ended)
	// At the end of a sweep the workers leave by themselves, which keeps Slurm's errors out of the log.
	defer time.AfterFunc(min(a.Drain/4, 5*time.Second), dismiss).Stop()
	<-gone
	switch status := run.ProcessState.ExitCode(); {
	case status == 0:
		return true, nil
	case ctx.Err() != nil && (status == a.Interrupted || status < 0):
		return false, nil
	}
	return true, fmt.Errorf("the coordinator ended with %w", err)
}

var nodeAddr = regexp.MustCompile(`\bNodeAddr=(\S+)`)

// nodeAddress returns the address by which Slurm's other nodes reach this one.
func nodeAddress(ctx context.Context) (string, error) {
	node := os.Getenv("SLURMD_NODENAME")
	out, err := slurm(ctx, "", "scontrol", "show", "node", node)
	if match := nodeAddr.FindStringSubmatch(out); match != nil {
		return match[1], nil
	}
	// A site may hide its nodes' records. Their names then have to do.
	if node == "" {
		return "", errors.Join(errors.New("SLURMD_NODENAME is not set"), err)
	}
	return node, nil
}

// keepWorkers starts the workers' step again whenever it ends, until the coordinator has ended.
func (a *Allocation) keepWorkers(ctx context.Context, ended <-chan struct{}) error {
	// Workers that end this many times in a row, each within minUptime, have a fault that restarting does not mend.
	const attempts, minUptime = 5, time.Minute
	const idleLimit = "720h" // with a limit, a worker waits for its access file; the coordinator dismisses it sooner
	const maxDoublings = 8   // of the pause before a restart, which makes about four minutes
	cpus := cmp.Or(os.Getenv("SLURM_CPUS_PER_TASK"), "1")
	for earlyExits := 1; ; earlyExits++ {
		started := time.Now()
		// One worker's end must not take the others with it.
		err := a.command(ctx, "srun", "--cpus-per-task="+cpus, "--export=ALL", "--mpi=none", "--kill-on-bad-exit=0", "--no-kill", "--wait=0",
			a.Program, "worker", "--access", filepath.Join(a.Dir, access.Worker.FileName()), "--files", filepath.Join(a.Dir, "files"),
			"--threads", cpus, "--idle-exit", idleLimit).Run()
		if time.Since(started) > minUptime {
			earlyExits = 1
		}
		if err != nil && earlyExits >= attempts && ctx.Err() == nil {
			return fmt.Errorf("the workers ended %d times in a row, the last with %w", earlyExits, err)
		}
		select {
		case <-ended:
			return nil
		case <-time.After(time.Second << min(earlyExits-1, maxDoublings)):
			a.Log.Info("starting the workers again", "ended", cmp.Or(err, errors.New("exit status 0")))
		}
	}
}

// requeue asks for another allocation, unless this one and the one before it stored nothing.
func (a *Allocation) requeue(ctx context.Context, id string, before int64) error {
	after, err := a.Stored()
	if err != nil {
		return err
	}
	marker := filepath.Join(a.Dir, idleFile)
	if info, err := os.Lstat(marker); err == nil && info.Size() > 0 {
		return inTheWay(a.Dir, idleFile)
	}
	switch err := os.Remove(marker); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case after > before:
	case err == nil:
		return errors.New("two allocations in a row stored nothing; see why above, or launch again with a longer --time")
	default:
		if err := os.WriteFile(marker, nil, 0o666); err != nil {
			return err
		}
	}
	a.Log.Info("requeueing before the walltime", "job", id, "stored", after-before)
	// Slurm ends a requeued job by signalling all of its processes, so scontrol's own death is a success.
	_, err = slurm(ctx, "", "scontrol", "requeue", id)
	if exit, ok := errors.AsType[*exec.ExitError](err); err == nil || ok && !exit.Exited() {
		return nil
	}
	return fmt.Errorf("%w; launch the scan again, and it carries on", err)
}
