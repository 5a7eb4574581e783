package scan

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/phasescan/phasescan/coordinator/rundir"
	"github.com/phasescan/phasescan/internal/access"
	"github.com/phasescan/phasescan/internal/sweepfile"
	"github.com/phasescan/phasescan/launch"
)

// Batch returns the Slurm job that runs the plan with the Dir, KeepOK, Reuse and Sweep of these options.
func (p *Plan) Batch(slurm launch.Slurm, o Options) (*launch.Batch, error) {
	if err := p.checkPaths(o); err != nil {
		return nil, err
	}
	p, err := p.inDir(o)
	if err != nil {
		return nil, err
	}
	var flags []string // of run
	if o.Sweep.GetNoRefine() {
		flags = append(flags, "--no-refine")
	}
	for _, dir := range o.Reuse {
		path, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		flags = append(flags, "--reuse", path)
	}
	dir, err := filepath.Abs(o.Dir)
	if err != nil {
		return nil, err
	}
	batch, err := slurm.Scan(dir, sweepfile.AppendRefinement(sweepfile.Format(p.Grid, Version()), p.Grid), flags)
	return batch, badInput(err)
}

// Launch readies the directory, so that it can be opened at once, and submits the plan's Batch. It returns the job's id.
func (p *Plan) Launch(ctx context.Context, batch *launch.Batch, o Options) (job string, err error) {
	if _, err := checkNoJob(ctx, o.Dir); err != nil {
		return "", err
	}
	if err := launch.CheckFiles(o.Dir); err != nil {
		return "", badInput(err)
	}
	if p, err = p.inDir(o); err != nil {
		return "", err
	}
	writes := []string{access.Client.FileName(), access.Worker.FileName()}
	if err := rundir.Prepare(ctx, o.Dir, rundir.Use{Run: p.Grid, Fresh: o.Fresh, Retry: p.retry, Writes: writes, Version: Version(), Log: o.log()}); err != nil {
		return "", err
	}
	if job, err = batch.Submit(ctx); err != nil {
		return "", err
	}
	return job, launch.Record(o.Dir, job)
}

// checkNoJob refuses a directory whose Slurm job is still queued or running.
func checkNoJob(ctx context.Context, dir string) (launched bool, err error) {
	job, err := launch.FindJob(ctx, dir)
	if err == nil && job.State != "" {
		err = badInput(fmt.Errorf("%s already has Slurm job %s, which is %s; wait for it, or cancel it", dir, job.ID, job.State))
	}
	return job.ID != "", err
}
