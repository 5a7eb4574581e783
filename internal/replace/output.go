package replace

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// Output writes to a path that a user named. It follows symbolic links, dangling ones too, and
// writes straight to a FIFO, a device, or an open descriptor such as /dev/stdout. A regular file is
// replaced as by File, unless ctx ends first, and abandoned drafts beside it are cleared.
func Output(ctx context.Context, path string, write func(*Draft) error) error {
	return explain(path, output(ctx, path, write))
}

func output(ctx context.Context, path string, write func(*Draft) error) error {
	info, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err // A loop of links ends here.
	}
	target, descriptor, err := follow(path)
	switch {
	case err != nil:
		return err
	case descriptor == syscall.Stdout:
		// Only through os.Stdout does a closed pipe end the program quietly, as "| head" expects.
		return stream(ctx, write, func() (io.WriteCloser, error) { return keptOpen{os.Stdout}, nil })
	case descriptor >= 0:
		// Opening it anew would lose its offset, and the shell's ">>".
		return stream(ctx, write, func() (io.WriteCloser, error) {
			duplicate, err := syscall.Dup(descriptor)
			return os.NewFile(uintptr(duplicate), path), err
		})
	case info != nil && !info.Mode().IsRegular():
		return stream(ctx, write, func() (io.WriteCloser, error) { return os.OpenFile(path, os.O_WRONLY, 0) })
	}
	Clear(filepath.Dir(target))
	return replace(target, func(d *Draft) error { return cmp.Or(write(d), context.Cause(ctx)) })
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

// IsStream reports whether path leads to a FIFO, a device or an open descriptor.
func IsStream(path string) bool {
	info, err := os.Stat(path)
	_, descriptor, _ := follow(path)
	return descriptor >= 0 || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// maxLinks is Linux's limit on a chain of symbolic links.
const maxLinks = 40

// follow returns where a chain of symbolic links ends: at a path, which need not exist, or else at
// a descriptor of this process. The descriptor is −1 in the first case.
func follow(path string) (target string, descriptor int, err error) {
	descriptors, _ := filepath.EvalSymlinks("/dev/fd")
	for range maxLinks + 1 {
		// Neither Split nor "+" drops a "link/..", as Dir and Join would.
		dir, name := filepath.Split(path)
		if dir, err = filepath.EvalSymlinks(dir + "."); err != nil {
			return "", -1, err
		}
		if n, err := strconv.Atoi(name); err == nil && dir == descriptors {
			return "", n, nil
		}
		target = filepath.Join(dir, name)
		if path, _ = os.Readlink(target); path == "" {
			return target, -1, nil
		}
		if !filepath.IsAbs(path) {
			path = dir + "/" + path
		}
	}
	return "", -1, syscall.ELOOP
}

// stream writes to the file that open returns. Opening and writing can wait for ever on a
// reader, so another goroutine does both, and is left behind if ctx ends.
func stream(ctx context.Context, write func(*Draft) error, open func() (io.WriteCloser, error)) error {
	r, w := io.Pipe()
	defer context.AfterFunc(ctx, func() { r.CloseWithError(context.Cause(ctx)) })()
	copied := make(chan error, 1)
	go func() {
		file, err := open()
		if err == nil {
			_, err = io.Copy(file, r)
			err = errors.Join(err, file.Close())
		}
		r.CloseWithError(err)
		copied <- err
	}()
	if err := cmp.Or(write(Stream(w)), w.Close()); err != nil {
		return err
	}
	select {
	case err := <-copied:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
