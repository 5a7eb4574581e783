package rundir

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/phasescan/phasescan/internal/replace"
)

// File is a file that is to be written beside the store.
type File struct {
	Name    string
	Write   func(io.Writer) error
	private bool
}

// Secret returns a file that only its owner can read.
func Secret(name string, text []byte) File {
	return File{name, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	}, true}
}

const draftPrefix = ".phasescan-drafts-"

// draftFolder matches the folders in which Write prepares files.
var draftFolder = regexp.MustCompile(`^` + regexp.QuoteMeta(draftPrefix) + `[A-Z2-7]{26}$`)

// Write makes the files side by side, and then puts each in its place atomically.
// It changes none if one would overwrite a user's file, or if the directory has been lost.
func (d *Dir) Write(files ...File) error {
	if err := d.Claim.Held(); err != nil {
		return err
	}
	drafts := d.Path(draftPrefix + rand.Text())
	if err := os.Mkdir(drafts, 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(drafts)
	var group errgroup.Group
	contents := make([]*content, len(files))
	for i, f := range files {
		contents[i] = &content{Name: f.Name}
		group.Go(func() error {
			path := filepath.Join(drafts, f.Name)
			if err := replace.File(path, func(w *replace.Draft) error { return f.Write(io.MultiWriter(w, summer{contents[i]})) }); err != nil {
				return err
			}
			return d.setMode(path, f)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return d.install(drafts, contents)
}

// setMode makes a secret's draft private, and gives any other the permissions of the file that it replaces.
func (d *Dir) setMode(draft string, f File) error {
	if f.private {
		return os.Chmod(draft, 0o600)
	}
	for _, name := range []string{f.Name, tagged(f.Name, staleTag)} {
		if old, err := os.Lstat(d.Path(name)); err == nil {
			return os.Chmod(draft, old.Mode()&fs.ModePerm)
		}
	}
	return nil
}

// install moves drafts to their places. Their checksums are stored first, so that whenever a kill comes, each file is known to be ours.
func (d *Dir) install(drafts string, contents []*content) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.Claim.Held(); err != nil {
		return err
	}
	var unsure []string
	for _, c := range contents {
		by, old, err := d.author(c.Name)
		switch {
		case err != nil:
			return err
		case by == user && !sameContent(old, c):
			return d.inTheWay(c.Name)
		case by == unknown && !sameContent(old, c):
			unsure = append(unsure, c.Name)
		}
		d.written.Files = slices.DeleteFunc(d.written.Files, func(f *content) bool { return f.Name == c.Name && !sameContent(f, old) })
	}
	for _, name := range unsure {
		if err := d.setAside(name); err != nil {
			return err
		}
	}
	if err := d.record(contents...); err != nil {
		return err
	}
	var err error
	for _, c := range contents {
		if err := os.Rename(filepath.Join(drafts, c.Name), d.Path(c.Name)); err != nil {
			return err
		}
		err = errors.Join(err, d.remove(tagged(c.Name, staleTag)))
	}
	return err
}
