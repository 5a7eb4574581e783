package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/worker/sdk"
)

// The test kernel gives x, and does its trick at x = 5.
var description = kernel.Description{
	Name: "tricks", Version: "1",
	Params: []kernel.Param{{Name: "x"}, {Name: "trick", Shape: kernel.Word, Words: []string{
		"none", "exit", "exit_once", "hang", "freeze", "linger", "print", "term", "refuse", "large_blocks", "fatal", "files", "spawn",
	}}},
	Columns: []kernel.Column{{Name: "y"}},
	Blocks:  []kernel.BlockRule{{When: kernel.Condition{{Param: "trick", Word: "large_blocks"}}, Points: 4096}, {Points: 4}},
}

func solveTrick(req *kernel.Request, out *kernel.Result) error {
	out.Values[0] = req.Point[0].Number
	if req.Point[0].Number != 5 {
		return nil
	}
	switch req.Point[1].Word {
	case "exit":
		fmt.Println("last words")
		os.Exit(7)
	case "exit_once":
		if os.Mkdir(os.Getenv("MARKER"), 0o700) == nil {
			os.Exit(7)
		}
	case "hang":
		time.Sleep(time.Hour)
	case "freeze":
		for syscall.Kill(os.Getpid(), syscall.SIGSTOP) == nil {
			time.Sleep(time.Hour) // the signal takes a moment
		}
	case "term":
		return syscall.Kill(os.Getpid(), syscall.SIGTERM)
	case "linger":
		for req.Progress() == nil {
			if _, err := os.Stat(os.Getenv("MARKER")); err == nil {
				break
			}
			time.Sleep(time.Millisecond)
		}
	case "print":
		fmt.Println("hello")
	case "fatal":
		fmt.Print(strings.Repeat("earlier output\n", 200))
		var unlocked sync.Mutex
		unlocked.Unlock()
	case "files":
		text, err := os.ReadFile("J.txt")
		out.Values[0] = float64(len(text))
		return errors.Join(err, os.WriteFile("output.txt", text, 0o600))
	case "spawn":
		sleep := exec.Command("sleep", "600")
		err := sleep.Start()
		out.Values[0] = float64(sleep.Process.Pid)
		return err
	}
	return nil
}

func TestMain(m *testing.M) {
	if sdk.Hosted() {
		sdk.Main(kernel.Kernel{Description: description, Files: strings.Fields(os.Getenv("FILES")), NewSolver: sdk.Func(solveTrick), Check: func(p kernel.Point, _ []string) ([]string, error) {
			if p[1].Word == "refuse" {
				return nil, errors.New("not that")
			}
			return []string{"a note"}, nil
		}})
	}
	if plugin, ok := os.LookupEnv("BE_A_WORKER"); ok {
		beAWorker(plugin)
	}
	os.Exit(m.Run())
}

// beAWorker starts a child, prints its pid and its directory, and waits to be killed.
// A plugin is made to start a process of its own, whose pid is printed too.
func beAWorker(plugin string) {
	h, err := Start(context.Background(), Options{Plugin: plugin, Files: os.Getenv("FOLDER")})
	if err != nil {
		panic(err)
	}
	pid := h.child.cmd.Process.Pid
	started := pid
	if plugin != "" {
		s, _ := grid.New(h.Kernels()[0], grid.Spec{Fixed: []grid.Setting{{Name: "trick", Value: kernel.Named("spawn")}, {Name: "x", Value: kernel.Num(5)}}})
		answer, err := h.Solve(context.Background(), s, grid.Task{Count: 1}, nil)
		if err != nil {
			panic(err)
		}
		started = int(answer.Rows.Unpack().Values[0][0])
	}
	fmt.Println(pid, started, h.child.support)
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(1)
}

func start(t testing.TB, options Options) *Host {
	t.Helper()
	h, err := Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(h.Close)
	return h
}

func sweepOf(t testing.TB, d *kernel.Description, trick string, points int64) *grid.Sweep {
	t.Helper()
	s, err := grid.New(d, grid.Spec{
		Fixed: []grid.Setting{{Name: "trick", Value: kernel.Named(trick)}},
		Axes:  []grid.Axis{{Name: "x", To: float64(points - 1), Count: points}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// solveAll returns the main values and the faults of a sweep of 12 points, as text.
func solveAll(t *testing.T, h *Host, trick string, progress func()) string {
	t.Helper()
	s := sweepOf(t, h.Kernels()[0], trick, 12)
	var values []float64
	var faults string
	for first := int64(0); first < s.Blocks(); {
		answer, err := h.Solve(t.Context(), s, grid.Task{First: first, Count: s.Blocks() - first}, progress)
		if err != nil {
			t.Fatal(err)
		}
		rows := answer.Rows.Unpack()
		for _, f := range rows.Faults {
			faults += fmt.Sprintf(" %d %s: %s", len(values)+f.Row, f.Status, f.Message)
		}
		values = append(values, rows.Values[0]...)
		first += answer.Blocks
	}
	return fmt.Sprint(values) + faults
}

const (
	whole   = "[0 1 2 3 4 5 6 7 8 9 10 11]"
	wounded = "[0 1 2 3 4 NaN 6 7 8 9 10 11] 5 "
)

func TestAMisbehavingPointCostsOnlyItself(t *testing.T) {
	t.Setenv("MARKER", t.TempDir()+"/marker")
	for trick, want := range map[string]string{
		"none":      whole,
		"exit_once": whole,
		"term":      whole,
		"exit":      wounded + "failed: twice on this point, the kernel's process died (exit status 7): last words",
		"hang":      wounded + "failed: twice on this point, the kernel's process showed no progress for 2s",
		"freeze":    wounded + "failed: twice on this point, the kernel's process showed no progress for 2s",
	} {
		t.Run(trick, func(t *testing.T) {
			var options Options
			if strings.Contains(want, "no progress") {
				options.Stall = 2 * time.Second
			}
			h := start(t, options)
			if got := solveAll(t, h, trick, nil); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}

func TestAPointThatReportsProgressOutlivesTheStallLimit(t *testing.T) {
	marker := t.TempDir() + "/marker"
	t.Setenv("MARKER", marker)
	const limit = 2 * time.Second
	h, reports := start(t, Options{Stall: limit}), 0
	pid := h.child.cmd.Process.Pid
	got := solveAll(t, h, "linger", func() {
		if reports++; reports == int(limit/pollInterval)+2 {
			if err := os.Mkdir(marker, 0o700); err != nil {
				t.Error(err)
			}
		}
	})
	if got != whole || h.child.cmd.Process.Pid != pid {
		t.Errorf("got %s from process %d, which was %d", got, h.child.cmd.Process.Pid, pid)
	}
}

func TestABudgetEndsATaskAtABlockBoundary(t *testing.T) {
	h := start(t, Options{})
	s := sweepOf(t, h.Kernels()[0], "none", 2e7)
	answer, err := h.Solve(t.Context(), s, grid.Task{Count: s.Blocks(), Budget: 1}, nil)
	if rows := answer.Rows.Len; err != nil || answer.Blocks == s.Blocks() || int64(rows) != 4*answer.Blocks {
		t.Errorf("%d rows in %d blocks, error %v", rows, answer.Blocks, err)
	}
}

func TestAHostSurvivesCancellationAndAnIdleDeath(t *testing.T) {
	h := start(t, Options{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := h.Solve(ctx, sweepOf(t, h.Kernels()[0], "hang", 12), grid.Task{Count: 3}, cancel); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	for range 2 {
		if got := solveAll(t, h, "none", nil); got != whole {
			t.Error(got)
		}
		h.child.kill()
	}
}

func TestCheckAndVersions(t *testing.T) {
	h := start(t, Options{})
	if notes, err := h.Check(t.Context(), sweepOf(t, &description, "none", 2)); err != nil || fmt.Sprint(notes) != "[a note]" {
		t.Errorf("got %v, %v", notes, err)
	}
	_, err := h.Check(t.Context(), sweepOf(t, &description, "refuse", 2))
	if refusal, ok := errors.AsType[*RefusedError](err); !ok || refusal.Reason != "not that" {
		t.Errorf("got %v", err)
	}
	// The same program, taken as a plugin, has a hash in its version.
	plugin := start(t, Options{Plugin: os.Args[0]})
	if _, err := plugin.Solve(t.Context(), sweepOf(t, &description, "none", 2), grid.Task{Count: 1}, nil); !errors.Is(err, ErrVersion) {
		t.Errorf("got %v", err)
	}
}

func TestWhatAKernelPrintsIsPassedOn(t *testing.T) {
	var output strings.Builder
	h := start(t, Options{Output: &output})
	got := solveAll(t, h, "print", nil)
	if h.Close(); got != whole || output.String() != "hello\n" {
		t.Errorf("got %s, and the output %q", got, &output)
	}
}

func TestAProgramThatIsNoPluginIsRefused(t *testing.T) {
	path, err := exec.LookPath("echo")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Start(t.Context(), Options{Plugin: path}); err == nil || !strings.Contains(err.Error(), "does not answer as a phasescan plugin") {
		t.Errorf("got %v", err)
	}
}

func TestADeadKernelsMessageKeepsTheCause(t *testing.T) {
	t.Setenv("GOTRACEBACK", "system") // whose stack traces are far longer than a message
	if got := solveAll(t, start(t, Options{}), "fatal", nil); !strings.Contains(got, "fatal error: sync: unlock of unlocked mutex") {
		t.Error("got", got)
	}
}

func TestAPluginHasItsDeclaredFilesInADirectoryOfItsOwn(t *testing.T) {
	dir := t.TempDir()
	plugin, input, kept := filepath.Join(dir, "plugin"), filepath.Join(dir, "J.txt"), filepath.Join(dir, "files")
	self, err := os.Executable()
	if err := errors.Join(err, os.Symlink(self, plugin), os.WriteFile(input, []byte("12345"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if got := solveAll(t, start(t, Options{Plugin: plugin, Files: t.TempDir()}), "files", nil); !regexp.MustCompile("(?s)J.txt.*lists in its `files`").MatchString(got) {
		t.Error("an undeclared file gave", got)
	}
	t.Setenv("FILES", "*.txt")
	first, second := start(t, Options{Plugin: plugin, Files: kept}), start(t, Options{Plugin: plugin, Files: kept})
	for _, h := range []*Host{first, second} {
		if got := solveAll(t, h, "files", nil); got != whole {
			t.Error(got)
		}
	}
	if err := os.WriteFile(input, []byte("123"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err = first.Solve(t.Context(), sweepOf(t, first.Kernels()[0], "files", 2), grid.Task{Count: 1}, nil)
	if !errors.Is(err, ErrVersion) || !strings.Contains(err.Error(), input+" has changed") {
		t.Error("an edit gave", err)
	}
	first.Close()
	second.Close()
	left, _ := filepath.Glob(filepath.Join(kept, "*", "*"))
	if len(left) != 2 || filepath.Base(left[0]) != "output.txt" || filepath.Base(left[1]) != "output.txt" {
		t.Error("the files that are kept are", left)
	}
}

func TestNoChildOutlivesItsWorker(t *testing.T) {
	killWorker(t, "")
	killWorker(t, os.Args[0])
}

// killWorker kills a worker process, and waits until its child, what that started, and its temporary files are gone too.
func killWorker(t *testing.T, plugin string) {
	t.Helper()
	worker := exec.CommandContext(t.Context(), os.Args[0])
	worker.Env = append(os.Environ(), "BE_A_WORKER="+plugin, "FOLDER="+t.TempDir())
	_, inErr := worker.StdinPipe()
	out, outErr := worker.StdoutPipe()
	if err := errors.Join(inErr, outErr, worker.Start()); err != nil {
		t.Fatal(err)
	}
	var pid, started int
	var support string
	if _, err := fmt.Fscan(out, &pid, &started, &support); err != nil {
		t.Fatal(err)
	}
	if err := worker.Process.Kill(); err != nil || worker.Wait() == nil {
		t.Fatal("the worker was not killed:", err)
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(support); err != nil && hasEnded(pid) && hasEnded(started) {
			return
		}
	}
	t.Errorf("process %d, process %d or %s is still there", pid, started, support)
}

func hasEnded(pid int) bool {
	// In a container, nothing may reap an orphan.
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
}

func BenchmarkSolve(b *testing.B) {
	h := start(b, Options{})
	for _, points := range []int64{4, 1 << 18} {
		b.Run(fmt.Sprint(points), func(b *testing.B) {
			s := sweepOf(b, &description, "large_blocks", points)
			for b.Loop() {
				if _, err := h.Solve(b.Context(), s, grid.Task{Count: s.Blocks()}, nil); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(points)*float64(b.N)/b.Elapsed().Seconds(), "points/s")
		})
	}
}
