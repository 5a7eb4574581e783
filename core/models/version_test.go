package models

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/internal/sweepfile"
)

var update = flag.Bool("update", false, "record new versions, new points and new columns")

func TestResultsMoveOnlyWithTheVersion(t *testing.T) {
	for _, k := range Kernels() {
		t.Run(k.Name, func(t *testing.T) {
			if err := checkRecord(&k, filepath.Join("testdata", k.Name+".txt"), *update); err != nil {
				t.Error(err)
			}
		})
	}
}

// checkRecord solves the points of a kernel's record and compares the results. With update it
// adds what the record lacks, but replaces a value only if the kernel has a new version.
func checkRecord(k *kernel.Kernel, path string, update bool) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("every built-in kernel needs a record, as testdata/README.md describes: %w", err)
	}
	r, err := parseRecord(string(text))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	var moved []string
	for i, p := range r.points {
		fresh, main, err := solve(k, p.line)
		if err != nil {
			return fmt.Errorf("%s: %s: %w", path, p.line, err)
		}
		if r.version == k.Version {
			for _, change := range p.cells.moved(fresh, main) {
				moved = append(moved, p.line+": "+change)
			}
			maps.Copy(fresh, p.cells)
		}
		r.points[i].cells = fresh
	}
	if len(moved) > 0 {
		return fmt.Errorf("results moved within version %s. Undo the change, or raise the version, say why in CHANGELOG.md "+
			"and run `make record-results`:\n%s", k.Version, strings.Join(moved, "\n"))
	}
	for _, c := range k.Columns {
		if !slices.ContainsFunc(r.points, func(p point) bool { return p.cells[c.Name] != "" }) {
			return fmt.Errorf("%s needs a point that has the column %s", path, c.Name)
		}
	}
	r.version = k.Version
	switch {
	case r.String() == string(text):
		return nil
	case update:
		return os.WriteFile(path, []byte(r.String()), 0o644)
	}
	return fmt.Errorf("%s lacks a new version, point or column: run `make record-results`", path)
}

// solve returns every cell of a point, the costly ones included, and the name of its main value.
func solve(k *kernel.Kernel, line string) (found cells, main string, err error) {
	args, _, _ := strings.Cut(line, "#")
	draft, err := sweepfile.ParseArgs(strings.Fields(k.Name + " " + args))
	if err != nil {
		return nil, "", err
	}
	sweep, err := draft.Resolve([]*kernel.Description{&k.Description})
	if err != nil {
		return nil, "", err
	}
	if sweep, err = sweep.WithAll(); err != nil {
		return nil, "", err
	}
	if sweep.Len() != 1 {
		return nil, "", errors.New("this is a sweep and not one point")
	}
	rows, err := grid.NewDriver(sweep, k.NewSolver).Solve(context.Background(), grid.Task{Points: []kernel.Point{sweep.Point(0, nil)}})
	if err != nil {
		return nil, "", err
	}
	status, _ := rows.StatusAt(0)
	found = cells{"status": status.String(), "error": cellText(kernel.Column{}, rows.ErrorAt(0))}
	for i, at := range sweep.Columns {
		found[k.Columns[at].Name] = cellText(k.Columns[at], rows.Values[i][0])
	}
	return found, k.Columns[sweep.Columns[0]].Name, nil
}

func cellText(c kernel.Column, x float64) string {
	switch {
	case math.IsNaN(x):
		return empty
	case c.Type == kernel.Category:
		return c.Levels[int(x)]
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// constant is a kernel whose columns a, b, ... hold these values everywhere.
func constant(version string, values ...float64) *kernel.Kernel {
	m := kernel.Model[kernel.Value, struct{}]{
		Description: kernel.Description{Name: "constant", Version: version},
		Inputs:      []kernel.Input[kernel.Value]{{Param: kernel.Param{Name: "x"}, Field: func(x *kernel.Value) *kernel.Value { return x }}},
		NewSolver: func() func(*kernel.Value, *kernel.Call, *struct{}) error {
			return func(*kernel.Value, *kernel.Call, *struct{}) error { return nil }
		},
	}
	for i, value := range values {
		m.Outputs = append(m.Outputs, kernel.Output[struct{}]{
			Column: kernel.Column{Name: string(rune('a' + i))}, Cell: func(*struct{}) float64 { return value },
		})
	}
	k := m.Kernel()
	return &k
}

func TestUpdateReplacesValuesOnlyForANewVersion(t *testing.T) {
	path := filepath.Join(t.TempDir(), "constant.txt")
	if checkRecord(constant("1", 1, 2), path, true) == nil {
		t.Error("a kernel without a record passed")
	}
	if err := os.WriteFile(path, []byte("version 1\nx=1 # a comment\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		what           string
		kernel         *kernel.Kernel
		update, passes bool
	}{
		{"a new point", constant("1", 1, 2), false, false},
		{"recording it", constant("1", 1, 2), true, true},
		{"rounding", constant("1", 1+1e-14, 2+1.5e-9), true, true},
		{"rounding again, which must not add up", constant("1", 1, 2+3e-9), true, false},
		{"a moved main value", constant("1", 1+1e-11, 2), true, false},
		{"an emptied cell", constant("1", 1, math.NaN()), true, false},
		{"a lost column", constant("1", 1), true, false},
		{"a new column", constant("1", 1, 2, 3), false, false},
		{"recording it", constant("1", 1, 2, 3), true, true},
		{"a new version", constant("2", 5), false, false},
		{"recording it", constant("2", 5), true, true},
		{"no change", constant("2", 5), false, true},
	} {
		if err := checkRecord(step.kernel, path, step.update); (err == nil) != step.passes {
			t.Errorf("%s: got %v", step.what, err)
		}
	}
}
