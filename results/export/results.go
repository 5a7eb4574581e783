package export

import (
	"context"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/phasescan/phasescan/core/table"
	"github.com/phasescan/phasescan/results/figure"
)

// Results writes what a run leaves in dir: results.csv, diagram.png and diagram.svg,
// each replaced atomically. The diagram shows the lines that t.Boundaries gives.
func Results(ctx context.Context, t table.Table, dir string) error {
	var g errgroup.Group
	g.Go(func() error { return Save(ctx, t, CSV, filepath.Join(dir, "results.csv")) })
	g.Go(func() error {
		diagram, err := figure.New(ctx, t, figure.Options{})
		if err != nil {
			return err
		}
		g.Go(func() error { return diagram.Save(filepath.Join(dir, "diagram.svg")) })
		return diagram.Save(filepath.Join(dir, "diagram.png"))
	})
	return g.Wait()
}
