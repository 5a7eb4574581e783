package host

import (
	"fmt"
	"os"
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
	close(c.stopped)
	_, _, _ = c.progress.Close(), c.lifeline.Close(), os.RemoveAll(c.support) // nothing in them is needed any more
	if said := c.output.String(); said != "" {
		how += ": " + said
	}
	return how
}
