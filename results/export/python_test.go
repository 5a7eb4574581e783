//go:build python

package export_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/phasescan/phasescan/results/export"
)

func TestPandasAndNumPyLoadTheFiles(t *testing.T) {
	dir := t.TempDir()
	for _, f := range []export.Format{export.CSV, export.Parquet, export.NPZ} {
		if err := export.Save(t.Context(), unfinished(t), f, filepath.Join(dir, "results."+string(f))); err != nil {
			t.Fatal(err)
		}
	}
	out, err := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("PHASESCAN_PYTHON"), "python3"), "testdata/load.py", dir).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
