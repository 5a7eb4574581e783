package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
	"github.com/phasescan/phasescan/worker/internal/link"
)

// startTimeout allows for a Python plugin's imports from a busy network file system.
const startTimeout = 5 * time.Minute

// child is one process.
type child struct {
	cmd      *exec.Cmd
	plugin   *plugin.Client
	client   pb.KernelServiceClient
	pulse    *os.File
	lifeline *os.File
	output   tail
	stopped  chan struct{}

	kernels    []*kernel.Description
	pointsOnly bool
	stall      time.Duration // as the plugin states it, or 0

	open  string // the ID of the open sweep
	notes []string
}

func startChild(ctx context.Context, options Options) (*child, error) {
	name := cmp.Or(options.Plugin, "the built-in kernels")
	c := &child{stopped: make(chan struct{})}
	c.output.next = options.Output
	code, err := newFingerprint(options.Plugin)
	if err != nil {
		return nil, err
	}
	if c.cmd, err = command(options.Plugin); err != nil {
		return nil, err
	}
	if err = c.launch(ctx); err == nil {
		err = c.describe(ctx, code)
	}
	if err != nil {
		c.stop()
		if said := c.output.String(); said != "" && errors.Is(err, errNoHandshake) {
			err = errors.New(said)
		}
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("start %s: %w", name, err))
	}
	return c, nil
}

var errNoHandshake = errors.New("it does not answer as a phasescan plugin")

// inherit makes the descriptors that package link describes, and returns the child's end of the lifeline.
func (c *child) inherit(dir string, identity []byte) (theirs *os.File, err error) {
	if c.pulse, err = os.CreateTemp(dir, "pulse"); err != nil {
		return nil, err
	}
	if _, err = c.pulse.Write(make([]byte, link.PulseSize)); err != nil {
		return nil, err
	}
	if theirs, c.lifeline, err = os.Pipe(); err != nil {
		return nil, err
	}
	if _, err = c.lifeline.Write(append(identity, 0)); err != nil {
		return nil, errors.Join(err, theirs.Close())
	}
	c.cmd.ExtraFiles = []*os.File{c.pulse, theirs}
	return theirs, nil
}

func (c *child) launch(ctx context.Context) error {
	// The directory is needed only until the connection stands, so a killed worker leaves nothing.
	dir, err := os.MkdirTemp(socketParent(), "phasescan")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	identity, err := link.NewIdentity()
	if err != nil {
		return err
	}
	config, err := link.TLS(identity)
	if err != nil {
		return err
	}
	theirs, err := c.inherit(dir, identity)
	if err != nil {
		return err
	}
	defer theirs.Close()
	c.cmd.Env = append(c.cmd.Env, plugin.EnvUnixSocketDir+"="+dir)
	c.plugin = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig: link.Handshake, Plugins: plugin.PluginSet{link.Name: &link.Plugin{}},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC}, TLSConfig: config,
		Cmd: c.cmd, SkipHostEnv: true, StartTimeout: startTimeout,
		Stderr: &c.output, Logger: hclog.NewNullLogger(),
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithIdleTimeout(0),
			grpc.WithStaticStreamWindowSize(1 << 24), grpc.WithStaticConnWindowSize(1 << 24),
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(link.MaxMessage)),
		},
	})
	return c.connect(ctx)
}

// socketParent returns a temporary directory whose path leaves room in a socket's address.
func socketParent() string {
	if dir := os.TempDir(); len(dir) <= 60 {
		return dir
	}
	return "/tmp"
}

func (c *child) connect(ctx context.Context) error {
	started := make(chan error)
	go func() {
		// The signal at a parent's death comes when the thread that spawned the child ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		_, err := c.plugin.Start()
		started <- err
		<-c.stopped
	}()
	// A child that is still starting leaves when its lifeline closes.
	defer context.AfterFunc(ctx, func() { _ = c.lifeline.Close() })()
	if err := <-started; err != nil {
		if c.cmd.Process == nil {
			return err
		}
		first, _, _ := strings.Cut(err.Error(), "\n")
		return fmt.Errorf("%w (%s)", errNoHandshake, strings.TrimRight(first, ": "))
	}
	protocol, err := c.plugin.Client()
	if err != nil {
		return err
	}
	raw, err := protocol.Dispense(link.Name)
	if err != nil {
		return err
	}
	c.client = raw.(pb.KernelServiceClient)
	return protocol.Ping()
}

func (c *child) describe(ctx context.Context, code *fingerprint) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	reply, err := c.client.Describe(ctx, &pb.DescribeRequest{})
	if err != nil {
		return err
	}
	suffix, err := code.suffix(reply.GetFiles())
	if err != nil {
		return err
	}
	c.pointsOnly, c.stall = reply.GetPointsOnly(), time.Duration(min(max(reply.GetStallSeconds(), 0), 1e9)*float64(time.Second))
	for _, m := range reply.GetKernels() {
		d := m.Decode()
		if err := grid.CheckDescription(d); err != nil {
			return err
		}
		if c.pointsOnly {
			d.Blocks = nil
		}
		d.Version = strings.TrimPrefix(d.Version+suffix, "+")
		c.kernels = append(c.kernels, d)
	}
	c.output.reset()
	return nil
}

// kill ends the child and whatever it started, even if they are frozen.
func (c *child) kill() {
	// Once the child has been reaped, its id may be another's.
	if c.cmd.Process != nil && !c.plugin.Exited() {
		_ = syscall.Kill(-c.cmd.Process.Pid, syscall.SIGKILL) // fails only if they are gone
	}
}

// stop ends the child, frees what it held, and says how it ended.
func (c *child) stop() string {
	if c.plugin != nil {
		c.kill()
		c.plugin.Kill()
	}
	close(c.stopped)
	_, _ = c.pulse.Close(), c.lifeline.Close() // nothing in them is needed any more
	how := fmt.Sprintf("died (%v)", c.cmd.ProcessState)
	if said := c.output.String(); said != "" {
		how += ": " + said
	}
	return how
}
