package host

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// copyBudget is how many bytes of input files each process gets as copies, which it may change freely.
// The rest are symbolic links, since a large data set must not be copied once for each core.
const copyBudget = 8 << 20

// makeDirectory makes a working directory under parent, and returns its absolute path with no symbolic links.
func makeDirectory(parent string) (path string, err error) {
	if parent == "" {
		path, err = os.MkdirTemp("", "phasescan-files-")
	} else {
		machine, _ := os.Hostname() // only a help to the reader
		path = filepath.Join(parent, machine+workingTag+strings.ToLower(rand.Text()[:8]))
		// Another process may remove the empty parent at any moment.
		const attempts = 5
		for range attempts {
			if err = cmp.Or(makeParent(parent), os.Mkdir(path, 0o777)); !errors.Is(err, fs.ErrNotExist) {
				break
			}
		}
	}
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// copyTime is the modification time, in Unix seconds, that marks a file of a working directory as an unchanged
// copy of an input. It lies in the years 2000 to 2003 and depends on the file's name in that directory,
// so that a model's own copy under another name lacks the mark.
func copyTime(name string) int64 {
	const year2000, spread = 946_684_800, 100_000_000
	return year2000 + int64(crc32.ChecksumIEEE([]byte(name))%spread)
}

// copyInput puts a copy of a file, or a link to it, under this name in a working directory. What is there already stays.
func copyInput(source, directory, name string, link bool) error {
	path := filepath.Join(directory, name)
	if _, err := os.Lstat(path); err == nil {
		return nil
	}
	place := copyFile
	if link {
		place = os.Symlink
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), place(source, path)); err != nil {
		return err
	}
	mark := unix.Timeval{Sec: copyTime(name)}
	return unix.Lutimes(path, []unix.Timeval{mark, mark})
}

func copyFile(source, path string) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// release removes a working directory, or else reports the files that the model has left in it.
// Whatever cannot be removed is reported with them.
func (o Options) release(directory string) {
	if directory == "" {
		return
	}
	if o.discardFiles {
		_ = os.RemoveAll(directory)
	} else if !removeCopies(directory) {
		o.ReportFiles(directory)
	}
	if o.Files != "" {
		removeParent(o.Files)
	}
}

// removeCopies removes unchanged copies of inputs and empty folders, and reports whether that was all.
func removeCopies(directory string) bool {
	var folders []string
	_ = filepath.WalkDir(directory, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if entry.IsDir() {
			folders = append(folders, path)
		} else if info, err := entry.Info(); err == nil && info.ModTime().Unix() == copyTime(path[len(directory)+1:]) {
			_ = os.Remove(path)
		}
		return nil
	})
	for _, folder := range slices.Backward(folders) {
		_ = unix.Rmdir(folder)
	}
	_, err := os.Lstat(directory)
	return err != nil
}

// ReportFiles tells the user that a model has left files in a folder.
func (o Options) ReportFiles(folder string) {
	switch {
	case o.Kept != nil:
		o.Kept(folder)
	case o.Output != nil:
		_, _ = fmt.Fprintln(o.Output, "note: the files that the model wrote are kept in", folder) // there is nobody else to tell
	}
}

// missingFilePhrases are how runtimes, libraries and shells say that a file is missing, in lower case.
var missingFilePhrases = []string{
	"no such file", "filenotfound", "cannot open", "can't open", "could not open", "unable to open", ": not found", "exit status 127",
}

// explainMissingFile adds the likely cause to a message about a file that a model could not find.
func explainMissingFile(message string) string {
	lower := strings.ToLower(message)
	if !slices.ContainsFunc(missingFilePhrases, func(phrase string) bool { return strings.Contains(lower, phrase) }) {
		return message
	}
	return message + "\nEach process of a plugin has a working directory of its own. Before the first point, it gets copies " +
		"of the files beside the plugin that the kernel lists in its `files`."
}
