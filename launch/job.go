package launch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/renameio/v2"
)

// The files that a scan keeps in its directory.
const (
	logFile = "slurm.log"
	jobFile = "slurm.job" // the id of its job
	// idleFile exists if the last allocation reached its walltime and stored nothing.
	idleFile = "slurm.idle"
)

var jobID = regexp.MustCompile(`^\d+$`)

// slurm runs one of Slurm's commands, and returns what it prints.
func slurm(ctx context.Context, stdin, name string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	// Users' own defaults for listing and cancelling would hide a job, or ask a question.
	for _, setting := range os.Environ() {
		if !strings.HasPrefix(setting, "SQUEUE_") && !strings.HasPrefix(setting, "SCANCEL_") {
			cmd.Env = append(cmd.Env, setting)
		}
	}
	out, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%s is not on PATH; run this on a login node of the cluster", name)
	case err != nil:
		return "", fmt.Errorf("%s: %w: %s", name, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(out)), nil
}

// Job is the Slurm job of a scan.
type Job struct {
	ID string
	// State is Slurm's, such as "pending (Priority)". It is empty once the job has left the queue.
	State string
}

// recorded returns the id in dir's jobFile. It is empty if there is no such file, or if that is a user's.
func recorded(dir string) (string, error) {
	const longest = 32 // bytes of an id
	path := filepath.Join(dir, jobFile)
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && (!info.Mode().IsRegular() || info.Size() > longest) {
		return "", nil
	}
	text, err := os.ReadFile(path)
	return jobID.FindString(strings.TrimSpace(string(text))), err
}

func inTheWay(dir, name string) error {
	return fmt.Errorf("%s holds a %s that phasescan did not write; move it away, or choose another --out", dir, name)
}

// CheckFiles refuses a directory in which a scan's job would change a user's file.
func CheckFiles(dir string) error {
	id, err := recorded(dir)
	_, noStore := os.Stat(filepath.Join(dir, "store"))
	launched := id != "" && noStore == nil
	for _, name := range []string{jobFile, logFile, idleFile} {
		if info, absent := os.Lstat(filepath.Join(dir, name)); absent == nil && (!launched || name == idleFile && info.Size() > 0) {
			return inTheWay(dir, name)
		}
	}
	return err
}

// Record notes that the scan in dir is this job.
func Record(dir, id string) error {
	path := filepath.Join(dir, jobFile)
	if _, absent := os.Lstat(path); absent == nil {
		if old, err := recorded(dir); old == "" {
			return cmp.Or(err, inTheWay(dir, jobFile))
		}
	}
	return renameio.WriteFile(path, []byte(id+"\n"), 0o666, renameio.WithTempDir(dir))
}

// Launched reports whether the scan in dir has had a job.
func Launched(dir string) bool {
	id, _ := recorded(dir)
	return id != ""
}

// FindJob returns the job of the scan in dir. Its ID is empty if dir was never launched.
func FindJob(ctx context.Context, dir string) (job Job, err error) {
	if job.ID, err = recorded(dir); job.ID == "" {
		return job, err
	}
	if _, err := exec.LookPath("squeue"); err != nil { // the directory was copied off the cluster
		return job, nil //nolint:nilerr // then no job here is this one
	}
	out, err := slurm(ctx, "", "squeue", "--noheader", "--jobs="+job.ID, "--format=%T|%r|%Z")
	if err != nil && !strings.Contains(err.Error(), "Invalid job id") {
		return job, err
	}
	// Ids are reused, and directories are copied. Only a job that works in dir is this scan's.
	if fields := strings.SplitN(out, "|", 3); len(fields) == 3 && sameFile(fields[2], dir) {
		job.State = strings.ToLower(fields[0])
		if fields[1] != "None" {
			job.State += " (" + fields[1] + ")"
		}
	}
	return job, nil
}

func sameFile(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}

// Describe says in a line what Slurm is doing with the scan in dir, or returns "" if it has no job in the queue.
func Describe(ctx context.Context, dir string) string {
	switch job, err := FindJob(ctx, dir); {
	case err != nil:
		return "the state of its Slurm job is unknown: " + err.Error()
	case job.State != "":
		return fmt.Sprintf("Slurm job %s is %s", job.ID, job.State)
	}
	return ""
}

// Cancel frees the allocation of the scan in dir, if it has one.
func Cancel(ctx context.Context, dir string) error {
	job, err := FindJob(ctx, dir)
	if err != nil || job.State == "" {
		return err
	}
	if _, err = slurm(ctx, "", "scancel", job.ID); err != nil && Describe(ctx, dir) == "" {
		return nil // it ended in the meantime
	}
	return err
}
