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
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/phasescan/phasescan/coordinator/rundir"
	"github.com/phasescan/phasescan/internal/access"
	"github.com/phasescan/phasescan/internal/sweepfile"
	"github.com/phasescan/phasescan/launch"
)

type slurmFlags struct {
	launch.Slurm
	sweep                   sweepFlags
	out                     string
	reuse                   []string
	fresh, noRefine, dryRun bool
	idleExit                time.Duration
}

func slurmCommand() *cobra.Command {
	var f slurmFlags
	cmd := &cobra.Command{
		Use:   "slurm {SWEEP --out DIR | --access FILE} --workers N [-- sbatch options]",
		Short: "Submit a whole scan to Slurm, or add workers to a coordinator",
		Long: `Submit a whole scan to Slurm, or add workers to a coordinator. It prints the job's id.

With a SWEEP, one job holds the coordinator and the workers. It requeues itself before
its walltime until the sweep is done. Follow it with status, wait, plot and cancel on DIR.
With --access, a job array of workers joins a coordinator that is already running.
Every node must see this program, DIR or FILE, and any plugin, at the same paths.

` + sweepHelp,
		Example: `  phasescan launch slurm sweep.yaml --out scan --workers 32 --cpus 4 --time 4:00:00
  phasescan launch slurm --access worker.access --workers 100 -- --qos=low`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.out, "out", "o", "", "keep everything in `DIR`")
	flags.IntVar(&f.Workers, "workers", 0, "run `N` workers")
	flags.IntVar(&f.CPUs, "cpus", 1, "give each worker `N` CPUs")
	flags.StringVar(&f.Time, "time", "", "the walltime of each allocation, as `HOURS:MM:SS`")
	flags.StringVar(&f.Partition, "partition", "", "Slurm's partition")
	flags.StringVar(&f.Account, "account", "", "the account to charge")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the batch script and an estimate, and submit nothing")
	flags.BoolVar(&f.noRefine, "no-refine", false, "leave boundaries at the resolution of the grid")
	flags.BoolVar(&f.fresh, "fresh", false, "delete the results that a run left in DIR, and start over")
	flags.StringArrayVar(&f.reuse, "reuse", nil, "copy the points that another `DIR` holds, as run does")
	flags.String("access", "", "the `FILE` worker.access of the coordinator to join")
	flags.DurationVar(&f.idleExit, "idle-exit", 2*time.Minute, "with --access, workers leave after this `TIME` without work")
	f.sweep.register(cmd)
	for _, scanOnly := range []string{"out", "with", "no-refine", "fresh", "reuse"} {
		cmd.MarkFlagsMutuallyExclusive("access", scanOnly)
	}
	cmd.MarkFlagsMutuallyExclusive("out", "idle-exit")
	return cmd
}

func (f *slurmFlags) run(cmd *cobra.Command, args []string) (err error) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, f.Extra = args[:dash], args[dash:]
	}
	if f.Program, err = os.Executable(); err != nil {
		return err
	}
	if f.sweep.plugin != "" {
		if f.Plugin, err = filepath.Abs(f.sweep.plugin); err != nil {
			return err
		}
	}
	switch {
	case len(args) > 0 && f.out != "":
		return f.scan(cmd, args)
	case len(args) == 0 && f.out == "" && accessPath(cmd) != "":
		return f.array(cmd)
	}
	return usage(errors.New("give either a SWEEP and --out DIR, for a whole scan, or --access FILE, to add workers to a coordinator"))
}

// runFlags returns the flags that the job passes on to run.
func (f *slurmFlags) runFlags() ([]string, error) {
	var flags []string
	if f.noRefine {
		flags = append(flags, "--no-refine")
	}
	for _, dir := range f.reuse {
		path, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		flags = append(flags, "--reuse", path)
	}
	return flags, usage(checkReuse(f.reuse, f.out))
}

func (f *slurmFlags) scan(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	s, err := f.sweep.load(cmd, args)
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(f.out)
	if err != nil {
		return err
	}
	runFlags, err := f.runFlags()
	if err != nil {
		return err
	}
	batch, err := f.Scan(dir, sweepfile.Format(s, programVersion()), runFlags)
	if err != nil {
		return usage(err)
	}
	if f.dryRun {
		_, err := io.WriteString(cmd.OutOrStdout(), batch.Script())
		return cmp.Or(err, printEstimate(ctx, cmd.ErrOrStderr(), s, f.Plugin, f.Workers*f.CPUs))
	}
	if _, err := checkNoJob(ctx, f.out); err != nil {
		return err
	}
	if err := launch.CheckFiles(dir); err != nil {
		return usage(err)
	}
	use := rundir.Use{Run: s, Fresh: f.fresh, Version: programVersion(), Log: new(logFlags).logger(os.Stderr, slog.LevelWarn)}
	use.Writes = []string{access.Client.FileName(), access.Worker.FileName()}
	if err := rundir.Prepare(ctx, dir, use); err != nil {
		return asUsage(err)
	}
	id, err := batch.Submit(ctx)
	if err != nil {
		return err
	}
	fmt.Println(id)
	cmd.PrintErrf("Submitted. Follow it with: phasescan status %s --watch\n", shellescape.Quote(f.out))
	return launch.Record(dir, id)
}

func (f *slurmFlags) array(cmd *cobra.Command) error {
	path, err := filepath.Abs(accessPath(cmd))
	if err != nil {
		return err
	}
	file, err := access.Read(path)
	switch {
	case err != nil:
		return usage(err)
	case file.Role != access.Worker:
		return usage(fmt.Errorf("%s is for a %s, and workers need the coordinator's %s", path, file.Role, access.Worker.FileName()))
	case f.idleExit <= 0:
		return usage(errors.New("--idle-exit takes a positive time, such as 10m"))
	}
	batch, err := f.Array(path, f.idleExit)
	if err != nil {
		return usage(err)
	}
	// A plugin that cannot start should fail here, and not after a wait in the queue.
	c, err := openCatalogue(cmd.Context(), f.Plugin)
	if err != nil {
		return err
	}
	c.close()
	if f.dryRun {
		_, err := io.WriteString(cmd.OutOrStdout(), batch.Script())
		return err
	}
	id, err := batch.Submit(cmd.Context())
	if err == nil {
		fmt.Println(id)
	}
	return err
}

// checkNoJob refuses a directory whose Slurm job is still queued or running.
func checkNoJob(ctx context.Context, dir string) (launched bool, err error) {
	job, err := launch.FindJob(ctx, dir)
	if err == nil && job.State != "" {
		err = usage(fmt.Errorf("%s already has Slurm job %s, which is %s; wait for it, or cancel it", dir, job.ID, job.State))
	}
	return job.ID != "", err
}

// checkNotLaunched keeps resume from taking every core of a login node unasked.
func checkNotLaunched(cmd *cobra.Command, dir string) error {
	launched, err := checkNoJob(cmd.Context(), dir)
	if launched && err == nil && !cmd.Flag("threads").Changed {
		err = usage(fmt.Errorf("%s was launched on Slurm; launch it again to carry on there, or add --threads N to compute here and retry its failed points", dir))
	}
	return err
}
