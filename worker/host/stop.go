package host

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

const (
	// exitGrace is how long an idle child has to flush its files and close its process pools.
	exitGrace = 3 * time.Second
	// cleanupGrace is how long the processes that a dead child started have to remove their shared memory.
	cleanupGrace = time.Second
)

// running reports whether the child has started and has not been reaped. After that, its id may be another's.
func (c *child) running() bool { return c.plugin != nil && c.cmd.Process != nil && !c.plugin.Exited() }

// signalGroup signals the child and whatever it started.
func (c *child) signalGroup(signal syscall.Signal) {
	_ = syscall.Kill(-c.cmd.Process.Pid, signal) // fails only if they are gone
}

// watchdogScript waits for the end of its input, which comes if the worker is killed. It then ends its process group,
// and removes a directory. SIGTERM comes first, so that process pools can remove their shared memory.
const watchdogScript = `trap '' HUP INT TERM; read -r _; kill -TERM 0; sleep 1; rm -rf "$0"; kill -KILL 0`

// startWatchdog adds a process to a plugin's group, so that nothing that the plugin starts outlives a killed worker.
// The plugin itself cannot see to that, since it dies with the worker. An image with no shell goes without.
func (c *child) startWatchdog() {
	if c.directory == "" {
		return
	}
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, c.support)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: c.cmd.Process.Pid}
	if _, err := cmd.StdinPipe(); err == nil && cmd.Start() == nil {
		c.watchdog = cmd
	}
}

// awaitExit waits until the child and all that share its output have ended, or the limit has passed.
func (c *child) awaitExit(limit time.Duration) {
	for deadline := time.Now().Add(limit); c.running() && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
}

// dismiss lets an idle child exit by itself.
func (c *child) dismiss() {
	if c.running() {
		_ = c.lifeline.Close() // the child sees the end of the pipe in any case
		c.awaitExit(exitGrace)
		c.signalGroup(syscall.SIGKILL)
	}
}

// kill ends the child and whatever it started, even if they are frozen.
func (c *child) kill() {
	if c.running() {
		_ = c.cmd.Process.Kill() // fails only if it is gone
		c.signalGroup(syscall.SIGTERM)
		c.awaitExit(cleanupGrace)
		c.signalGroup(syscall.SIGKILL)
	}
}

// stop ends the child, frees what it held, and says how it ended.
func (c *child) stop() string {
	c.kill()
	c.awaitExit(cleanupGrace)
	how := "died"
	// A process that has left the child's group may hold its output open, and Kill would wait for that.
	if c.running() {
		go c.plugin.Kill()
	} else if c.plugin != nil {
		c.plugin.Kill()
		how = fmt.Sprintf("died (%v)", c.cmd.ProcessState)
	}
	if c.watchdog != nil {
		c.signalGroup(syscall.SIGKILL) // the group's id is still in use, by the watchdog
		_ = c.watchdog.Wait()          // reports that signal
	}
	close(c.stopped)
	_, _, _ = c.progress.Close(), c.lifeline.Close(), os.RemoveAll(c.support) // nothing in them is needed any more
	if said := c.output.String(); said != "" {
		how += ": " + said
	}
	return how
}
