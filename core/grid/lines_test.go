package grid

import (
	"strings"
	"testing"

	"github.com/phasescan/phasescan/core/kernel"
)

func TestASweepStatesItsLinesInOneParameter(t *testing.T) {
	d := &kernel.Description{
		Name: "model", Version: "1",
		Params:  []kernel.Param{{Name: "a", Words: []string{"none"}}, {Name: "b"}, {Name: "c"}},
		Columns: []kernel.Column{{Name: "y"}, {Name: "edge_a"}, {Name: "edge_a_error"}, {Name: "edge_b"}},
		Lines:   []kernel.Line{{Name: "edge", Column: "edge_a", At: "a"}, {Name: "edge", Column: "edge_b", At: "b"}},
	}
	a, b := Setting{"a", kernel.Num(1)}, Setting{"b", kernel.Num(1)}
	for _, c := range []struct {
		spec    Spec
		columns string
		along   int
	}{
		{Spec{Fixed: []Setting{a, b}}, "y edge_a edge_a_error", -1},
		{Spec{Fixed: []Setting{a, b}, With: []string{"edge_b"}}, "y edge_a edge_a_error edge_b", -1},
		{Spec{Fixed: []Setting{{"a", kernel.Named("none")}, b}}, "y edge_b", -1},
		{Spec{Axes: []Axis{span("c", 2)}}, "y", 0},
		{Spec{Fixed: []Setting{a}, Axes: []Axis{span("b", 2), span("c", 2)}}, "y edge_b", 0},
		{Spec{Axes: []Axis{span("b", 2), span("a", 2), span("c", 2)}}, "y edge_a edge_a_error", 1},
	} {
		s, err := New(d, c.spec)
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, i := range s.Columns {
			names = append(names, d.Columns[i].Name)
		}
		if got := strings.Join(names, " "); got != c.columns || s.Along() != c.along {
			t.Errorf("%+v has the columns %q and blocks along %d, want %q and %d", c.spec, got, s.Along(), c.columns, c.along)
		}
	}
}
