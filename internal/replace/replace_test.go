package replace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func writeNew(d *Draft) error {
	_, err := io.WriteString(d, "new")
	return err
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q, want %q (%v)", path, got, want, err)
	}
}

func names(dir string) (all []string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		all = append(all, e.Name())
	}
	return all
}

func TestLinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.MkdirAll("a/b", 0o700), os.Symlink("a/b", "short"), os.Symlink("short/second", "first"), os.Symlink("../target", "a/b/second"))
	check(t, Output(t.Context(), "first", writeNew)) // The chain dangles.
	holds(t, "a/target", "new")

	check(t, os.WriteFile("a/target", []byte("old"), 0), os.Chmod("a/target", 0o640))
	broken := errors.New("broken")
	if err := Output(t.Context(), "first", func(d *Draft) error { return errors.Join(writeNew(d), broken) }); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	holds(t, "a/target", "old")
	check(t, Output(t.Context(), "short/../b/second", writeNew))
	holds(t, "a/target", "new")
	info, err := os.Stat("first")
	if link, _ := os.Readlink("first"); err != nil || info.Mode() != 0o640 || link != "short/second" || !slices.Equal(names("a"), []string{"b", "target"}) {
		t.Errorf("the link, the permissions or the directory changed: %v, %v", info, names("a"))
	}
}

func TestBadTargetsAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.Mkdir("dir", 0o700), os.Symlink("loop", "loop"), os.Symlink("nowhere/file", "lost"))
	for path, want := range map[string]error{"dir": syscall.EISDIR, "loop": syscall.ELOOP, "lost": syscall.ENOENT, "/dev/fd/987": syscall.EBADF} {
		if err := Output(t.Context(), path, writeNew); !errors.Is(err, want) {
			t.Errorf("%s gives %v, want %v", path, err, want)
		}
	}
}

func TestAFIFOIsWrittenThroughAndCanBeGivenUp(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fifo")
	check(t, syscall.Mkfifo(path, 0o600))
	done := make(chan error)
	go func() { done <- Output(t.Context(), path, writeNew) }()
	holds(t, path, "new")
	check(t, <-done)

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if err := Output(ctx, path, writeNew); !errors.Is(err, context.DeadlineExceeded) || !IsStream(path) {
		t.Errorf("with no reader, got %v", err)
	}
}

func TestADescriptorKeepsItsPlace(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	check(t, err)
	defer file.Close()
	_, err = file.WriteString("before ")
	check(t, err, Output(t.Context(), fmt.Sprint("/dev/fd/", file.Fd()), writeNew))
	_, err = file.WriteString(" after")
	check(t, err)
	holds(t, file.Name(), "before new after")
}

// TestMain also serves as a writer that stops half way, until it gets a signal.
func TestMain(m *testing.M) {
	path := os.Getenv("REPLACE_TEST_TARGET")
	if path == "" {
		os.Exit(m.Run())
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	_ = Output(ctx, path, func(d *Draft) error {
		fmt.Println("writing")
		<-ctx.Done()
		return writeNew(d)
	})
}

func TestOnlyTheDraftsOfDeadWritersAreCleared(t *testing.T) {
	for _, s := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		dir := t.TempDir()
		writer := exec.CommandContext(t.Context(), os.Args[0])
		writer.Env = append(os.Environ(), "REPLACE_TEST_TARGET="+filepath.Join(dir, "stopped"))
		out, err := writer.StdoutPipe()
		check(t, err, writer.Start())
		_, err = bufio.NewReader(out).ReadString('\n')
		check(t, err, Output(t.Context(), filepath.Join(dir, "other"), writeNew))
		if len(names(dir)) != 2 {
			t.Fatalf("a live draft is not among %v", names(dir))
		}
		check(t, writer.Process.Signal(s))
		if writer.Wait() != nil {
			check(t, Output(t.Context(), filepath.Join(dir, "other"), writeNew))
		}
		if !slices.Equal(names(dir), []string{"other"}) {
			t.Errorf("%v left %v", s, names(dir))
		}
	}
}

func TestAnotherHostsDraftIsClearedOnlyWhenIdle(t *testing.T) {
	t.Chdir(t.TempDir())
	recent, idle := fmt.Sprintf(draftName, thisHost()+1, 1, 1), fmt.Sprintf(draftName, thisHost()+1, 1, 2)
	kept := []string{recent, idle + ".copy", "notes.draft"}
	for _, name := range append(kept, idle) {
		if check(t, os.WriteFile(name, nil, 0o600)); name != recent {
			check(t, os.Chtimes(name, time.Time{}, time.Now().Add(-2*maxIdle)))
		}
	}
	if Clear("."); !slices.Equal(names("."), kept) {
		t.Errorf("%v are left", names("."))
	}
}
