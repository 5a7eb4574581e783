//go:build !linux

package host

import "syscall"

// processAttributes keeps Ctrl-C from the child.
func processAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
