package main

import (
	"os"
	"testing"

	"github.com/phasescan/phasescan/coordinator/store"
)

// The directory holds a finished run of the toy plugin, from the first release: two
// segments, a second attempt at failed points, and refined boundaries. Never write
// it anew. A new format gets a directory of its own beside it.
func TestFirstFormatStillOpens(t *testing.T) {
	l := &lab{T: t, dir: t.TempDir()}
	l.check(os.CopyFS(l.path("old"), os.DirFS("testdata/format-1")))
	if got, want := l.status("old"), (sweepReport{State: "done", Stored: 25, Failed: 1, Refined: 103}); got != want {
		t.Errorf("the status is %+v, want %+v", got, want)
	}
	l.start("export", "old", "-o", "now.csv").exits(0)
	l.same("now.csv", "old/results.csv")
	l.start("plot", "old", "-o", "now.svg").exits(0)

	s, err := store.Dir(l.path("old")).Open("230d70a3663369b32c7660e425c6707e")
	l.check(err)
	if lines, err := s.Boundaries(t.Context()); err != nil || string(lines) != l.read("old/boundaries.csv") || s.Source() != l.read("old/sweep.yaml") {
		t.Errorf("the boundaries or the definition differ: %v", err)
	}
}
