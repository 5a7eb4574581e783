package coordinator

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strconv"
	"strings"

	"google.golang.org/grpc"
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

// Network says where a coordinator listens.
type Network struct {
	// Listen is a host and port. With port 0 it is the last one used, if that is
	// free. If Listen is empty, only this process is given access.
	Listen string
	// Advertise is the host, or host and port, that access files give.
	Advertise string
	// Credentials is the path of a file that replaces the directory's own key.
	Credentials string
}

// Endpoint is how a coordinator is reached.
type Endpoint struct {
	config      Network
	dir         *rundir.Dir
	credentials *access.Credentials
	server      *grpc.Server
	local       string // the address for this machine
	advertised  string
}

// listen opens the port, makes the server and tells the directory where it is.
func (e *Endpoint) listen() (_ net.Listener, err error) {
	if e.credentials, err = e.loadCredentials(); err != nil {
		return nil, err
	}
	if e.server, err = e.credentials.NewServer(permits); err != nil {
		return nil, err
	}
	healthpb.RegisterHealthServer(e.server, health.NewServer())
	reflection.Register(e.server)
	listener, err := e.bind()
	if err != nil {
		return nil, err
	}
	if err := e.announce(listener.Addr().(*net.TCPAddr)); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func (e *Endpoint) loadCredentials() (*access.Credentials, error) {
	if e.config.Listen == "" {
		return access.NewCredentials()
	}
	if e.config.Credentials != "" {
		return access.ReadCredentials(e.config.Credentials)
	}
	path := e.dir.Path(rundir.KeyFile)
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
	return credentials, e.dir.Write(rundir.Secret(rundir.KeyFile, credentials.Marshal()))
}

// bind prefers the port of the last start, so that copies of the access files stay good.
func (e *Endpoint) bind() (net.Listener, error) {
	if host, port, _ := net.SplitHostPort(e.config.Listen); port == "0" {
		if old, err := access.Read(e.AccessPath(access.Worker)); err == nil {
			_, port, _ = net.SplitHostPort(old.Address)
			if listener, err := net.Listen("tcp", net.JoinHostPort(host, port)); err == nil {
				return listener, nil
			}
		}
	}
	return net.Listen("tcp", cmp.Or(e.config.Listen, "127.0.0.1:0"))
}

func (e *Endpoint) announce(bound *net.TCPAddr) error {
	port := strconv.Itoa(bound.Port)
	e.local, e.advertised = bound.String(), bound.String()
	if bound.IP.IsUnspecified() {
		host, err := os.Hostname()
		if err != nil {
			return err
		}
		e.local, e.advertised = net.JoinHostPort("127.0.0.1", port), net.JoinHostPort(host, port)
	}
	if _, _, err := net.SplitHostPort(e.config.Advertise); err == nil {
		e.advertised = e.config.Advertise
	} else if e.config.Advertise != "" {
		e.advertised = net.JoinHostPort(strings.Trim(e.config.Advertise, "[]"), port)
	}
	if e.config.Listen != "" {
		var files []rundir.File
		for _, role := range []access.Role{access.Client, access.Worker} {
			files = append(files, rundir.Secret(role.FileName(), e.credentials.Access(role, e.advertised).Marshal()))
		}
		if err := e.dir.Write(files...); err != nil {
			return err
		}
	}
	return e.dir.Claim.Announce(e.advertised, e.credentials.Certificate)
}

// Address is where others reach the coordinator.
func (e *Endpoint) Address() string { return e.advertised }

// AccessPath is the path of a role's access file.
func (e *Endpoint) AccessPath(role access.Role) string { return e.dir.Path(role.FileName()) }

// LocalAccess returns a role's access for this machine.
func (e *Endpoint) LocalAccess(role access.Role) *access.File {
	return e.credentials.Access(role, e.local)
}
