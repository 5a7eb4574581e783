package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/phasescan/phasescan/coordinator"
	"github.com/phasescan/phasescan/coordinator/client"
	"github.com/phasescan/phasescan/coordinator/rundir"
	"github.com/phasescan/phasescan/coordinator/store"
	"github.com/phasescan/phasescan/internal/sweepfile"
	"github.com/phasescan/phasescan/launch"
	"github.com/phasescan/phasescan/results/display"
)

func cancelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cancel TARGET",
		Short: "Stop a sweep, and keep its results",
		Long:  "Stop a sweep, and keep its results. A Slurm allocation is freed.\n\n" + targetHelp,
		Args:  cobra.ExactArgs(1),
		RunE: onSweep(func(cmd *cobra.Command, _ string, t *target) error {
			if err := t.steer(cmd, store.Cancel); err != nil || t.dir == "" {
				return err
			}
			return launch.Cancel(cmd.Context(), t.dir)
		}),
	}
	addTargetFlags(cmd)
	return cmd
}

func (t *target) steer(cmd *cobra.Command, verb store.Verb) error {
	status, err := t.Steer(cmd.Context(), t.id, verb)
	if err == nil {
		cmd.PrintErrln(display.Line(status))
	}
	return asUsage(err)
}

func resumeCommand() *cobra.Command {
	var (
		local  localFlags
		plugin string
	)
	cmd := &cobra.Command{
		Use:   "resume TARGET",
		Short: "Carry a sweep on, and try its failed points again",
		Long: `Carry a sweep on, and try its failed points again. If it has a coordinator, this
returns at once. Otherwise it runs the sweep here, with the same flags as run.

` + targetHelp,
		Args: cobra.ExactArgs(1),
		RunE: onSweep(func(cmd *cobra.Command, _ string, t *target) error {
			if err := t.steer(cmd, store.Resume); !errors.Is(err, client.ErrNoCoordinator) {
				return err
			}
			if err := checkNotLaunched(cmd, t.dir); err != nil {
				return err
			}
			run, err := storedRun(cmd, t, plugin)
			if err != nil {
				return err
			}
			return local.run(cmd, t.dir, run, plugin)
		}),
	}
	addTargetFlags(cmd)
	pluginFlag(cmd, &plugin)
	local.register(cmd)
	return cmd
}

// storedRun returns the run that a directory holds, if this machine has its kernel.
func storedRun(cmd *cobra.Command, t *target, plugin string) (*coordinator.Run, error) {
	id, err := rundir.RunID(t.dir)
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(id, t.id) {
		return nil, fmt.Errorf("%s has no coordinator; start `phasescan serve --dir %[1]s` first", t.dir)
	}
	s, _, err := store.Dir(t.dir).Peek(id)
	if err != nil {
		return nil, err
	}
	c, err := openCatalogue(cmd.Context(), plugin)
	if err != nil {
		return nil, err
	}
	defer c.close()
	have, err := sweepfile.FindKernel(c.kernels, s.Kernel.Name)
	if err != nil {
		return nil, usage(fmt.Errorf("%s holds a sweep of %s; give its --plugin", t.dir, s.Kernel.Name))
	}
	if have.Version != s.Kernel.Version {
		return nil, usage(fmt.Errorf("%s holds results of %s version %s, and this is version %s; they never mix, so run the sweep with another --out",
			t.dir, have.Name, s.Kernel.Version, have.Version))
	}
	return &coordinator.Run{Sweep: s, Retry: true}, nil
}
