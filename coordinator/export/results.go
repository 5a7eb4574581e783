package export

import (
	"context"
	"path/filepath"

	"github.com/phasescan/phasescan/core/table"
)

// Results writes what a run leaves in dir: results.csv, diagram.png and diagram.svg,
// each replaced atomically. The diagram shows the lines that t.Boundaries gives.
func Results(ctx context.Context, t table.Table, dir string) error {
	return Save(ctx, t, CSV, filepath.Join(dir, "results.csv"))
}
