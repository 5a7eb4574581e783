package access

import (
	"context"
	"crypto/tls"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/experimental"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// Both ends must agree on these, so they stand together.
const (
	maxMessage = 64 << 20 // one block's results must fit
	// Pings keep a quiet connection open through firewalls, and find a dead one in about half a minute.
	pingEvery   = 15 * time.Second
	pingTimeout = 20 * time.Second
	// A fixed window spares the ping that gRPC otherwise sends with each message to size it.
	window = 4 << 20
	bearer = "Bearer "
)

// gRPC's own pool has no size between 32 KiB and 1 MiB, where most results lie, and clears a whole buffer for each use.
func init() {
	pool, _ := mem.NewBinaryTieredBufferPool(8, 12, 14, 15, 16, 17, 18, 19, 20) // these exponents are valid
	experimental.SetDefaultBufferPool(pool)
}

// Dial returns a connection to the coordinator, which is made on first use.
func (f *File) Dial() (*grpc.ClientConn, error) {
	pinned, err := Pinned(f.Certificate)
	if err != nil {
		return nil, err
	}
	return grpc.NewClient("passthrough:///"+f.Address,
		grpc.WithTransportCredentials(credentials.NewTLS(pinned)),
		grpc.WithPerRPCCredentials(token(f.Secret)),
		// Clusters set https_proxy for the outside world, where no coordinator is.
		grpc.WithNoProxy(),
		grpc.WithStaticStreamWindowSize(window), grpc.WithStaticConnWindowSize(window),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingEvery, Timeout: pingTimeout}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage)),
	)
}

type token string

func (t token) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": bearer + string(t)}, nil
}

func (token) RequireTransportSecurity() bool { return true }

// NewServer returns a server that demands TLS and a secret on every call.
// permits says whether a role may call a method, given by its full name.
func (c *Credentials) NewServer(permits func(role Role, method string) bool) (*grpc.Server, error) {
	pair, err := c.keyPair()
	if err != nil {
		return nil, err
	}
	check := func(ctx context.Context, method string) error {
		var role Role
		if given := metadata.ValueFromIncomingContext(ctx, "authorization"); len(given) == 1 {
			role = c.role(strings.TrimPrefix(given[0], bearer))
		}
		if role == "" {
			return status.Error(codes.Unauthenticated, "the secret is missing or is not this coordinator's: copy the access file again")
		}
		if !permits(role, method) {
			return status.Errorf(codes.PermissionDenied, "%s does not permit %s", role.FileName(), method)
		}
		return nil
	}
	return grpc.NewServer(
		grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS13})),
		grpc.MaxRecvMsgSize(maxMessage),
		grpc.StaticStreamWindowSize(window), grpc.StaticConnWindowSize(window),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: pingEvery, Timeout: pingTimeout}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingEvery / 3, PermitWithoutStream: true}),
		grpc.WaitForHandlers(true),
		grpc.UnaryInterceptor(func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
			if err := check(ctx, info.FullMethod); err != nil {
				return nil, err
			}
			return handle(ctx, request)
		}),
		grpc.StreamInterceptor(func(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
			if err := check(stream.Context(), info.FullMethod); err != nil {
				return err
			}
			return handle(server, stream)
		}),
	), nil
}
