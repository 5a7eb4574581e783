package main

import (
	"io"
	"net"
	"sync"

	"github.com/phasescan/phasescan/internal/access"
)

// A tunnel forwards a port to the lab's coordinator, as ssh -L does.
type tunnel struct {
	address string
	mu      sync.Mutex
	open    []net.Conn
}

func (l *lab) tunnel() *tunnel {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	l.check(err)
	t := &tunnel{address: listener.Addr().String()}
	l.Cleanup(func() { _ = listener.Close(); t.cut() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go t.forward(near, l.path("served/worker.access"))
		}
	}()
	return t
}

func (t *tunnel) forward(near net.Conn, accessFile string) {
	defer near.Close()
	file, err := access.Read(accessFile)
	if err != nil {
		return
	}
	far, err := net.Dial("tcp", file.Address)
	if err != nil {
		return
	}
	t.mu.Lock()
	t.open = append(t.open, near)
	t.mu.Unlock()
	go func() { _, _ = io.Copy(far, near); _ = far.Close() }()
	_, _ = io.Copy(near, far)
}

func (t *tunnel) cut() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.open {
		_ = c.Close()
	}
	t.open = nil
}
