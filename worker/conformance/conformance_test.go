package conformance

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/worker/host"
	"github.com/phasescan/phasescan/worker/sdk"
)

// flawed gives x, with the flaw that its second parameter names.
type flawed struct{ sinceStart, sinceReset float64 }

func (f *flawed) Reset() { f.sinceReset = 0 }

func (f *flawed) Solve(req *kernel.Request, out *kernel.Result) error {
	f.sinceStart++
	f.sinceReset++
	out.Values[0], out.Error = req.Point[0].Number, 1e-9
	switch req.Point[1].Word {
	case "panics":
		panic("broken")
	case "remembers":
		out.Values[0] += 1e-13 * f.sinceStart
	case "drifts":
		out.Values[0] += 1e-6 * f.sinceReset
	}
	return nil
}

var flaws = []string{"none", "panics", "remembers", "drifts"}

var description = kernel.Description{
	Name:    "flawed",
	Params:  []kernel.Param{{Name: "x"}, {Name: "flaw", Shape: kernel.Word, Words: flaws}},
	Columns: []kernel.Column{{Name: "y"}},
	Blocks:  []kernel.BlockRule{{Points: 3}},
}

func TestMain(m *testing.M) {
	if sdk.Hosted() {
		sdk.Main(kernel.Kernel{Description: description, NewSolver: func() kernel.Solver { return new(flawed) }})
	}
	os.Exit(m.Run())
}

func TestEachFlawBreaksOnlyItsOwnPromise(t *testing.T) {
	for broken, flaw := range flaws {
		s, err := grid.New(&description, grid.Spec{
			Fixed: []grid.Setting{{Name: "flaw", Value: kernel.Named(flaw)}},
			Axes:  []grid.Axis{{Name: "x", To: 1, Count: 101}},
		})
		if err != nil {
			t.Fatal(err)
		}
		findings, err := Check(t.Context(), host.Options{}, s)
		if err != nil {
			t.Fatal(err)
		}
		for i, f := range findings {
			if (f.Err != nil) != (i == broken && flaw != "none") {
				t.Errorf("flaw %s: %s: %v", flaw, f.Promise, f.Err)
			}
		}
	}
}

func TestMisspeltReferencesAreNamed(t *testing.T) {
	d := description
	d.Along = "z"
	d.Lines = []kernel.Line{{Column: "y", Between: [][2]string{{"ice", "water"}}, When: kernel.Condition{{Param: "flaw", Word: "leaks"}}}}
	d.Figures = []kernel.Figure{{Value: "w"}}
	got := fmt.Sprint(references(&d))
	for _, want := range []string{`parameter "z"`, `phase "ice"`, `word "leaks"`, `column "w"`} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in %s", want, got)
		}
	}
}
