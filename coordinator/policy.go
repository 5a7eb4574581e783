package coordinator

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/phasescan/phasescan/coordinator/rundir"
	"github.com/phasescan/phasescan/coordinator/store"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// Run is the one sweep of a directory.
type Run struct {
	Sweep   *grid.Sweep
	Options *pb.SweepOptions // nil keeps those that are stored
	Fresh   bool             // delete the sweep that the directory holds
	Retry   bool             // solve failed points again
	Reuse   []string         // directories to copy points from
	// Outputs gives the files that the finished sweep leaves.
	Outputs func(context.Context, table.Table) []rundir.File
}

// MaxSweeps is the most sweeps that one directory holds.
const MaxSweeps = 10_000

var errTooMany = fmt.Errorf("the coordinator holds %d sweeps, which is its limit; serve another directory", MaxSweeps)

// policy is all that differs between the coordinator of one run and a long-lived one.
type policy struct {
	use      rundir.Use
	open     func(context.Context, *rundir.Dir) ([]*store.Sweep, error) // the sweeps to start with
	reusable []string                                                   // other directories, to copy points from
	// A coordinator that holds maxSweeps refuses another with the error full.
	maxSweeps int
	full      error
	// admit refuses a worker for the kernels that it offers.
	admit func(offered []*kernel.Description) error
	// outputs, unless it is nil, gives the files that must be written before a sweep is done.
	outputs          func(context.Context, table.Table) []rundir.File
	waitsForDisk     bool // a failed write is tried until it succeeds, and does not halt its sweep
	dismissesWorkers bool // workers are told to leave when a sweep is done or cancelled
}

// serving is the policy of a long-lived coordinator. Any built-in kernel may be asked for, so a worker needs the same versions.
func serving(builtIn builtIns, log *slog.Logger) policy {
	return policy{
		maxSweeps: MaxSweeps, full: errTooMany, waitsForDisk: true,
		open: func(_ context.Context, dir *rundir.Dir) ([]*store.Sweep, error) {
			return dir.OpenAll(func(err error) { log.Error("a sweep cannot be opened", "error", err) })
		},
		admit: func(offered []*kernel.Description) error { return builtIn.checkVersions("the worker", offered...) },
	}
}

// running is the policy of a run. It may hold a cluster allocation, so neither it nor its workers wait around.
func running(run *Run) policy {
	want := run.Sweep.Kernel
	return policy{
		use: rundir.Use{Run: run.Sweep, Fresh: run.Fresh, Retry: run.Retry}, reusable: run.Reuse, outputs: run.Outputs, dismissesWorkers: true,
		maxSweeps: 1, full: &rundir.ConflictError{Reason: "this coordinator runs one sweep only; submit others to `phasescan serve`"},
		open: func(ctx context.Context, dir *rundir.Dir) ([]*store.Sweep, error) {
			s, err := dir.CreateRun(ctx)
			if err != nil {
				return nil, err
			}
			return []*store.Sweep{s}, s.Amend(func(p *pb.StoreRecord_Plan) {
				p.Cancelled, p.FilesOwed = false, true
				if run.Options != nil {
					p.Options = run.Options
				}
				s.PlanRefinement(p, run.Sweep)
			})
		},
		admit: func(offered []*kernel.Description) error {
			if d := named(offered, want.Name); d == nil {
				return fmt.Errorf("the sweep needs the kernel %s, which the worker lacks; give both the same --plugin", want.Name)
			} else if d.Version != want.Version {
				return mismatch(want, d)
			}
			return nil
		},
	}
}
