package store

import (
	"os"
	"slices"
	"testing"

	"github.com/phasescan/phasescan/coordinator/span"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
)

func TestExtendSurvivesAKillAtEachStep(t *testing.T) {
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	repeated := func(n int64) *grid.Sweep {
		g, err := grid.New(&kernel.Description{Name: "noise", Columns: []kernel.Column{{Name: "y"}}}, grid.Spec{Repeat: n})
		check(err)
		return g
	}
	d, few, many := Dir(t.TempDir()), repeated(2), repeated(5)
	s, err := d.Create(few, "few")
	check(err)
	check(s.Append([]Shard{{Blocks: span.Span{End: 2}, Rows: (&grid.Rows{Values: [][]float64{{1, 2}}}).Pack()}}))
	check(s.Finish(nil, "", true))
	s.CloseSegment()
	definition, err := os.ReadFile(s.file("sweep"))
	check(err)
	opensAs := func(g *grid.Sweep, source string, missing ...span.Span) {
		t.Helper()
		s, err := d.Open(g.ID())
		check(err)
		if done, _ := s.Done(); s.Source() != source || !slices.Equal(s.Missing(Grid, g.Blocks()), missing) || done != (g == few) || s.Damaged() {
			t.Errorf("it opens as %q, and lacks %v", s.Source(), s.Missing(Grid, g.Blocks()))
		}
	}

	check(d.Extend(few.ID(), many, "many"))
	opensAs(many, "many", span.Span{First: 2, End: 5})
	// The steps are undone, last first.
	check(os.WriteFile(d.path(many.ID(), "sweep"), definition, 0o666))
	opensAs(many, "many", span.Span{First: 2, End: 5})
	check(os.Rename(d.path(many.ID()), d.path(few.ID())))
	opensAs(few, "few")
	check(d.Extend(few.ID(), many, "many"))
	opensAs(many, "many", span.Span{First: 2, End: 5})
}
