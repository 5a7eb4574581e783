// Command toy is the plugin of the cluster tests. Files in the directory $TOY control it:
//
//	gate     points with a larger x than this number wait
//	fail     points with x = 0.5 fail
//	crash    the point x = y = 0.5 ends the process
//	solved   gains a byte for each point solved
package main

import (
	"cmp"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/worker/sdk"
)

func file(name string) string { return filepath.Join(os.Getenv("TOY"), name) }

func exists(name string) bool {
	_, err := os.Stat(file(name))
	return err == nil
}

func gate() float64 {
	text, err := os.ReadFile(file("gate"))
	if err != nil {
		return math.Inf(1)
	}
	limit, _ := strconv.ParseFloat(string(text), 64)
	return limit
}

// solver's column "warmth" counts the points since the last Reset, so that any change in how blocks are cut shows.
type solver struct {
	warmth float64
	solved *os.File
}

func (s *solver) Reset() { s.warmth = 0 }

func (s *solver) Solve(req *kernel.Request, out *kernel.Result) error {
	x, y := req.Point[0].Number, req.Point[1].Number
	for x > gate() {
		if err := req.Progress(); err != nil {
			return err
		}
		time.Sleep(2 * time.Millisecond)
	}
	time.Sleep(time.Duration(req.Point[2].Number * float64(time.Millisecond)))
	if _, err := s.solved.Write([]byte{'.'}); err != nil {
		return err
	}
	switch {
	case x == 0.5 && exists("fail"):
		return errors.New("told to fail")
	case x == 0.5 && y == 0.5 && exists("crash"):
		os.Exit(3)
	case x+y > 1.9:
		return kernel.Outside("the corner")
	}
	s.warmth++
	margin := 0.7 - math.Hypot(x, y)
	copy(out.Values, []float64{margin, 0, s.warmth})
	if out.Error = 1e-12; margin > 0 {
		out.Values[1] = 1
	}
	return nil
}

func main() {
	sdk.Main(kernel.Kernel{
		Description: kernel.Description{
			Name: "toy", Repeatable: true, Version: cmp.Or(os.Getenv("TOY_VERSION"), "1"),
			Params: []kernel.Param{{Name: "x", Required: true}, {Name: "y", Required: true}, {Name: "milliseconds", Default: kernel.Num(0)}},
			Columns: []kernel.Column{
				{Name: "margin"}, {Name: kernel.PhaseColumn, Type: kernel.Category, Levels: []string{"out", "in"}}, {Name: "warmth"},
			},
			Lines:  []kernel.Line{{Name: "circle", Column: "margin", Between: [][2]string{{"out", "in"}}}},
			Blocks: []kernel.BlockRule{{Points: 4}},
		},
		NewSolver: func() kernel.Solver {
			solved, err := os.OpenFile(file("solved"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
			if err != nil {
				panic(err)
			}
			return &solver{solved: solved}
		},
	})
}
