package main

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

type lockedBuffer struct {
	sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.Lock()
	defer b.Unlock()
	return b.text.String()
}

type process struct {
	lab            *lab
	cmd            *exec.Cmd
	stdout, stderr lockedBuffer
	exited         chan struct{}
}

// start runs phasescan. Leading NAME=VALUE words go to its environment.
func (l *lab) start(args ...string) *process {
	l.Helper()
	n := slices.IndexFunc(args, func(arg string) bool { return !strings.Contains(arg, "=") })
	p := &process{lab: l, cmd: exec.Command("phasescan", args[n:]...), exited: make(chan struct{})}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = l.dir, &p.stdout, &p.stderr
	p.cmd.Env = slices.Concat(os.Environ(), []string{"TOY=" + l.dir, "PHASESCAN_ACCESS=served/client.access", "GORACE=atexit_sleep_ms=0 halt_on_error=1"}, args[:n])
	l.check(p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // the status is in ProcessState
		close(p.exited)
	}()
	l.Cleanup(func() {
		p.kill()
		if strings.Contains(p.stderr.String(), "DATA RACE") {
			l.Fail()
		}
		if l.Failed() && args[n] != "status" {
			l.Logf("%q:\n%s", args, &p.stderr)
		}
	})
	return p
}

func (p *process) signal(s syscall.Signal) { _ = p.cmd.Process.Signal(s) } // it may have ended

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	<-p.exited
}

func (p *process) wait() int {
	p.lab.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.lab.Fatalf("%q hangs", p.cmd.Args)
	}
	return p.cmd.ProcessState.ExitCode()
}

// exits demands this exit status, and these words on standard error.
func (p *process) exits(want int, words ...string) *process {
	p.lab.Helper()
	if got := p.wait(); got != want {
		p.lab.Fatalf("%q gave status %d, want %d", p.cmd.Args, got, want)
	}
	for _, word := range words {
		if !strings.Contains(p.stderr.String(), word) {
			p.lab.Fatalf("%q did not say %q", p.cmd.Args, word)
		}
	}
	return p
}

func (p *process) awaitLog(words string) *process {
	p.lab.Helper()
	await(p.lab.T, words, func() bool { return strings.Contains(p.stdout.String()+p.stderr.String(), words) })
	return p
}
