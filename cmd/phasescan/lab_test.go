package main

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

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
	l.check(replace.File(l.path(name), func(w *replace.Draft) error {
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
	await(l.T, "stored points", func() bool { return l.status(target).Stored >= n })
}
