package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// remove deletes those of the paths that are regular files.
func remove(paths ...string) error {
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

// Delete removes a sweep's files, and its folder unless a user's files are in it.
// The definition goes last, so that a kill leaves a sweep with fewer results.
func (d Dir) Delete(id string) error {
	s := &Sweep{path: d.path(id)}
	segments, err := s.segments()
	if err != nil {
		return err
	}
	paths := []string{d.path(Request{id, Cancel}.name()), d.path(Request{id, Resume}.name()), s.file("boundaries")}
	for _, n := range segments {
		paths = append(paths, s.segmentPath(n))
	}
	if err := remove(append(paths, s.file("plan"), s.file("sweep"))...); err != nil {
		return err
	}
	if info, err := os.Lstat(s.path); err == nil && info.IsDir() {
		_ = os.Remove(s.path) // only if empty
	}
	return nil
}

// draft matches renameio's temporary files: a dot, the file's name, and a random 63-bit number.
var draft = regexp.MustCompile(`^\.(sweep|plan|boundaries|written)\d{12,19}$`)

// Tidy makes the store's folder, and removes what a killed coordinator left in it: its status, and unfinished drafts.
func (d Dir) Tidy() error {
	if err := os.MkdirAll(d.path(), 0o777); err != nil {
		return err
	}
	entries, err := d.entries()
	var drafts []string
	for _, e := range entries {
		names := []string{e.Name()}
		if e.IsDir() && sweepID.MatchString(e.Name()) {
			inner, _ := os.ReadDir(d.path(e.Name())) // opening the sweep reports a failure
			for _, f := range inner {
				names = append(names, filepath.Join(e.Name(), f.Name()))
			}
		}
		for _, name := range names {
			if draft.MatchString(filepath.Base(name)) {
				drafts = append(drafts, d.path(name))
			}
		}
	}
	return errors.Join(err, remove(drafts...), d.Unpublish())
}

// ForeignFile returns the name, within d, of a user's file that is where the store keeps one of its own, or "".
func (d Dir) ForeignFile() string {
	if info, err := os.Stat(d.path()); err == nil && !info.IsDir() {
		return "store"
	}
	for _, name := range []string{"status", "status.new", "written"} {
		if info, err := os.Lstat(d.path(name)); err == nil && (!info.Mode().IsRegular() || !d.wrote(name)) {
			return filepath.Join("store", name)
		}
	}
	return ""
}

// wrote reports whether a file holds a record, or else the remains of one in a store that is known to be one.
func (d Dir) wrote(name string) bool {
	if r, _ := readFirst(d.path(name)); r != nil {
		return true
	}
	ids, _ := d.IDs()
	written, _ := d.Written()
	f, err := os.Open(d.path(name))
	if err != nil {
		return false
	}
	defer f.Close()
	// A record's header ends in its chunk type, 1 or 2, which no text has there. A power cut leaves zeros or nothing.
	var header [7]byte
	n, _ := io.ReadFull(f, header[:])
	return (len(ids) > 0 || written != nil) && (n == 0 || n == len(header) && header[6] <= 2)
}

// Written returns the list of the files beside the store, or nil if there is none or it is damaged.
func (d Dir) Written() (*pb.StoreRecord_Written, error) {
	r, err := readFirst(d.path("written"))
	return r.GetWritten(), err
}

// SetWritten durably replaces that list.
func (d Dir) SetWritten(w *pb.StoreRecord_Written) error {
	return replace(d.path("written"), &pb.StoreRecord{Kind: &pb.StoreRecord_Written_{Written: w}})
}

// unreadable reports whether one of the sweep's small files exists, and holds no whole record.
func (s *Sweep) unreadable(name string) bool {
	_, absent := os.Lstat(s.file(name))
	r, err := readFirst(s.file(name))
	return absent == nil && err == nil && r == nil
}

// Damaged reports whether results that were once stored are missing, or may be.
func (s *Sweep) Damaged() bool {
	if done, _ := s.Done(); done {
		return false
	}
	// Boundaries are stored after the last result, so they also show the loss of a segment or of its end.
	r, _ := readFirst(s.file("boundaries"))
	wasComplete := r != nil && s.followsResults(r.GetBoundaries())
	s.mu.RLock()
	skipped := s.index.damaged
	s.mu.RUnlock()
	return skipped || s.unreadable("boundaries") || wasComplete && len(s.Missing(Grid, s.grid.Blocks())) > 0
}

// Repair writes a damaged definition or plan anew. It says what damage the sweep had, and what becomes of it, or returns "".
func (s *Sweep) Repair() (found string, err error) {
	var notes []string
	if r, _ := readFirst(s.file("sweep")); r == nil {
		notes = append(notes, "the sweep's definition has been restored from a copy")
		err = replace(s.file("sweep"), &pb.StoreRecord{Kind: &pb.StoreRecord_Header_{Header: s.header}})
	}
	if s.unreadable("plan") {
		notes = append(notes, "the sweep's options have been reset")
		err = errors.Join(err, replace(s.file("plan"), &pb.StoreRecord{Kind: &pb.StoreRecord_Plan_{Plan: s.Plan()}}))
	}
	if s.Damaged() {
		notes = append(notes, "the results that were lost are computed again")
	}
	return strings.Join(notes, "; "), err
}

// AwaitsOutputs reports whether a run has started on a sweep, and has yet to write its results.csv.
func (d Dir) AwaitsOutputs(id string) bool {
	r, _ := readFirst(d.path(id, "plan"))
	return r.GetPlan().GetFilesOwed()
}
