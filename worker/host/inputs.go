package host

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// inputs are what a plugin's results depend on, and so what its version is a hash of.
type inputs struct {
	plugin      string // the absolute path of its main file
	files       map[string]*input
	randomState []byte
}

// input is one file, as it was when the plugin loaded.
type input struct {
	sum   []byte
	stamp stamp
	// inMemory is set for code, which an edit cannot reach once it has been loaded.
	inMemory bool
}

// stamp changes whenever a file is written or replaced. That of a missing file is zero.
type stamp struct {
	inode             uint64
	size              int64
	modified, changed unix.Timespec
}

func stampOf(path string) stamp {
	var s unix.Stat_t
	if unix.Stat(path, &s) != nil {
		return stamp{}
	}
	return stamp{s.Ino, s.Size, s.Mtim, s.Ctim}
}

func hashFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return sum.Sum(nil), err
}

// add reads a file, unless it has been added before.
func (in *inputs) add(path string, inMemory bool) (f *input, err error) {
	if f = in.files[path]; f != nil {
		f.inMemory = f.inMemory && inMemory
		return f, nil
	}
	f = &input{stamp: stampOf(path), inMemory: inMemory}
	in.files[path] = f
	f.sum, err = hashFile(path)
	return f, err
}

// addPlugin adds the main file, which comes first.
func (in *inputs) addPlugin(path string) (err error) {
	if in.plugin, err = filepath.Abs(path); err != nil {
		return err
	}
	in.files = map[string]*input{}
	_, err = in.add(in.plugin, true)
	return err
}

// addDescribed adds what a plugin has loaded and what it declares, and copies the data files to its working directory.
func (in *inputs) addDescribed(reply *pb.DescribeResponse, directory string) error {
	in.randomState = reply.GetLoadedRandomState()
	for _, loaded := range reply.GetLoaded() {
		f, err := in.add(loaded.GetPath(), loaded.GetInMemory())
		if err != nil {
			return err
		}
		if !bytes.Equal(f.sum, loaded.GetSha256()) {
			return changedWhileLoading(loaded.GetPath())
		}
	}
	for _, declared := range reply.GetFiles() {
		paths, err := expand(filepath.Dir(in.plugin), declared)
		if err != nil {
			return err
		}
		for _, path := range paths {
			if _, err := in.add(path, false); err != nil {
				return err
			}
		}
	}
	if stampOf(in.plugin) != in.files[in.plugin].stamp {
		return changedWhileLoading(in.plugin)
	}
	return in.copyTo(directory)
}

// copyTo puts the data files in a working directory, under their names
// relative to the plugin and to the directory where the user started.
func (in *inputs) copyTo(directory string) error {
	start, startErr := os.Getwd()
	resolvedStart, resolvedErr := unix.Getwd() // with no symbolic links
	if err := cmp.Or(startErr, resolvedErr); err != nil {
		return err
	}
	folders, budget := slices.Compact([]string{filepath.Dir(in.plugin), start, resolvedStart}), int64(copyBudget)
	for _, path := range slices.Sorted(maps.Keys(in.files)) {
		f := in.files[path]
		for _, folder := range folders {
			if name, err := filepath.Rel(folder, path); err == nil && !f.inMemory && filepath.IsLocal(name) && !isShadowed(name, path, f) {
				budget -= f.stamp.size
				if err := copyInput(path, directory, name, budget < 0); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func changedWhileLoading(path string) error {
	return fmt.Errorf("%s changed while the plugin was loading; start again once it is saved", path)
}

// isShadowed reports whether the directory where the user started has another file of the same name as a
// declared one. The relative path could then mean either, so the working directory gets no copy.
func isShadowed(name, path string, f *input) bool {
	if other := stampOf(name); other == (stamp{}) || other == stampOf(path) {
		return false
	}
	sum, err := hashFile(name)
	return err != nil || !bytes.Equal(sum, f.sum)
}

var escapePattern = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace

// expand lists the files that a declared file, folder or pattern stands for.
func expand(folder, declared string) ([]string, error) {
	if filepath.IsAbs(declared) {
		folder = "/"
	}
	matches := []string{filepath.Join(folder, declared)}
	if _, err := os.Stat(matches[0]); err != nil {
		// A malformed pattern matches nothing.
		if matches, _ = filepath.Glob(filepath.Join(escapePattern(folder), declared)); len(matches) == 0 {
			return nil, fmt.Errorf("its files include %s, which is taken relative to the plugin: %w", declared, err)
		}
	}
	var files []string
	for ; len(matches) > 0; matches = matches[1:] {
		info, err := os.Stat(matches[0])
		if err != nil {
			return nil, err
		}
		if info.Mode().IsRegular() {
			files = append(files, matches[0])
			continue
		}
		entries, err := os.ReadDir(matches[0])
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			// Editors and Python write these unasked.
			if name := entry.Name(); !strings.HasPrefix(name, ".") && name != "__pycache__" {
				matches = append(matches, filepath.Join(matches[0], name))
			}
		}
	}
	return files, nil
}

// hash returns the end of the kernels' versions. It covers the files' contents and
// base names, but not their folders, which may differ from worker to worker.
func (in *inputs) hash() string {
	paths := slices.SortedFunc(maps.Keys(in.files), func(a, b string) int {
		return cmp.Or(cmp.Compare(filepath.Base(a), filepath.Base(b)), cmp.Compare(a, b))
	})
	lines := []string{fmt.Sprintf("%x %x", in.files[in.plugin].sum, in.randomState)}
	for _, path := range paths {
		if path != in.plugin {
			lines = append(lines, fmt.Sprintf("%q %x", filepath.Base(path), in.files[path].sum))
		}
	}
	sum := sha256.Sum256([]byte(strings.Join(slices.Compact(lines), "\n")))
	return fmt.Sprintf("%x", sum[:8])
}

// touched returns a file that has been written to since the plugin loaded, or "". It passes over code in memory unless told.
func (in *inputs) touched(includeCode bool) string {
	for path, f := range in.files {
		if (includeCode || !f.inMemory) && stampOf(path) != f.stamp {
			return path
		}
	}
	return ""
}

// explainChange returns a clause that says how the inputs differ from those of an earlier process, or "".
func (in *inputs) explainChange(earlier *inputs) string {
	for _, path := range slices.Sorted(maps.Keys(earlier.files)) {
		if f := in.files[path]; f == nil || !bytes.Equal(f.sum, earlier.files[path].sum) {
			return path + " has changed since the run began; "
		}
	}
	for _, path := range slices.Sorted(maps.Keys(in.files)) {
		if earlier.files[path] == nil {
			return path + " has appeared since the run began; "
		}
	}
	if !bytes.Equal(in.randomState, earlier.randomState) {
		return "each process draws other random numbers as it loads the plugin, so give its generator a fixed seed or none; "
	}
	return ""
}
