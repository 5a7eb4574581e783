//go:build python

package main

import (
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestPythonPlugins runs models as researchers write them, each through the whole program.
func TestPythonPlugins(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/plugins",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PHASESCAN_PYTHON", os.Getenv("PHASESCAN_PYTHON"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "column": columnIs, "threshold": thresholdCovers},
	})
}

func numbersIn(ts *testscript.TestScript, file, column string) (numbers []float64) {
	rows, err := csv.NewReader(strings.NewReader(ts.ReadFile(file))).ReadAll()
	ts.Check(err)
	for _, row := range rows[1:] {
		numbers = append(numbers, parseNumber(ts, row[slices.Index(rows[0], column)]))
	}
	return numbers
}

func parseNumber(ts *testscript.TestScript, text string) float64 {
	x, err := strconv.ParseFloat(text, 64)
	ts.Check(err)
	return x
}

// columnIs is the script command `column DIR NAME WANT...`. WANT is the column's numbers,
// or `constant` if they are all equal, or `distinct` if no two are.
func columnIs(ts *testscript.TestScript, _ bool, args []string) {
	got, want := numbersIn(ts, args[0]+"/results.csv", args[1]), args[2:]
	var holds bool
	switch different := len(slices.Compact(slices.Sorted(slices.Values(got)))); want[0] {
	case "constant":
		holds = different == 1
	case "distinct":
		holds = different == len(got)
	default:
		holds = slices.EqualFunc(got, want, func(x float64, text string) bool { return x == parseNumber(ts, text) })
	}
	if !holds {
		ts.Fatalf("got %v", got)
	}
}

// thresholdCovers is the script command `threshold DIR AXIS TRUTH LEAST MOST`. It demands one
// threshold, within three errors of the truth, whose error lies between LEAST and MOST.
func thresholdCovers(ts *testscript.TestScript, _ bool, args []string) {
	at, errors := numbersIn(ts, args[0]+"/boundaries.csv", args[1]), numbersIn(ts, args[0]+"/boundaries.csv", "error")
	truth, least, most := parseNumber(ts, args[2]), parseNumber(ts, args[3]), parseNumber(ts, args[4])
	if len(at) != 1 || math.Abs(at[0]-truth) > 3*errors[0] || errors[0] < least || errors[0] > most {
		ts.Fatalf("got %v ± %v", at, errors)
	}
}
