// Package link is what a host and its child agree on besides kernel.proto.
//
// The child inherits two descriptors. PulseFD is a file that it maps, and keeps a
// grid.Pulse in. LifelineFD is a pipe that brings a certificate and its key, as
// PEM ended by a zero byte, and that closes when the host is gone. Both ends
// present that certificate, and trust no other.
package link

import (
	"context"
	"crypto/tls"
	"crypto/x509"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/phasescan/phasescan/internal/access"
	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

// The inherited descriptors.
const (
	PulseFD = 3 + iota
	LifelineFD
)

// PulseSize is the size of a grid.Pulse in bytes.
const PulseSize = 16

// MaxMessage is the most bytes in a message, either way.
const MaxMessage = 1 << 30

// Name is the name of the one plugin in a child.
const Name = "kernels"

// Handshake changes its version whenever the numbering of points or the meaning of a call does.
var Handshake = plugin.HandshakeConfig{ProtocolVersion: 1, MagicCookieKey: "PHASESCAN_KERNEL", MagicCookieValue: "child"}

// Plugin adapts KernelService to go-plugin. A host leaves Service nil.
type Plugin struct {
	plugin.NetRPCUnsupportedPlugin
	Service pb.KernelServiceServer
}

// GRPCServer registers the service.
func (p *Plugin) GRPCServer(_ *plugin.GRPCBroker, s *grpc.Server) error {
	pb.RegisterKernelServiceServer(s, p.Service)
	return nil
}

// GRPCClient returns a pb.KernelServiceClient.
func (*Plugin) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return pb.NewKernelServiceClient(conn), nil
}

// NewIdentity returns a fresh certificate and its key, as PEM. It stands in for
// go-plugin's AutoMTLS, which would make a Python child build a certificate.
func NewIdentity() ([]byte, error) {
	c, err := access.NewCredentials()
	if err != nil {
		return nil, err
	}
	return []byte(c.Certificate + c.Key), nil
}

// TLS returns the configuration of either end.
func TLS(identity []byte) (*tls.Config, error) {
	cert, err := tls.X509KeyPair(identity, identity)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	pool.AddCert(cert.Leaf)
	return &tls.Config{
		Certificates: []tls.Certificate{cert}, RootCAs: pool, ClientCAs: pool, ClientAuth: tls.RequireAndVerifyClientCert,
		ServerName: access.ServerName, MinVersion: tls.VersionTLS13,
	}, nil
}
