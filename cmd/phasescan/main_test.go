package main

import (
	"errors"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/models"
)

// TestMain puts this program on PATH as phasescan.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"phasescan": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/script",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is the script command `exits STATUS PROGRAM ARGS...`.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func TestBuiltinDescriptionsAreUsable(t *testing.T) {
	for _, k := range models.Kernels() {
		if err := grid.CheckDescription(&k.Description); err != nil {
			t.Error(err)
		}
	}
}
