// Package sdk turns kernels into a program that phasescan takes with --plugin.
// The program's main function calls Main. See docs/plugins.md.
package sdk

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"unsafe"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/worker/internal/link"
)

// Func returns the NewSolver of a kernel that keeps nothing from point to point.
func Func(solve func(req *kernel.Request, out *kernel.Result) error) func() kernel.Solver {
	return func() kernel.Solver { return stateless(solve) }
}

type stateless func(*kernel.Request, *kernel.Result) error

func (stateless) Reset() {}

func (f stateless) Solve(req *kernel.Request, out *kernel.Result) error { return f(req, out) }

// Hosted reports whether this process was started as the child of a host. A program
// that is its own plugin, such as phasescan or a test, then calls Main at once.
func Hosted() bool {
	return os.Getenv(link.Handshake.MagicCookieKey) == link.Handshake.MagicCookieValue
}

// Main serves the kernels to the host that started this process, and exits.
func Main(kernels ...kernel.Kernel) {
	if !Hosted() {
		fmt.Fprintf(os.Stderr, "This program is a phasescan plugin. Try: phasescan kernels --plugin %s\n", os.Args[0])
		os.Exit(2)
	}
	if err := serve(kernels); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(kernels []kernel.Kernel) error {
	// Slurm and systemd signal every process of a job. The worker alone decides when to stop.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGHUP)
	syscall.CloseOnExec(link.PulseFD)
	syscall.CloseOnExec(link.LifelineFD)
	shared, err := syscall.Mmap(link.PulseFD, 0, link.PulseSize, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		return fmt.Errorf("map the host's progress file: %w", err)
	}
	lifeline := bufio.NewReader(os.NewFile(link.LifelineFD, "lifeline"))
	identity, err := lifeline.ReadBytes(0)
	if err != nil {
		return fmt.Errorf("read the host's certificate: %w", err)
	}
	go func() {
		_, _ = io.Copy(io.Discard, lifeline) // ends, one way or another, with the host
		os.Exit(1)
	}()
	server := &server{kernels: kernels, pulse: (*grid.Pulse)(unsafe.Pointer(&shared[0])), stderr: os.Stderr}
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: link.Handshake,
		Plugins:         plugin.PluginSet{link.Name: &link.Plugin{Service: server}},
		TLSProvider:     func() (*tls.Config, error) { return link.TLS(identity) },
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error, Output: os.Stderr}),
		GRPCServer: func(opts []grpc.ServerOption) *grpc.Server {
			// A standing goroutine keeps the stack that a solver has grown.
			return grpc.NewServer(append(opts, grpc.MaxRecvMsgSize(link.MaxMessage), grpc.NumStreamWorkers(4))...)
		},
	})
	return nil
}
