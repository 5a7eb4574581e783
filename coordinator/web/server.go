package web

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"time"
)

// Server is a running page.
type Server struct {
	// Link carries the token. Print it only to a terminal, or save it with mode 0600.
	Link string

	http *http.Server
}

// Start serves the page on a port of 127.0.0.1. Port 0 takes a free one.
func Start(source Source, port int) (*Server, error) {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, fmt.Errorf("web page: %w", err)
	}
	token := rand.Text()
	s := &Server{
		Link: fmt.Sprintf("http://%s/%s/", listener.Addr(), token),
		http: &http.Server{Handler: http.NotFoundHandler(), ReadHeaderTimeout: 10 * time.Second},
	}
	go s.http.Serve(listener) //nolint:errcheck // It ends only on Close.
	return s, nil
}

// Close stops the page at once.
func (s *Server) Close() error { return s.http.Close() }
