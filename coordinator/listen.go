package coordinator

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"

	"github.com/phasescan/phasescan/coordinator/rundir"
	"github.com/phasescan/phasescan/internal/access"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

func permits(role access.Role, method string) bool {
	switch {
	case strings.HasPrefix(method, "/"+healthpb.Health_ServiceDesc.ServiceName+"/"):
		return true
	case method == pb.WorkService_Work_FullMethodName:
		return role == access.Worker
	}
	return role == access.Client
}

// listen opens the port, makes the server and tells the directory where it is.
func (c *Coordinator) listen() (_ net.Listener, err error) {
	if c.credentials, err = c.loadCredentials(); err != nil {
		return nil, err
	}
	if c.server, err = c.credentials.NewServer(permits); err != nil {
		return nil, err
	}
	pb.RegisterSweepServiceServer(c.server, sweepService{c: c})
	pb.RegisterWorkServiceServer(c.server, workService{c: c})
	healthpb.RegisterHealthServer(c.server, health.NewServer())
	reflection.Register(c.server)

	listener, err := c.bind()
	if err != nil {
		return nil, err
	}
	if err := c.announce(listener.Addr().(*net.TCPAddr)); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func (c *Coordinator) loadCredentials() (*access.Credentials, error) {
	if c.config.Listen == "" {
		return access.NewCredentials()
	}
	if c.config.Credentials != "" {
		return access.ReadCredentials(c.config.Credentials)
	}
	path := filepath.Join(c.config.Dir, rundir.KeyFile)
	credentials, err := access.ReadCredentials(path)
	if !errors.Is(err, fs.ErrNotExist) {
		if err != nil {
			err = fmt.Errorf("%w (or delete it, and copy the new access files to the workers)", err)
		}
		return credentials, err
	}
	if credentials, err = access.NewCredentials(); err != nil {
		return nil, err
	}
	return credentials, c.dir.Write(rundir.Secret(rundir.KeyFile, credentials.Marshal()))
}

// bind prefers the port of the last start, so that copies of the access files stay good.
func (c *Coordinator) bind() (net.Listener, error) {
	if host, port, _ := net.SplitHostPort(c.config.Listen); port == "0" {
		if old, err := access.Read(c.AccessPath(access.Worker)); err == nil {
			_, port, _ = net.SplitHostPort(old.Address)
			if listener, err := net.Listen("tcp", net.JoinHostPort(host, port)); err == nil {
				return listener, nil
			}
		}
	}
	return net.Listen("tcp", cmp.Or(c.config.Listen, "127.0.0.1:0"))
}

func (c *Coordinator) announce(bound *net.TCPAddr) error {
	port := strconv.Itoa(bound.Port)
	c.local, c.advertised = bound.String(), bound.String()
	if bound.IP.IsUnspecified() {
		host, err := os.Hostname()
		if err != nil {
			return err
		}
		c.local, c.advertised = net.JoinHostPort("127.0.0.1", port), net.JoinHostPort(host, port)
	}
	if _, _, err := net.SplitHostPort(c.config.Advertise); err == nil {
		c.advertised = c.config.Advertise
	} else if c.config.Advertise != "" {
		c.advertised = net.JoinHostPort(strings.Trim(c.config.Advertise, "[]"), port)
	}
	if c.config.Listen != "" {
		var files []rundir.File
		for _, role := range []access.Role{access.Client, access.Worker} {
			files = append(files, rundir.Secret(role.FileName(), c.credentials.Access(role, c.advertised).Marshal()))
		}
		if err := c.dir.Write(files...); err != nil {
			return err
		}
	}
	return c.dir.Claim.Announce(c.advertised, c.credentials.Certificate)
}

// Address is where others reach the coordinator.
func (c *Coordinator) Address() string { return c.advertised }

// AccessPath is the path of a role's access file.
func (c *Coordinator) AccessPath(role access.Role) string {
	return filepath.Join(c.config.Dir, role.FileName())
}

// LocalAccess returns a role's access for this machine.
func (c *Coordinator) LocalAccess(role access.Role) *access.File {
	return c.credentials.Access(role, c.local)
}
