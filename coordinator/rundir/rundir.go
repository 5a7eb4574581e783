// Package rundir looks after the directory of a run or of a long-lived coordinator,
// which users also keep their own files in.
//
// Nothing is touched until the directory has been checked, and a file is replaced or
// deleted only if the store's list of checksums shows that a coordinator wrote it.
package rundir

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/phasescan/phasescan/coordinator/owner"
	"github.com/phasescan/phasescan/coordinator/store"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/internal/sweepfile"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// The files beside the store. Package access names the access files.
const (
	SweepFile      = "sweep.yaml"
	ResultsFile    = "results.csv"
	BoundariesFile = "boundaries.csv"
	PNGFile        = "diagram.png"
	SVGFile        = "diagram.svg"
	KeyFile        = "coordinator.key" // keeps access files valid from one start to the next
	LinkFile       = "web.link"        // the live page's link, while the coordinator runs
	FilesFolder    = "files"           // what a plugin's processes leave in their working directories
)

// outputs are the files that are made from a run's results.
var outputs = []string{ResultsFile, BoundariesFile, PNGFile, SVGFile}

// ConflictError says that going on would overwrite or mix with what a directory holds.
type ConflictError struct{ Reason string }

func (e *ConflictError) Error() string { return e.Reason }

// Use is what a directory is wanted for.
type Use struct {
	Run   *grid.Sweep // nil for a long-lived coordinator
	Fresh bool        // the run deletes the sweep that is there, and starts over
	Retry bool        // the run solves failed points again
	// Writes names the files that are going to be written, besides a run's own.
	Writes  []string
	Version string // of the program, for sweep.yaml
	Log     *slog.Logger
}

// Dir is a directory that this process has claimed.
type Dir struct {
	Store store.Dir
	Claim *owner.Claim
	use   Use

	mu      sync.Mutex
	written *pb.StoreRecord_Written
}

// Path returns the path of a file in the directory.
func (d *Dir) Path(name string) string { return filepath.Join(string(d.Store), name) }

func (d *Dir) conflict(format string, args ...any) error {
	return &ConflictError{string(d.Store) + " holds " + fmt.Sprintf(format, args...)}
}

// Open checks that a directory suits a use, claims it, and clears what a killed coordinator left.
// It returns a *ConflictError or an *owner.BusyError with the directory as it was.
func Open(ctx context.Context, path string, use Use) (_ *Dir, err error) {
	d := &Dir{Store: store.Dir(path), use: use}
	if owner.Live(path) == nil { // or else Take has the better reason to refuse
		if err := d.check(); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, err
	}
	d.Claim, err = owner.Take(ctx, path, func(silent *owner.Record) {
		use.Log.Warn("the directory's last coordinator does not answer; taking over unless it shows life", "owner", silent, "within", owner.SilenceLimit)
	})
	if err != nil {
		return nil, err
	}
	// Another coordinator may have changed the directory before it was claimed.
	if err = d.check(); err == nil {
		err = d.tidy()
	}
	if err != nil {
		return nil, errors.Join(err, d.Claim.Release())
	}
	return d, nil
}

// check reads the list of written files, and refuses a directory that does not suit the use. It changes nothing.
func (d *Dir) check() (err error) {
	if err := owner.Check(string(d.Store)); errors.Is(err, owner.ErrForeign) {
		return d.inTheWay(`file "owner"`)
	}
	if name := d.Store.ForeignFile(); name != "" {
		return d.inTheWay(name)
	}
	if err := d.readWritten(); err != nil {
		return err
	}
	if d.use.Run != nil {
		if err := d.checkRun(); err != nil {
			return err
		}
	}
	return d.checkFiles(d.use.Writes)
}

// draft matches the temporary files of renameio: a dot, the file's name, and a random 63-bit number.
var draft = regexp.MustCompile(`^\.(results\.csv|boundaries\.csv|diagram\.(png|svg)|sweep\.yaml|(client|worker)\.access|coordinator\.key|web\.link)\d{12,19}$`)

func (d *Dir) tidy() error {
	entries, err := os.ReadDir(string(d.Store))
	for _, e := range entries {
		name := e.Name()
		if e.IsDir() && draftFolder.MatchString(name) || e.Type().IsRegular() && (draft.MatchString(name) || owner.Draft.MatchString(name)) {
			err = errors.Join(err, os.RemoveAll(d.Path(name)))
		}
	}
	return errors.Join(err, d.Store.Tidy(), d.deleteHidden(), d.remove(LinkFile))
}

// Create stores a new sweep, or opens it if the directory holds it.
func (d *Dir) Create(g *grid.Sweep) (*store.Sweep, error) {
	s, err := d.Store.Create(g, string(sweepfile.Format(g, d.use.Version)))
	if err == nil {
		d.repair(s)
	}
	return s, err
}

// OpenAll is store.Dir.OpenAll, and also repairs the sweeps.
func (d *Dir) OpenAll(skipped func(error)) ([]*store.Sweep, error) {
	sweeps, err := d.Store.OpenAll(skipped)
	for _, s := range sweeps {
		d.repair(s)
	}
	return sweeps, err
}

func (d *Dir) repair(s *store.Sweep) {
	if found, err := s.Repair(); err != nil {
		d.use.Log.Error("the store is damaged, and cannot be repaired", "sweep", s.Sweep().ID(), "error", err)
	} else if found != "" {
		d.use.Log.Warn("the store was damaged: "+found, "sweep", s.Sweep().ID())
	}
}

// Close gives the directory up. One that another coordinator has taken over is left as it is.
func (d *Dir) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if errors.Is(d.Claim.Held(), owner.ErrLost) {
		return nil
	}
	return errors.Join(d.remove(LinkFile), d.Store.Unpublish(), d.Claim.Release())
}
