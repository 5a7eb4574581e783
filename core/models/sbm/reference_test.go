package sbm

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"
)

func TestReferenceValues(t *testing.T) {
	checkReferences(t, "testdata/reference.jsonl", "testdata/numpy.jsonl")
}

func TestPopulationDynamicsAgainstIndependentRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("takes several seconds")
	}
	checkReferences(t, "testdata/populations.jsonl")
}

func checkReferences(t *testing.T, paths ...string) {
	t.Helper()
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil || len(text) == 0 {
			t.Fatalf("%s: %v", path, err)
		}
		for line := range bytes.Lines(text) {
			var c struct {
				Args   string
				Expect map[string]json.RawMessage
			}
			if err := json.Unmarshal(line, &c); err != nil {
				t.Fatal(err)
			}
			var with []string
			if c.Expect["accuracy"] != nil {
				with = []string{"accuracy"}
			}
			o := try(t, c.Args, with...)
			o.is("status", "ok")
			for column, raw := range c.Expect {
				var number [2]float64
				var word string
				if json.Unmarshal(raw, &number) == nil {
					o.near(column, number[0], number[1])
				} else if err := json.Unmarshal(raw, &word); err != nil {
					t.Fatal(err)
				} else {
					o.is(column, word)
				}
			}
		}
	}
}
