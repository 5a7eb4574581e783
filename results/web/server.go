package web

import (
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

//go:embed page
var page embed.FS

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
		http: &http.Server{Handler: guard(token, routes(source)), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute},
	}
	go s.http.Serve(listener) //nolint:errcheck // It ends only on Close.
	return s, nil
}

// Close stops the page at once.
func (s *Server) Close() error { return s.http.Close() }

// guard admits requests for a loopback name, on any port since a tunnel changes it,
// whose path starts with the token. A cookie would also go to other users' ports.
func guard(token string, next http.Handler) http.Handler {
	inner := http.StripPrefix("/"+token, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-store")
		given, _, slash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch host := strings.ToLower((&url.URL{Host: r.Host}).Hostname()); {
		case !slices.Contains([]string{"127.0.0.1", "::1", "localhost"}, host):
			http.Error(w, "Open this page as localhost, through an SSH tunnel if it is on another machine.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1:
			http.Error(w, "Open the whole link that phasescan gave. Each start gives a new one.", http.StatusForbidden)
		case !slash:
			http.Redirect(w, r, "/"+token+"/", http.StatusFound)
		default:
			inner.ServeHTTP(w, r)
		}
	})
}

func routes(source Source) http.Handler {
	files, _ := fs.Sub(page, "page")
	a := newAPI(source)
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.Handle("GET /status", handler(a.status))
	mux.Handle("GET /sweeps/{id}/choices", a.onTable(choices))
	mux.Handle("GET /sweeps/{id}/point", a.onTable(a.point))
	mux.Handle("GET /sweeps/{id}/figure/{name}", a.onTable(a.figure))
	mux.Handle("GET /sweeps/{id}/files/{name}", a.onTable(download))
	return mux
}
