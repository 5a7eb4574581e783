package host

import "syscall"

// processAttributes keeps Ctrl-C from the child, and has it killed with its host even if it is frozen.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
