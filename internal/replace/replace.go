// Package replace writes files that are never seen half written.
package replace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"golang.org/x/sync/errgroup"
)

// Draft is a file that is being written, by one goroutine. It goes to the disk as
// it grows, so that a large export does not wait for all of it at the end.
type Draft struct {
	file     *os.File
	unsynced int
	syncs    errgroup.Group
}

func (d *Draft) Write(p []byte) (int, error) { return d.wrote(d.file.Write(p)) }

// WriteAt implements io.WriterAt.
func (d *Draft) WriteAt(p []byte, offset int64) (int, error) {
	return d.wrote(d.file.WriteAt(p, offset))
}

func (d *Draft) wrote(n int, err error) (int, error) {
	const enough = 4 << 20
	if d.unsynced += n; d.unsynced >= enough && d.syncs.TryGo(d.file.Sync) {
		d.unsynced = 0
	}
	return n, err
}

// File gives path the content that write produces, or else leaves it as it was.
func File(path string, write func(*Draft) error) error {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err == nil {
		defer file.Cleanup() //nolint:errcheck // It does nothing after a successful replacement.
		draft := &Draft{file: file.File}
		draft.syncs.SetLimit(1)
		if err = errors.Join(write(draft), draft.syncs.Wait()); err == nil {
			err = file.CloseAtomicallyReplace()
		}
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}
