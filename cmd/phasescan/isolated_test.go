//go:build cluster

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// The cluster tests change networks and start daemons, so they run only under scripts/isolated.sh.
func isolated(t *testing.T) {
	t.Helper()
	if os.Getenv("PHASESCAN_ISOLATED") == "" {
		t.Fatal("run this through make test-slurm, test-kubernetes or test-partition")
	}
}

// output runs a command that must succeed, and returns its standard output.
func output(t *testing.T, command ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%q: %v\n%s%s", command, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// daemon starts a command that is killed when the test ends. Its output is shown if the test fails.
func daemon(t *testing.T, command ...string) *exec.Cmd {
	t.Helper()
	log, err := os.CreateTemp(t.TempDir(), "log")
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	showOnFailure(t, log.Name())
	t.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}

func showOnFailure(t *testing.T, path string) {
	t.Helper()
	t.Cleanup(func() {
		if text, _ := os.ReadFile(path); t.Failed() {
			t.Logf("%s:\n%s", path, text)
		}
	})
}

// await polls until a condition holds.
func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

func sameBytes(t *testing.T, a, b string) {
	t.Helper()
	output(t, "cmp", a, b)
}

// gate is a sweep of the plugin in testdata/gate, which holds its points from x = 100 on until it is opened.
type gate struct {
	dir   string
	sweep []string
}

// awkward is a name that every layer of quoting must carry.
const awkward = `it's "a" $HOME; #%j`

// newGate builds the plugin in a new directory with an awkward name.
func newGate(t *testing.T) gate {
	t.Helper()
	dir := filepath.Join(t.TempDir(), awkward)
	plugin := filepath.Join(dir, "gate")
	output(t, "go", "build", "-buildvcs=false", "-o", plugin, "./testdata/gate")
	return gate{dir, []string{"gate", "x=0..199:200", "--plugin", plugin}}
}

func (g gate) path(name string) string { return filepath.Join(g.dir, name) }

// arrivals counts the processes that have ever waited at the gate.
func (g gate) arrivals() int {
	entries, _ := os.ReadDir(g.path("arrivals"))
	return len(entries)
}

func (g gate) open(t *testing.T) {
	t.Helper()
	if err := os.WriteFile(g.path("open"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
}

// matchesLocalRun compares a file of results with an undisturbed run's.
func (g gate) matchesLocalRun(t *testing.T, results string) {
	t.Helper()
	output(t, append([]string{"phasescan", "run", "--out", g.path("local")}, g.sweep...)...)
	sameBytes(t, results, g.path("local/results.csv"))
}
