// Package replace writes files that are never seen half written.
package replace

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// Draft is a file that is being written, by one goroutine.
type Draft struct {
	io.Writer
	dir string
}

// Scratch returns an empty file on the draft's disk, which has no name and so vanishes when it is closed.
func (d *Draft) Scratch() (*os.File, error) {
	file, err := createDraft(d.dir, 0o600)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Stream returns a draft that passes everything straight to w.
func Stream(w io.Writer) *Draft { return &Draft{w, os.TempDir()} }

// File gives path the content that write produces, or else leaves it as it was.
// The permissions of an earlier file are kept.
func File(path string, write func(*Draft) error) error {
	return explain(path, replace(path, write))
}

func explain(path string, err error) error {
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func replace(path string, write func(*Draft) error) error {
	dir := filepath.Dir(path)
	file, err := createDraft(dir, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) // It is gone after a successful replacement.
	defer file.Close()
	if old, err := os.Stat(path); err == nil {
		_ = file.Chmod(old.Mode().Perm()) // Some filesystems have no permissions.
	}
	w := &syncingWriter{file: file}
	w.syncs.SetLimit(1)
	if err := errors.Join(write(&Draft{w, dir}), w.syncs.Wait()); err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// syncBytes is large enough that a sync costs little besides its data.
const syncBytes = 4 << 20

// syncingWriter sends a file to the disk as it grows, so that a large export does not wait for all of it at the end.
type syncingWriter struct {
	file     *os.File
	unsynced int
	syncs    errgroup.Group
}

func (w *syncingWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	if w.unsynced += n; w.unsynced >= syncBytes && w.syncs.TryGo(w.file.Sync) {
		w.unsynced = 0
	}
	return n, err
}
