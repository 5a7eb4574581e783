package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/phasescan/phasescan/coordinator"
	"github.com/phasescan/phasescan/coordinator/store"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

func runCommand() *cobra.Command {
	var (
		sweep  sweepFlags
		local  localFlags
		run    = coordinator.Run{Options: new(pb.SweepOptions)}
		out    string
		dryRun bool
	)
	cmd := &cobra.Command{
		Use:   "run SWEEP",
		Short: "Sweep a kernel into a phase diagram",
		Long: `Sweep a kernel into a phase diagram.

It leaves results.csv, boundaries.csv, diagram.png, diagram.svg and sweep.yaml in DIR.
Results are stored as they come: after any stop, the same command carries on.

` + sweepHelp,
		Example: `  phasescan run hopfield alpha=0..0.16:81 T=0..1.5:76 --out hopfield
  phasescan run hopfield alpha=0..0.16:161 T=0..1.5:151 --out finer --reuse hopfield
  phasescan run sweep.yaml --listen :0`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if run.Sweep, err = sweep.load(cmd, args); err != nil {
				return err
			}
			if dryRun {
				return printEstimate(cmd.Context(), os.Stdout, run.Sweep, sweep.plugin, local.threads)
			}
			if out == "" {
				out = defaultOut(args, run.Sweep.Kernel.Name)
			}
			if err := checkReuse(run.Reuse, out); err != nil {
				return usage(err)
			}
			return local.run(cmd, out, &run, sweep.plugin)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&out, "out", "o", "", "keep everything in `DIR` (default the name of the sweep's file or kernel)")
	flags.BoolVar(&run.Fresh, "fresh", false, "delete the results that a run left in DIR, and start over")
	flags.BoolVar(&dryRun, "dry-run", false, "estimate points, core-hours and memory from a few samples")
	flags.StringArrayVar(&run.Reuse, "reuse", nil, "copy the points that another `DIR` holds for the same kernel version and settings")
	optionFlags(cmd, run.Options)
	sweep.register(cmd)
	local.register(cmd)
	return cmd
}

func optionFlags(cmd *cobra.Command, options *pb.SweepOptions) {
	cmd.Flags().BoolVar(&options.NoRefine, "no-refine", false, "leave boundaries at the resolution of the grid")
	cmd.Flags().Int64Var(&options.MaxShardBlocks, "max-shard-blocks", 0, "bound shards, to measure the engine")
	cmd.Flag("max-shard-blocks").Hidden = true
}

func defaultOut(args []string, kernel string) string {
	name := filepath.Base(args[0])
	if stem := strings.TrimSuffix(name, filepath.Ext(name)); len(args) == 1 && stem != name && stem != "" {
		return stem
	}
	if info, err := os.Stat(kernel); err == nil && !info.IsDir() { // such as its plugin
		return kernel + "-results"
	}
	return kernel
}

func checkReuse(dirs []string, out string) error {
	own, _ := os.Stat(out)
	for _, dir := range dirs {
		if ids, err := store.Dir(dir).IDs(); err != nil || len(ids) == 0 {
			return fmt.Errorf("--reuse takes the directory of a run or of a coordinator, and %s holds no sweep", dir)
		}
		if other, _ := os.Stat(dir); os.SameFile(own, other) {
			return fmt.Errorf("--reuse %s is this run's own directory; give the new sweep another --out", dir)
		}
	}
	return nil
}

// storedPoints counts the results in dir, on the grid and off it.
func storedPoints(dir string) (n int64, err error) {
	var unreadable error
	sweeps, err := store.Dir(dir).OpenAll(func(err error) { unreadable = err })
	for _, s := range sweeps {
		t := s.Tally()
		n += t.Stored() + t.GetRefinementPoints()
	}
	return n, cmp.Or(err, unreadable)
}
