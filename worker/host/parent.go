package host

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"golang.org/x/sys/unix"
)

// parentMark is an empty file that tells a folder which was made for working directories from a user's own.
// The process that leaves the folder last is seldom the one that made it.
const parentMark = ".made-by-phasescan"

// makeParent makes the folder that holds working directories, unless it exists.
func makeParent(parent string) error {
	if err := os.MkdirAll(filepath.Dir(filepath.Clean(parent)), 0o777); err != nil {
		return err
	}
	if err := os.Mkdir(parent, 0o777); errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return markParent(parent)
}

func markParent(parent string) error {
	return os.WriteFile(filepath.Join(parent, parentMark), nil, 0o666)
}

// removeParent removes a folder that makeParent made, if nothing has been left in it.
func removeParent(parent string) {
	if entries, _ := os.ReadDir(parent); len(entries) == 1 && os.Remove(filepath.Join(parent, parentMark)) == nil && unix.Rmdir(parent) != nil {
		_ = markParent(parent) // another process has just moved in
	}
}

// A working directory has its machine's name, workingTag, and eight random letters and digits.
const workingTag = ".process-"

var workingDirectory = regexp.MustCompile(regexp.QuoteMeta(workingTag) + `[a-z2-7]{8}$`)

// ClearAbandoned removes what killed processes left under an Options.Files, except the files that the model wrote.
// It is for a sweep that is done, since until then a directory may belong to a live worker.
func ClearAbandoned(parent string) {
	entries, _ := os.ReadDir(parent) // there is often no such folder
	for _, e := range entries {
		if e.IsDir() && workingDirectory.MatchString(e.Name()) {
			removeCopies(filepath.Join(parent, e.Name()))
		}
	}
	removeParent(parent)
}
