package coordinator

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/phasescan/phasescan/coordinator/owner"
	"github.com/phasescan/phasescan/coordinator/store"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/internal/sweepfile"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// SweepFile is the resolved sweep in a run's directory. A long-lived coordinator's has none.
const SweepFile = "sweep.yaml"

// runFiles are what a run leaves in its directory, beside the store.
var runFiles = []string{"results.csv", "boundaries.csv", "diagram.png", "diagram.svg", SweepFile}

// ConflictError says that a run would overwrite or mix with what its directory holds.
type ConflictError struct{ Reason string }

func (e *ConflictError) Error() string { return e.Reason }

func conflict(dir store.Dir, holds string) error {
	return &ConflictError{fmt.Sprintf("%s holds %s; choose another --out, or add --fresh to delete it and start over", dir, holds)}
}

// checkRunDir refuses a directory that holds anything but this run, or clears it for a fresh one.
func checkRunDir(dir store.Dir, run *Run) error {
	ids, err := dir.IDs()
	switch {
	case err != nil:
		return err
	case len(ids) > 1:
		return &ConflictError{fmt.Sprintf("%s holds %d sweeps, from `phasescan serve`; choose another --out", dir, len(ids))}
	case run.Fresh:
		return clearRunDir(dir)
	case len(ids) == 1 && ids[0] == run.Sweep.ID():
		return nil
	case len(ids) == 1:
		old, err := dir.Peek(ids[0])
		if want := run.Sweep.Kernel; err == nil && old.Kernel.Name == want.Name && old.Kernel.Version != want.Version {
			return conflict(dir, fmt.Sprintf("results of %s version %s, and this is version %s", want.Name, old.Kernel.Version, want.Version))
		}
		return conflict(dir, fmt.Sprintf("a different sweep (see its %s; a run elsewhere can copy its points with --reuse)", SweepFile))
	}
	for _, name := range runFiles {
		if _, err := os.Lstat(filepath.Join(string(dir), name)); err == nil {
			return conflict(dir, "a "+name+" that this run would overwrite")
		}
	}
	return nil
}

func clearRunDir(dir store.Dir) error {
	for _, name := range runFiles {
		if err := os.Remove(filepath.Join(string(dir), name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return dir.Clear()
}

// createRun opens or creates the run's sweep in a directory that has passed checkRunDir.
func createRun(dir store.Dir, g *grid.Sweep, version string) (*store.Sweep, error) {
	s, err := dir.Create(g, source(g, version))
	if err != nil {
		return nil, err
	}
	path := filepath.Join(string(dir), SweepFile)
	if _, err := os.Lstat(path); err == nil {
		return s, nil
	}
	return s, renameio.WriteFile(path, []byte(s.Source()), 0o666, renameio.WithTempDir(string(dir)))
}

func source(g *grid.Sweep, version string) string { return string(sweepfile.Format(g, version)) }

// Prepare readies a directory for a run that starts later, so that it can be read in the meantime.
func Prepare(dir string, g *grid.Sweep, version string, fresh bool) error {
	if live := owner.Live(dir); live != nil {
		return &owner.BusyError{Dir: dir, Owner: live}
	}
	if err := checkRunDir(store.Dir(dir), &Run{Sweep: g, Fresh: fresh}); err != nil {
		return err
	}
	s, err := createRun(store.Dir(dir), g, version)
	if err != nil {
		return err
	}
	return s.Amend(func(p *pb.StoreRecord_Plan) { p.Cancelled = false })
}
