package sweepfile

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/phasescan/phasescan/core/grid"
)

// allPoints spells out what varies at each point.
func allPoints(s *grid.Sweep) string {
	var labels []string
	for i := range s.Len() {
		labels = append(labels, s.Label(s.Point(i, nil)))
	}
	return strings.Join(labels, "; ")
}

// checkRewritten wants the files that Format and WritePoints make to give the same sweep.
func checkRewritten(t *testing.T, s *grid.Sweep) {
	t.Helper()
	dir, text := t.TempDir(), Format(s, "test")
	var points bytes.Buffer
	if HasPoints(s) {
		if err := WritePoints(&points, s); err != nil {
			t.Fatal(err)
		}
	}
	for name, content := range map[string][]byte{"sweep.yaml": text, PointsFile: points.Bytes()} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	d, err := Parse([]string{filepath.Join(dir, "sweep.yaml")})
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	if again, err := d.Resolve(kernels); err != nil || again.ID() != s.ID() {
		t.Errorf("this gives another sweep, or %v:\n%s%s", err, text, &points)
	}
}

func TestValuesAndTies(t *testing.T) {
	for parameters, want := range map[string]string{
		"T: [1/4, 2^-1, pi]":                                       "T=0.25; T=0.5; T=3.141592653589793",
		"T: 1\n  delta: -pi..pi:3":                                 "delta=-3.141592653589793; delta=0; delta=3.141592653589793",
		"T: 0..1:step=1/3":                                         "T=0; T=0.3333333333333333; T=0.6666666666666666; T=1",
		"T: [0, 0.01..1:3:log]":                                    "T=0; T=0.01; T=0.1; T=1",
		"T: [0..1:3, 1..2:2, 0.5, {from: 3, to: 4, count: 2}]":     "T=0; T=0.5; T=1; T=2; T=3; T=4",
		"T: 1\n  steps: 1..4:6:log":                                "steps=1; steps=2; steps=3; steps=4",
		"T: 1\n  steps: [10..1000:4:log, full]":                    "steps=10; steps=46; steps=215; steps=1000; steps=full",
		"T: 1\n  labels: [[1, -1], [1, 0], balanced]":              "labels=[1, -1]; labels=[1, 0]; labels=balanced",
		"T: 1\n  mu: [[[1, 0.5]], [[1, 1/4], [2, 0]]]":             "mu=[[1, 0.5]]; mu=[[1, 0.25], [2, 0]]",
		"steps: Δ*100\n  delta: t/100\n  T: [7, 9]":                "T=7 delta=0.07 steps=7; T=9 delta=0.09 steps=9",
		"T: [1, 4]\n  delta: max(sqrt(T), 1.5)":                    "T=1 delta=1.5; T=4 delta=2",
		"T: [1, 2]\n  steps: 2*delta":                              "T=1; T=2",
		"T: [1, 1, 2]\n  steps: 1..3:3\nzip: [[steps, t]]":         "T=1 steps=1; T=1 steps=2; T=2 steps=3",
		"T: [1, 2]\n  snr: [3, 4]\n  steps: [5, 6]\nzip: T, steps": "T=1 steps=5 snr=3; T=1 steps=5 snr=4; T=2 steps=6 snr=3; T=2 steps=6 snr=4",
		"snr: [1, 2]\npoints: |\n  T,steps\n  0,full\n  0,3":       "steps=full snr=1; steps=full snr=2; steps=3 snr=1; steps=3 snr=2",
		"snr: 2*T\npoints: |\n  T,labels\n  1,\"1,0\"\n  2,[3]":    "T=1 labels=[1, 0] snr=2; T=2 labels=[3] snr=4",
	} {
		s, err := fromFile(head + "  " + parameters + "\n")
		if err != nil {
			t.Errorf("%s: %v", parameters, err)
			continue
		}
		if got := allPoints(s); got != want {
			t.Errorf("%s\ngives %s\nwant  %s", parameters, got, want)
		}
		checkRewritten(t, s)
		find := s.Finder()
		for i := range s.Len() {
			if found := find(s.Point(i, nil)); found != i {
				t.Errorf("%s: point %d is found at %d", parameters, i, found)
			}
		}
	}
}

func TestAConstantFormulaIsItsValue(t *testing.T) {
	a, errA := fromArgs("model T=0,1 delta=0.5 steps=4*delta")
	b, errB := fromArgs("model T=0,1 delta=1/2 steps=2")
	if errA != nil || errB != nil || a.ID() != b.ID() {
		t.Errorf("the sweeps differ: %v, %v", errA, errB)
	}
}

func TestBadTiesNameTheCauseAndThePlace(t *testing.T) {
	for parameters, want := range map[string]string{
		"T: 1\n  delta: 2*steps\n  steps: delta+1": "line 4: delta: depends on itself (delta needs steps needs delta)",
		"T: T+1":                        "line 3: T: depends on itself",
		"T: 1\n  delta: 1-tt*2":         `line 4: delta: in "1-tt*2": unknown model parameter "tt"`,
		"T: 2*snr":                      "needs snr, which has no value",
		"T: 2*steps":                    "needs a number for steps",
		"T: delta-2":                    "delta-2 is -1; give a number ≥ 0",
		"T: 1/0":                        "not a finite number",
		"T: 0.1-0.5":                    "could be a range",
		"T: 1\n  labels: 1 -1":          "a list takes brackets",
		"T: [1, 2*delta]":               "takes only constants",
		"T: 2 delta":                    "write products with *",
		"T: [0,5..2:4]":                 "could be a decimal one",
		"T: [0..1:60000, 2..3:60000]":   "over the limit",
		"T: 1\n  steps: 1..1e9:1e6:log": "at most 100000",
		"T: 1\n  labels: [[1], [1]]":    "listed twice",
		"T: [1, 2]\n  snr: [1, 2, 3]\nzip: [T, snr]":     "snr: has 3 values and T has 2",
		"T: [1, 2]\n  snr: 1\nzip: [T, snr]":             "line 5: zip: snr needs a list",
		"T: [1, 2]\nzip: [T]":                            "two parameters or more",
		"T: [1, 2]\nzip: [T, t]":                         "named twice",
		"snr: 1\npoints: /etc/hostname":                  "no file can be read from here",
		"T: 1\npoints: |\n  T\n  1\n  2":                 "T is a column of",
		"snr: 1\npoints: |\n  T,stepz\n  1,2":            "did you mean steps?",
		"snr: 1\npoints: |\n  T,steps\n  1,2\n  -1,2":    "line 3: T: cannot be -1",
		"snr: 1\npoints: |\n  T,steps\n  1,\n":           "line 2: steps: the cell is empty",
		"snr: 1\npoints: |\n  T\n  0,5":                  "decimals with a point",
		"snr: 1\npoints: |\n  T\n  1/2":                  "cannot be 1/2",
		"snr: 1\npoints: |\n  T;steps\n  0,5;1.000":      "may separate thousands",
		"snr: 1\npoints: |\n  T;steps\n  1.200;1":        "the point in 1.200 may",
		"snr: 1\npoints: |\n  T,t\n  1,2":                "heads two columns",
		"snr: 1\npoints: |\n  1,2\n  T,steps\n  1,2":     "line 1 is no header",
		"snr: 1\npoints: |\n  T,steps\n":                 "no row under its header",
		"snr: 1\npoints: |\n  T,steps\n  \"1,000\",2\n ": "no separator for thousands",
	} {
		if _, err := fromFile(head + "  " + parameters + "\n"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v\nwant  %s", parameters, err, want)
		}
	}
}

func fromPoints(t *testing.T, content string) (*grid.Sweep, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "points.csv")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	d := &Draft{Kernel: "model"}
	if err := d.ReadPoints(path); err != nil {
		return nil, err
	}
	return d.Resolve(kernels)
}

func TestPointsAsPeopleSaveThem(t *testing.T) {
	const clean = "T,steps\n0.5,1\n1.5,full\n"
	want, err := fromPoints(t, clean)
	if err != nil || allPoints(want) != "T=0.5 steps=1; T=1.5 steps=full" {
		t.Fatal(err)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("T\tsteps\r\n0.5\t1\r\n1.5\tfull\r\n")
	for _, content := range []string{
		"\ufefft,STEPS\r\n0.5,1\r\n1.5,Full",
		"T,steps\r0.5,1\r1.5,full\r",
		"sep=;\nT;steps\n0,5;1\n1,5;full\n",
		"My points, March,,\n,,\n T , steps ,\n\n0.5, 1.0,\n,,\n\"1.5\", \"full\",\n,,\n",
		"\"\",\"T\",\"steps\"\n\"1\",0.5,1\n\"2\",1.5,\"full\"\n",
		"# T,steps\n5.000000000000000000e-01,1\n# a remark\n1.5,full\n",
		utf16,
	} {
		if s, err := fromPoints(t, content); err != nil || s.ID() != want.ID() {
			t.Errorf("%q gives another sweep, or %v", content, err)
		}
	}
}

func TestATableHasAMillionRowsAtMost(t *testing.T) {
	var text strings.Builder
	text.WriteString("T\n")
	for i := range grid.MaxRows {
		fmt.Fprintln(&text, i)
	}
	if s, err := fromPoints(t, text.String()); err != nil || s.Len() != grid.MaxRows {
		t.Fatal(err)
	}
	if _, err := fromPoints(t, text.String()+"1\n"); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Error(err)
	}
}
