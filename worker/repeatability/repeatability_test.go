package repeatability

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/worker/host"
	"github.com/phasescan/phasescan/worker/sdk"
)

var (
	magnetisation = -1.0
	disorder      = rand.Float64()
)

// models are functions of a field h, by the name that the second parameter gives.
var models = map[string]func(h float64) float64{
	"exact":    func(h float64) float64 { return h },
	"rounding": func(h float64) float64 { return h + 1e-14*rand.Float64() },
	"noise":    func(h float64) float64 { return h + 0.1*rand.NormFloat64() },
	"disorder": func(h float64) float64 { return h + disorder },
	"hysteresis": func(h float64) float64 {
		for range 1000 {
			magnetisation = math.Tanh(2 * (magnetisation + h))
		}
		return magnetisation
	},
}

func TestMain(m *testing.M) {
	if sdk.Hosted() {
		sdk.Main(kernel.Kernel{
			Description: kernel.Description{
				Name:    "magnet",
				Params:  []kernel.Param{{Name: "h"}, {Name: "model", Shape: kernel.Word, Words: []string{"exact", "rounding", "noise", "disorder", "hysteresis"}}},
				Columns: []kernel.Column{{Name: "m"}},
				Lines:   []kernel.Line{{Name: "reversal", Column: "m"}},
			},
			NewSolver: sdk.Func(func(req *kernel.Request, out *kernel.Result) error {
				out.Values[0] = models[req.Point[1].Word](req.Point[0].Number)
				return nil
			}),
		})
	}
	os.Exit(m.Run())
}

func start(t *testing.T, model string) (*host.Host, *grid.Sweep) {
	t.Helper()
	h, err := host.Start(t.Context(), host.Options{Plugin: os.Args[0]})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(h.Close)
	s, err := grid.New(h.Kernels()[0], grid.Spec{
		Fixed: []grid.Setting{{Name: "model", Value: kernel.Named(model)}},
		Axes:  []grid.Axis{{Name: "h", From: -0.5, To: 0.5, Count: 21}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return h, s
}

// checkRefusal demands a refusal with these words, or no error if there are none.
func checkRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if refusal, ok := errors.AsType[*host.RefusedError](err); words == "" && err != nil || words != "" && (!ok || !strings.Contains(refusal.Reason, words)) {
		t.Fatalf("got %v, want %q", err, words)
	}
}

func TestExamineTellsNoiseFromHiddenState(t *testing.T) {
	for model, want := range map[string]struct {
		finding grid.Repeatability
		refusal string
	}{
		"exact":      {finding: grid.Exact},
		"rounding":   {finding: grid.Exact},
		"noise":      {finding: grid.MonteCarlo},
		"disorder":   {refusal: "Each process gives its own result"},
		"hysteresis": {refusal: "depends on the points solved before it"},
	} {
		t.Run(model, func(t *testing.T) {
			h, s := start(t, model)
			examined, _, err := Examine(t.Context(), h, s)
			if checkRefusal(t, err, want.refusal); err == nil && (examined.Spec.Repeatability != want.finding || examined.ID() != s.ID()) {
				t.Errorf("got %+v", examined.Spec)
			}
		})
	}
}

// The points here are reported to take an hour, which Examine would not wait for.
func TestAMonitorChecksASlowSweep(t *testing.T) {
	for _, c := range []struct {
		model   string
		finding grid.Repeatability
		refusal string
	}{
		{"exact", grid.Unexamined, ""},
		{"noise", grid.Unexamined, "The sweep was taken for exact"},
		{"noise", grid.MonteCarlo, ""},
		{"disorder", grid.Unexamined, "Each process gives its own result"},
		{"disorder", grid.MonteCarlo, "Each process gives its own result"},
	} {
		t.Run(c.model, func(t *testing.T) {
			first, s := start(t, c.model)
			second, _ := start(t, c.model)
			s = s.WithRepeatability(c.finding)
			monitor := NewMonitor(s, 2)
			var err error
			for block := int64(0); block < s.Blocks() && err == nil; block++ {
				h, task := []*host.Host{first, second}[block%2], grid.Task{First: block, Count: 1}
				var answer host.Answer
				if answer, err = h.Solve(t.Context(), s, task, nil); err == nil {
					err = monitor.Check(t.Context(), h, task, answer, time.Hour, nil)
				}
			}
			checkRefusal(t, err, c.refusal)
		})
	}
}
