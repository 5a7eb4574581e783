package host

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/phasescan/phasescan/python"
)

// oneThread keeps a child to the one core that it stands for, and a dying Go
// child to the line that gives the cause. The user's own settings come first.
var oneThread = []string{"GOTRACEBACK=none", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1"}

// command returns the command that runs a plugin, or this program if there is none.
func command(plugin string) (*exec.Cmd, error) {
	path, err := filepath.Abs(plugin)
	if plugin == "" {
		path, err = os.Executable()
	}
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(path, "kernel-process") // the argument is for those who read ps
	if strings.EqualFold(filepath.Ext(plugin), ".py") {
		cmd = python.Command(cmp.Or(os.Getenv("PHASESCAN_PYTHON"), "python3"), path)
	}
	// Of two settings of one variable, the last counts.
	cmd.Env = append(append(append(cmd.Env, oneThread...), os.Environ()...), "GOMAXPROCS=1")
	cmd.SysProcAttr = processAttributes()
	return cmd, nil
}
