package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/phasescan/phasescan/coordinator"
	"github.com/phasescan/phasescan/coordinator/rundir"
	"github.com/phasescan/phasescan/internal/access"
	"github.com/phasescan/phasescan/results/web"
	"github.com/phasescan/phasescan/worker"
)

// coordinatorFlags are the flags that run, resume and serve share.
type coordinatorFlags struct {
	listen, advertise string
	web               bool
	webPort           uint16
}

func (f *coordinatorFlags) register(cmd *cobra.Command, listen string) {
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", listen, "let workers and clients in at `ADDR`, such as :7000, or :0 for any port")
	flags.StringVar(&f.advertise, "advertise", "", "the `HOST` or HOST:PORT that access files give (default this machine's name)")
	flags.BoolVar(&f.web, "web", false, "serve a live, read-only page on loopback")
	flags.Uint16Var(&f.webPort, "web-port", 0, "serve that page on this `PORT`")
}

// start starts a coordinator, and says how to join it.
func (f *coordinatorFlags) start(ctx context.Context, config coordinator.Config, plugin string) (*coordinator.Coordinator, error) {
	if _, port, err := net.SplitHostPort(f.listen); f.listen != "" {
		if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
			return nil, usage(fmt.Errorf("--listen takes HOST:PORT or :PORT, not %q", f.listen))
		}
	} else if f.advertise != "" {
		return nil, usage(errors.New("--advertise needs --listen"))
	}
	config.Listen, config.Advertise, config.Kernels, config.Version = f.listen, f.advertise, builtinKernels(), programVersion()
	if f.wantsPage() && !onTerminal() {
		config.Writes = []string{rundir.LinkFile}
	}
	spareCollections()
	c, err := coordinator.Start(ctx, config)
	if err != nil {
		return nil, asUsage(err)
	}
	if f.listen != "" {
		join := []string{"phasescan", "worker", "--access", c.AccessPath(access.Worker)}
		if plugin != "" {
			join = append(join, "--plugin", plugin)
		}
		fmt.Printf("Listening on %s. To add a worker, run this (on another machine, with a copy of the access file):\n  %s\n", c.Address(), shellescape.QuoteCommand(join))
	}
	return c, nil
}

// startPage starts the live page, if it is wanted, and returns what closes it.
func (f *coordinatorFlags) startPage(c *coordinator.Coordinator, dir string) (closePage func(), err error) {
	if !f.wantsPage() {
		return func() {}, nil
	}
	page, err := web.Start(c.WebSource(), int(f.webPort))
	if err != nil {
		return nil, err
	}
	if onTerminal() {
		fmt.Fprintln(os.Stderr, "Live page:", page.Link)
		return func() { _ = page.Close() }, nil
	}
	// The link carries a token, which must stay out of logs.
	if err := c.Dir().Write(rundir.Secret(rundir.LinkFile, []byte(page.Link+"\n"))); err != nil {
		return nil, errors.Join(err, page.Close())
	}
	fmt.Fprintln(os.Stderr, "The live page's link is in", filepath.Join(dir, rundir.LinkFile))
	return func() { _ = page.Close() }, nil
}

func (f *coordinatorFlags) wantsPage() bool { return f.web || f.webPort != 0 }

func onTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }

// drain waits for the shards that are out, unless now has ended.
func drain(now context.Context, c *coordinator.Coordinator) {
	ctx, cancel := context.WithTimeout(now, worker.DrainLimit)
	defer cancel()
	c.Drain(ctx)
}

// logFlags choose the form of a long-lived process's log.
type logFlags struct{ json bool }

func (f *logFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "log-json", false, "log JSON lines in place of key=value lines")
}

func (f *logFlags) logger(to io.Writer, level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if f.json {
		return slog.New(slog.NewJSONHandler(to, options))
	}
	return slog.New(slog.NewTextHandler(to, options))
}
