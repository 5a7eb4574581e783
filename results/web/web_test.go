package web_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
	rt "github.com/phasescan/phasescan/internal/resulttest"
	"github.com/phasescan/phasescan/results/web"
)

// source holds one sweep, which a test can replace.
type source struct {
	mu    sync.Mutex
	sweep web.Sweep
	table table.Table
}

func (s *source) set(t table.Table, state string, done int64, failures ...web.Failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.table = t
	s.sweep = web.Sweep{ID: "0123abcd", Kernel: t.Sweep().Kernel.Name, State: state, Points: t.Sweep().Len(), Done: done, Failed: int64(len(failures)), Failures: failures}
}

func (s *source) Status(context.Context) (web.Status, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return web.Status{Sweeps: []web.Sweep{s.sweep}, Workers: []web.Worker{{Host: "<i>node</i>", Threads: 2, Points: 1234, Rate: 56.7}}}, nil
}

func (s *source) Table(_ context.Context, id string) (table.Table, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id != s.sweep.ID {
		return nil, errors.New("no such sweep")
	}
	return s.table, nil
}

func start(t *testing.T, s *source) *web.Server {
	t.Helper()
	server, err := web.Start(s, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	return server
}

func magnet(t *testing.T) *rt.Run {
	t.Helper()
	return rt.Start(t, rt.Magnet(), grid.Spec{
		Fixed: []grid.Setting{{Name: "fail", Value: kernel.Num(1.4)}},
		Axes:  []grid.Axis{rt.Range("x", 0, 0.16, 41), rt.Range("y", 0, 1.5, 31)},
	})
}

func fetch(t *testing.T, method, link, host string) (int, string, error) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, link, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return response.StatusCode, string(body), err
}

func TestRequests(t *testing.T) {
	s := &source{}
	s.set(magnet(t).Advance(t, 0, 20), "running", 620)
	link := start(t, s).Link
	parsed, _ := url.Parse(link)
	root, sweep := "http://"+parsed.Host, link+"sweeps/0123abcd/"
	if parsed.Hostname() != "127.0.0.1" || len(parsed.Path) < 26 {
		t.Fatalf("the link is %s", link)
	}
	for _, c := range []struct {
		method, link, host string
		status             int
		body               string
	}{
		{"GET", link, "", 200, "<title>phasescan"},
		{"GET", strings.TrimSuffix(link, "/"), "", 200, "<title>phasescan"},
		{"GET", link + "status", "localhost:9000", 200, `"done":620`},
		{"GET", link + "status", "[::1]:9000", 200, `"done":620`},
		{"GET", link + "status", "rebound.invalid", 403, "as localhost"},
		{"GET", link + "status", "localhost.invalid:80", 403, "as localhost"},
		{"GET", root + "/", "", 403, "whole link"},
		{"GET", root + "/status", "", 403, "whole link"},
		{"GET", link[:len(link)-2] + "/status", "", 403, "whole link"},
		{"POST", link + "status", "", 405, ""},
		{"GET", link + "sweeps/other/choices", "", 404, "no such sweep"},
		{"GET", sweep + "choices", "", 200, `"values":["0","0.004"`},
		{"GET", sweep + "figure/diagram.svg?value=depth", "", 200, ">depth<"},
		{"GET", sweep + "figure/diagram.pdf", "", 200, "%PDF"},
		{"GET", sweep + "figure/diagram.gif", "", 404, ".png"},
		{"GET", sweep + "figure/diagram.png?at=y%3D7", "", 400, "not on the grid"},
		{"GET", sweep + "point?across=a&down=0", "", 400, "numbers"},
		{"GET", sweep + "point?across=NaN&down=0", "", 200, "[]"},
		{"GET", sweep + "files/results.csv", "", 200, "pending"},
		{"GET", sweep + "files/results.parquet", "", 200, "PAR1"},
		{"GET", sweep + "files/results.npz", "", 200, "NUMPY"},
		{"GET", sweep + "files/sweep.yaml", "", 200, "kernel: magnet"},
		{"GET", sweep + "files/boundaries.csv", "", 404, "finished"},
		{"GET", sweep + "files/client.access", "", 404, ""},
	} {
		if status, body, err := fetch(t, c.method, c.link, c.host); err != nil || status != c.status || !strings.Contains(body, c.body) {
			t.Errorf("%s %s as %q: %d %.100q %v", c.method, c.link, c.host, status, body, err)
		}
	}

	var cells [][2]string
	_, body, _ := fetch(t, "GET", sweep+"point?across=0.15&down=0.8", "")
	if err := json.Unmarshal([]byte(body), &cells); err != nil || cells[0][0] != "x" || cells[3] != [2]string{"phase", "stable_retrieval"} {
		t.Errorf("the pointer is over %s", body)
	}
}

func TestArraysOnThePage(t *testing.T) {
	s := &source{}
	s.set(rt.Sweep(t, rt.Rays(4), rt.List("slope", 5)), "done", 1)
	sweep := start(t, s).Link + "sweeps/0123abcd/"
	for path, want := range map[string]string{
		"choices":                   `"columns":["y","end","y_error","t","error"],"arrays":["y","y_error","t"]`,
		"figure/diagram.svg":        ">index<",
		"point?across=0.5&down=0.5": `["y[0]","0"],["y[3]","15"],["end","15"]`,
	} {
		if _, body, err := fetch(t, "GET", sweep+path, ""); err != nil || !strings.Contains(body, want) {
			t.Errorf("%s gives %.200q, %v", path, body, err)
		}
	}
}

// broken fails after its rows.
type broken struct{ table.Table }

func (b broken) Scan(ctx context.Context, q table.Query, yield func(*table.Batch) error) error {
	return errors.Join(b.Table.Scan(ctx, q, yield), errors.New("the disk is gone"))
}

func TestBrokenDownloadIsNotWhole(t *testing.T) {
	s := &source{}
	s.set(broken{rt.Synthetic(t, 100, 100, 3)}, "done", 10000)
	if _, body, err := fetch(t, "GET", start(t, s).Link+"sweeps/0123abcd/files/results.csv", ""); err == nil {
		t.Errorf("%d bytes arrived with no error", len(body))
	}
}
