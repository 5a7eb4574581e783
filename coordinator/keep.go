package coordinator

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/phasescan/phasescan/coordinator/rundir"
	"github.com/phasescan/phasescan/coordinator/store"
	"github.com/phasescan/phasescan/core/grid"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// submitKeeping is submit for the option keep_ok.
func (c *Coordinator) submitKeeping(g *grid.Sweep, options *pb.SweepOptions) (*sweep, error) {
	g, err := c.keeping(g)
	if err != nil {
		return nil, err
	}
	_, unknown := c.find(g.ID())
	s, err := c.submit(g, options)
	if err != nil || unknown != nil || !s.HasFailures() {
		return s, err
	}
	return c.apply(s.id, store.Resume)
}

// keeping returns the sweep that keeps the results of the latest one with g's points, and solves the rest with g's kernel.
func (c *Coordinator) keeping(g *grid.Sweep) (*grid.Sweep, error) {
	var (
		same  *grid.Sweep // what is left if no other version has the points
		unfit error
	)
	for _, s := range slices.Backward(c.all()) {
		kept, err := g.Keeping(s.grid)
		switch {
		case err == nil && kept.Mixed():
			return kept, nil
		case err == nil:
			same = kept
		case !errors.Is(err, grid.ErrOtherPoints) && unfit == nil:
			unfit = fmt.Errorf("the results of sweep %s cannot be kept, since %w", s.id, err)
		}
	}
	if same != nil {
		return same, nil
	}
	unfit = cmp.Or(unfit, fmt.Errorf("the coordinator holds no sweep of %s with these points, so there are no results to keep", g.Kernel.Name))
	return nil, &rundir.ConflictError{Reason: unfit.Error() + "; submit the sweep without --keep-ok to solve every point"}
}

// create stores a new sweep, with the results of the latest sweep that it keeps, if there is one.
func (c *Coordinator) create(g *grid.Sweep) (*store.Sweep, error) {
	for _, s := range slices.Backward(c.all()) {
		if g.Keeps(s.grid) {
			c.log.Info("keeping results of another version", "sweep", g.ID(), "from", s.id)
			return c.dir.Keep(c.ctx, s.stored, g)
		}
	}
	return c.dir.Create(g)
}
