package sweepfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
)

var kernels = []*kernel.Description{{
	Name: "model", Version: "1",
	Params: []kernel.Param{
		{Name: "T", Required: true, Range: kernel.Range{Min: kernel.Closed(0)}},
		{Name: "delta", Default: kernel.Num(1)},
		{Name: "snr", Excludes: []string{"delta"}},
		{Name: "steps", Shape: kernel.Integer, Words: []string{"full"}, Default: kernel.Named("full")},
		{Name: "labels", Shape: kernel.List, Words: []string{"balanced"}},
		{Name: "mu", Shape: kernel.Table, Width: 2},
		{Name: "mu_scale", Default: kernel.Num(1), Needs: []string{"mu"}},
	},
	Columns: []kernel.Column{{Name: "y"}, {Name: "gap", Costly: true}},
}}

func fromArgs(line string) (*grid.Sweep, error) {
	d, err := ParseArgs(strings.Split(line, " "))
	if err != nil {
		return nil, err
	}
	return d.Resolve(kernels)
}

func fromFile(text string) (*grid.Sweep, error) {
	d, err := ParseYAML("s.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	return d.Resolve(kernels)
}

const head = "kernel: model\nparameters:\n"

// given spells out what the user chose.
func given(s *grid.Sweep) string {
	var parts []string
	for i := range s.Axes {
		parts = append(parts, s.Axes[i].Name+"="+s.Axes[i].String())
	}
	for _, f := range s.Spec.Fixed {
		parts = append(parts, f.Name+":"+grid.FormatValue(f.Value, 0))
	}
	return strings.Join(append(parts, s.Spec.With...), " ")
}

var goodArgs = map[string]string{
	"model T=0.01..0.03:step=0.002":          "T=0.01..0.03:11",
	"MODEL t=1..0:step=0.25 Δ=−0":            "T=1..0:5 delta:0",
	"model T=1..0:step=-0.5 ∆=-5..-1:3":      "T=1..0:3 delta=-5..-1:3",
	"model steps=0,1,FULL T=1e-3..10:5:LOG":  "steps=0,1,full T=0.001..10:5:log",
	"model T=[.5] µ=[[1,0.2],[-1,0.2]]":      "T:0.5 mu:[1, 0.2, -1, 0.2]",
	"model T=1 labels=1,-1 steps=1..8:4:log": "steps=1..8:4:log T:1 labels:[1, -1]",
	"model T=1 labels=Balanced snr=0..1:1e3": "snr=0..1:1000 T:1 labels:balanced",
}

var goodFiles = map[string]string{
	"kernel:\u00a0ｍｏｄｅｌ\nparameters:\n\u00a0\u00a0T: 1":                                   "T:1",
	head + "  T: {from: 1, to: 10, count: 46}\n  snr: {from: 1, to: 2, step: 0.5}":        "T=1..10:46 snr=1..2:3",
	head + "  T: {From: 1, To: 100, Count: 3, Scale: Log}\nwith: GAP":                     "T=1..100:3:log gap",
	head + "  T: &range 0 .. 1:5\n  delta: *range\nwith: [gap, gap]":                      "T=0..1:5 delta=0..1:5 gap",
	head + "  T:\n    - 0.5\n    - '2'\n  mu:\n    - [1, 0.2]\n    - [-1,0.2]":            "T=0.5,2 mu:[1, 0.2, -1, 0.2]",
	"\ufeff---\r\n# a title\r\n\r\nKernel: Model\r\nPARAMETERS:\r\n  t: [0,5]\r\n---\r\n": "T=0,5",
	`{"kernel": "model", "parameters": {"T": "0..1:3"}}`:                                  "T=0..1:3",
}

func TestGoodInput(t *testing.T) {
	for _, set := range []struct {
		read  func(string) (*grid.Sweep, error)
		cases map[string]string
	}{{fromArgs, goodArgs}, {fromFile, goodFiles}} {
		for text, want := range set.cases {
			if s, err := set.read(text); err != nil {
				t.Errorf("%q: %v", text, err)
			} else if got := given(s); got != want {
				t.Errorf("%q gives %s, want %s", text, got, want)
			}
		}
	}
}

var badArgs = map[string]string{
	"modle T=1":                       `unknown kernel "modle"; did you mean model?`,
	"T=1":                             "name a kernel",
	"model":                           "T: missing; model needs it, as a number ≥ 0",
	"model T = 1":                     "no spaces",
	"model T=1 detla=1":               "did you mean delta?",
	"model T=1 out=1":                 `"out"; the choices are`,
	"model T=1 t=2":                   "T: given twice",
	"model T=1 delta=1 snr=1":         "snr: cannot be given with delta",
	"model T=1 mu_scale=2":            "mu_scale: needs mu",
	"model T=":                        "T: no value",
	"model T=-1..1:3":                 "T: cannot be -1; give a number ≥ 0",
	"model T=nan":                     "T: cannot be nan",
	"model T=0x10":                    "not a number",
	"model T=1e999":                   "beyond double precision",
	"model T=1e-999":                  "beyond double precision",
	"model T=0,05":                    "leading zero",
	"model T=1,":                      "stray comma",
	"model T=1,2,1":                   "1 is listed twice",
	"model T=0:0.1:1":                 "write 0..1:step=0.1 (MATLAB's meaning) or 0..0.1:step=1 (NumPy's",
	"model T=0..1":                    "FROM..TO:COUNT",
	"model T=0...5:3":                 "three dots",
	"model T=0..1:0.1":                "for a step, write 0..1:step=0.1",
	"model T=0..1:step=0.3":           "write 0..0.9:step=0.3 or 0..1:5",
	"model T=0..1:step=-0.5":          "never leads",
	"model T=0..1:step=1e-300":        "over the limit",
	"model T=1..1:step=1":             "give that one value",
	"model T=0..1:5:log":              "cannot reach or cross 0",
	"model T=1..9:step=2:log":         "takes a count",
	"model T=1..1.0000000001:1e9":     "too close",
	"model T=0..0,5:3":                "with a point for decimals",
	"model T=0..1:1e7 delta=0..1:1e6": "over the limit of 1e+12 points",
	"model T=1 steps=1.5":             "give a whole number, or full",
	"model T=1 steps=0..5:3":          "passes through 2.5",
	"model T=1 labels=0..1:3":         "takes no range",
	"model T=1 mu=[[1,0.2],[1]]":      "a row has 1 values",
	"model T=1 mu=[[1,0.2]":           "check its brackets",
}

var badFiles = map[string]string{
	"":                                   "s.yaml: a sweep file has",
	"parameters:\n  T: 1":                "no kernel is named",
	"kernel: model\nT: 1":                `line 2: unknown key "T"`,
	"kernel: model\nparamters:":          "did you mean parameters?",
	head + "  T: 1,5":                    "line 3: T: 1,5 could be one number or two; write 1.5 or [1, 5]",
	head + "  T: [0,5, 1, 2]":            "line 3: T: 0,5 could be one number or two",
	head + "  T: [1,2,3] \n  snr: 0.5 1": "line 4: snr: \"0.5 1\" is not one number; a list takes brackets and commas, as in [0.5, 1]",
	head + "  T: 0..0,5:3":               "holds a comma",
	head + "  T: 010":                    "leading zero",
	head + "  T: 1\n  T: 2":              "line 4: T: given twice",
	head + "  T:\n  - 1\n  - -2":         "line 5: T: cannot be -2",
	head + "  T: 1\n\n  steps: 0..1:3":   "line 5: steps: the range passes through 0.5",
	head + "  T: {from: 0, to: 1}":       "either a count or a step",
	head + "  T: {from: 0, too: 1}":      "did you mean to?",
	head + "  T: &a [*a]":                "remove the inner brackets",
	head + "  T:1":                       "line 3: write each parameter as",
	head + "\tT: 1":                      "line 3: found character that cannot start any token; indent with spaces",
	head + "  T: 0..1: 5":                "no space in a range",
	head + "  T: 1\n---\nkernel: model":  "line 4: a second document",
	head + "  T: 1\nwith: gaps":          "line 4: unknown model column",
	head + "  T: 1 # \xe9\n":             "save the file as UTF-8",
}

func TestBadInputNamesTheCauseAndTheFix(t *testing.T) {
	check := func(text, want string, err error) {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q\ngives %v\nwant  %s", text, err, want)
		}
	}
	for text, want := range badArgs {
		_, err := fromArgs(text)
		check(text, want, err)
	}
	for text, want := range badFiles {
		_, err := fromFile(text)
		check(text, want, err)
	}
	for text, want := range map[string]string{
		head + "  T: [" + strings.Repeat("1,", 2e6):                   "far over the limit",
		head + "  T: 1" + strings.Repeat(" ", MaxBytes):               "over the limit of 4 MiB",
		head + "  T: " + strings.Repeat("[", 1e6):                     "exceeded max depth",
		head + "  T: [" + strings.Repeat("1,", grid.MaxListed) + "1]": "over the limit of 100000",
	} {
		_, err := fromFile(text)
		check(text, want, err)
	}
}

func TestTheLongestListIsRead(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector, and it has one goroutine")
	}
	values := make([]string, grid.MaxListed)
	for i := range values {
		values[i] = fmt.Sprint(float64(i) / 7)
	}
	s, err := fromFile(head + "  T: [" + strings.Join(values, ", ") + "]")
	if err != nil || s.Len() != grid.MaxListed {
		t.Fatal(err)
	}
	checkAccepted(t, s)
}

// checkAccepted holds any accepted sweep to its promises.
func checkAccepted(t *testing.T, s *grid.Sweep) {
	t.Helper()
	text := Format(s, "v1")
	if again, err := fromFile(string(text)); err != nil || again.ID() != s.ID() {
		t.Fatalf("the sweep does not read back (%v):\n%.2000s", err, text)
	}
	for _, position := range []int64{0, s.Len() / 3, max(s.Len()-2, 0), s.Len() - 1} {
		if err := s.CheckTask(grid.Task{Points: []kernel.Point{s.Point(s.Index(position), nil)}}); err != nil {
			t.Fatalf("point %d: %v", position, err)
		}
	}
}

func fuzz(f *testing.F, read func(string) (*grid.Sweep, error), seeds ...map[string]string) {
	f.Helper()
	for _, cases := range seeds {
		for text := range cases {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := read(text); err == nil {
			checkAccepted(t, s)
		}
	})
}

func FuzzArgs(f *testing.F) { fuzz(f, fromArgs, goodArgs, badArgs) }

func FuzzYAML(f *testing.F) { fuzz(f, fromFile, goodFiles, badFiles) }
