package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/phasescan/phasescan/coordinator/client"
	"github.com/phasescan/phasescan/internal/access"
	"github.com/phasescan/phasescan/internal/replace"
)

// A lab is a scratch directory in which real phasescan processes run the toy plugin.
type lab struct {
	*testing.T
	dir, toy string
}

var toySweep = []string{"toy", "x=0..1:21", "y=0..1:11"}

const toyPoints = 21 * 11

func buildToy(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "toy")
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "./testdata/toy").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

func (l *lab) path(name string) string { return filepath.Join(l.dir, name) }

func (l *lab) check(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func (l *lab) read(name string) string {
	l.Helper()
	content, err := os.ReadFile(l.path(name))
	l.check(err)
	return string(content)
}

func (l *lab) write(name, content string) {
	l.check(replace.File(l.path(name), func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}))
}

func (l *lab) remove(name string) { l.check(os.Remove(l.path(name))) }

func (l *lab) setGate(x float64) { l.write("gate", strconv.FormatFloat(x, 'g', -1, 64)) }

// solved returns how many points have been solved since it was last called.
func (l *lab) solved() int64 {
	n := len(l.read("solved"))
	l.check(os.Truncate(l.path("solved"), 0))
	return int64(n)
}

func (l *lab) same(a, b string) {
	l.Helper()
	if l.read(a) != l.read(b) {
		l.Errorf("%s and %s differ", a, b)
	}
}

// await returns once done holds. Its limit only ends a test that hangs.
func (l *lab) await(what string, done func() bool) {
	l.Helper()
	for start := time.Now(); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > 2*time.Minute {
			l.Fatal("gave up waiting for", what)
		}
	}
}

type lockedBuffer struct {
	sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.Lock()
	defer b.Unlock()
	return b.text.String()
}

type process struct {
	lab            *lab
	cmd            *exec.Cmd
	stdout, stderr lockedBuffer
	exited         chan struct{}
}

// start runs phasescan. Leading NAME=VALUE words go to its environment.
func (l *lab) start(args ...string) *process {
	l.Helper()
	n := slices.IndexFunc(args, func(arg string) bool { return !strings.Contains(arg, "=") })
	p := &process{lab: l, cmd: exec.Command("phasescan", args[n:]...), exited: make(chan struct{})}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = l.dir, &p.stdout, &p.stderr
	p.cmd.Env = slices.Concat(os.Environ(), []string{"TOY=" + l.dir, "PHASESCAN_ACCESS=served/client.access", "GORACE=atexit_sleep_ms=0 halt_on_error=1"}, args[:n])
	l.check(p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // the status is in ProcessState
		close(p.exited)
	}()
	l.Cleanup(func() {
		p.kill()
		if strings.Contains(p.stderr.String(), "DATA RACE") {
			l.Fail()
		}
		if l.Failed() && args[n] != "status" {
			l.Logf("%q:\n%s", args, &p.stderr)
		}
	})
	return p
}

func (p *process) signal(s syscall.Signal) { _ = p.cmd.Process.Signal(s) } // it may have ended

func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	<-p.exited
}

func (p *process) wait() int {
	p.lab.Helper()
	select {
	case <-p.exited:
	case <-time.After(3 * time.Minute):
		p.lab.Fatalf("%q hangs", p.cmd.Args)
	}
	return p.cmd.ProcessState.ExitCode()
}

// exits demands this exit status, and these words on standard error.
func (p *process) exits(want int, words ...string) *process {
	p.lab.Helper()
	if got := p.wait(); got != want {
		p.lab.Fatalf("%q gave status %d, want %d", p.cmd.Args, got, want)
	}
	for _, word := range words {
		if !strings.Contains(p.stderr.String(), word) {
			p.lab.Fatalf("%q did not say %q", p.cmd.Args, word)
		}
	}
	return p
}

func (p *process) awaitLog(words string) *process {
	p.lab.Helper()
	p.lab.await(words, func() bool { return strings.Contains(p.stdout.String()+p.stderr.String(), words) })
	return p
}

func (l *lab) run(sweep []string, out string, flags ...string) *process {
	l.Helper()
	return l.start(slices.Concat([]string{"run"}, sweep, []string{"--plugin", l.toy, "--out", out, "--threads", "1"}, flags)...)
}

func (l *lab) serve() *process {
	l.Helper()
	return l.start("serve", "--dir", "served", "--listen", "127.0.0.1:0").awaitLog("Listening")
}

func (l *lab) worker(flags ...string) *process {
	return l.start(append([]string{"worker", "--access", "served/worker.access", "--plugin", l.toy, "--threads", "1"}, flags...)...)
}

func (l *lab) submit(sweep []string, flags ...string) string {
	l.Helper()
	return strings.TrimSuffix(l.start(slices.Concat([]string{"submit"}, sweep, flags)...).exits(0).stdout.String(), "\n")
}

// matchesRun demands that a served sweep ends with the very bytes of an undisturbed run.
func (l *lab) matchesRun(id string, sweep []string) {
	l.Helper()
	l.start("wait", id).exits(0)
	l.start("export", id, "-o", "served.csv").exits(0)
	l.run(sweep, "calm").exits(0)
	l.same("served.csv", "calm/results.csv")
	remote := l.client()
	results, err := remote.Table(l.Context(), id)
	l.check(err)
	if lines, err := results.Boundaries(l.Context()); err != nil || string(lines) != l.read("calm/boundaries.csv") {
		l.Errorf("the boundaries differ: %v", err)
	}
}

func (l *lab) client() *client.Remote {
	remote, err := client.Dial(func() (*access.File, error) { return access.Read(l.path("served/client.access")) })
	l.check(err)
	l.Cleanup(remote.Close)
	return remote
}

type sweepReport struct {
	State, Reason          string
	Stored, Failed, Reused int64
	Refined                int64 `json:"refinement_points"`
}

// status returns the zero report if the command fails.
func (l *lab) status(target string) sweepReport {
	var report struct{ Sweeps []sweepReport }
	p := l.start("status", target, "--json")
	if p.wait() != 0 || json.Unmarshal([]byte(p.stdout.String()), &report) != nil || len(report.Sweeps) != 1 {
		return sweepReport{}
	}
	return report.Sweeps[0]
}

func (l *lab) awaitStored(target string, n int64) {
	l.Helper()
	l.await("stored points", func() bool { return l.status(target).Stored >= n })
}

// A tunnel forwards a port to the lab's coordinator, as ssh -L does.
type tunnel struct {
	address string
	mu      sync.Mutex
	open    []net.Conn
}

func (l *lab) tunnel() *tunnel {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	l.check(err)
	t := &tunnel{address: listener.Addr().String()}
	l.Cleanup(func() { _ = listener.Close(); t.cut() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go t.forward(near, l.path("served/worker.access"))
		}
	}()
	return t
}

func (t *tunnel) forward(near net.Conn, accessFile string) {
	defer near.Close()
	file, err := access.Read(accessFile)
	if err != nil {
		return
	}
	far, err := net.Dial("tcp", file.Address)
	if err != nil {
		return
	}
	t.mu.Lock()
	t.open = append(t.open, near)
	t.mu.Unlock()
	go func() { _, _ = io.Copy(far, near); _ = far.Close() }()
	_, _ = io.Copy(near, far)
}

func (t *tunnel) cut() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.open {
		_ = c.Close()
	}
	t.open = nil
}
