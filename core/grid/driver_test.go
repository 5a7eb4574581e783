package grid

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/phasescan/phasescan/core/kernel"
)

// counter gives the number of points since its last Reset, unless misbehave fails.
type counter struct {
	warm      float64
	misbehave func(b float64, req *kernel.Request, out *kernel.Result) error
}

func (c *counter) Reset() { c.warm = 0 }

func (c *counter) Solve(req *kernel.Request, out *kernel.Result) error {
	c.warm++
	out.Values[0] = c.warm
	return c.misbehave(req.Point[1].Number, req, out)
}

func drive(ctx context.Context, s *Sweep, task Task, misbehave func(float64, *kernel.Request, *kernel.Result) error) (*Rows, error) {
	return NewDriver(s, func() kernel.Solver { return &counter{misbehave: misbehave} }).Solve(ctx, task)
}

func behave(float64, *kernel.Request, *kernel.Result) error { return nil }

func TestAFaultCostsOnePointAndTheWarmStart(t *testing.T) {
	s := mustNew(t, model(), span("b", 8))
	for want, misbehave := range map[string]func(*kernel.Result) error{
		"outside outside the model's domain: too far": func(*kernel.Result) error { return kernel.Outside("too far") },
		"failed no convergence":                       func(*kernel.Result) error { return errors.New("no convergence") },
		"failed panic: broken (in ":                   func(*kernel.Result) error { panic("broken") },
		"failed the kernel gave y = NaN":              func(out *kernel.Result) error { out.Values[0] = math.NaN(); return nil },
		"failed the kernel gave y = +Inf":             func(out *kernel.Result) error { out.Values[0] = math.Inf(1); return nil },
		"failed column flag holds 2":                  func(out *kernel.Result) error { out.Values[3] = 2; return nil },
	} {
		rows, err := drive(t.Context(), s, Task{Count: 2}, func(b float64, _ *kernel.Request, out *kernel.Result) error {
			if b != 1 {
				return nil
			}
			out.Error = 1
			return misbehave(out)
		})
		if err != nil || s.CheckRows(rows.Pack(), 8) != nil {
			t.Fatal(err, s.CheckRows(rows.Pack(), 8))
		}
		status, message := rows.StatusAt(1)
		if got := fmt.Sprint(rows.Values[0], rows.ErrorAt(1), rows.Count(OK), status, " ", message); !strings.HasPrefix(got, "[1 NaN 1 2 1 2 3 4] NaN 7 "+want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSkippedOmittedAndListedPoints(t *testing.T) {
	s := mustNew(t, model(), span("b", 8))
	for want, task := range map[string]Task{
		"[1 NaN 1 2] [{1 failed crashed}]": {First: 1, Count: 1, Skip: []Fault{{1, Failed, "crashed"}}},
		"[1 NaN 2 3] []":                   {First: 1, Count: 1, Omit: []byte{0b10}},
		"[1 1] []":                         {Points: []kernel.Point{s.Point(0, nil), s.Point(1, nil)}},
	} {
		rows, err := drive(t.Context(), s, task, behave)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(rows.Values[0], rows.Faults); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestMalformedTasksAreRefused(t *testing.T) {
	s := mustNew(t, model(), span("b", 8))
	for _, task := range []Task{{}, {First: -1, Count: 1}, {First: 1, Count: 2}, {First: 1, Count: math.MaxInt64},
		{Count: 1, Skip: []Fault{{4, Failed, ""}}}, {Points: []kernel.Point{{}}}, {Points: []kernel.Point{s.Fixed}}} {
		if _, err := drive(t.Context(), s, task, behave); err == nil {
			t.Errorf("%+v was solved", task)
		}
	}
}

func TestLongMessagesEndATaskAtABlockBoundary(t *testing.T) {
	s := mustNew(t, model(), span("b", 4000))
	rows, err := drive(t.Context(), s, Task{Count: 1000}, func(b float64, _ *kernel.Request, _ *kernel.Result) error {
		return errors.New(fmt.Sprint(b, strings.Repeat("é", 5000)))
	})
	if err != nil || rows.Len() == 0 || rows.Len() > 1000 || rows.Len()%4 != 0 || s.CheckRows(rows.Pack(), rows.Len()) != nil {
		t.Errorf("%d rows, error %v", rows.Len(), err)
	}
}

func TestCancellationIsAnErrorAndNotAFailedPoint(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := drive(ctx, mustNew(t, model(), span("b", 4)), Task{Count: 1}, func(_ float64, req *kernel.Request, _ *kernel.Result) error {
		cancel()
		return req.Progress()
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func breakDown() { panic("broken") }

func TestNothingIsLeftOverFromEarlierPointsOrTasks(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := mustNew(t, model(), span("b", 24))
		var plan []int
		newDriver := func() (driver *Driver) {
			return NewDriver(s, func() kernel.Solver {
				return &counter{misbehave: func(b float64, _ *kernel.Request, out *kernel.Result) error {
					if !math.IsNaN(out.Error) || out.Tables != nil || driver.Pulse.Row != uint64(b)+1 {
						return errors.New("the driver is out of step")
					}
					switch out.Values[0] += 100 * b; plan[int(b)] {
					case 1:
						return kernel.Outside("far")
					case 2:
						breakDown()
					case 3:
						out.Values[0] = math.Inf(1)
					case 4:
						out.Error = b
					case 5:
						out.Tables = make([]kernel.Detail, 1)
					}
					return nil
				}}
			})
		}
		used, task := newDriver(), Task{Count: s.Blocks()}
		for range 2 {
			plan = rapid.SliceOfN(rapid.IntRange(0, 20), 24, 24).Draw(r, "plan")
			got, want := fmt.Sprintln(used.Solve(t.Context(), task)), fmt.Sprintln(newDriver().Solve(t.Context(), task))
			if got != want || strings.Contains(got, "out of step") {
				r.Fatalf("got\n%swant\n%s", got, want)
			}
		}
	})
}

func TestRepeatedFaultsPackIntoStreaks(t *testing.T) {
	s := mustNew(t, model(), span("b", 4000))
	rows, err := drive(t.Context(), s, Task{Count: 1000}, func(b float64, _ *kernel.Request, _ *kernel.Result) error {
		if b == 10 {
			return nil
		}
		return errors.New(strings.Repeat("x", 1000))
	})
	if err != nil {
		t.Fatal(err)
	}
	p, part := rows.Pack(), new(Rows)
	p.Extract(part, []int{0}, 9, 12)
	if p.Len != 4000 || len(p.Faults) != 2 || p.Bytes() > 8000 || fmt.Sprint(p.Unpack()) != fmt.Sprint(rows) || fmt.Sprint(part.Faults) != fmt.Sprint(rows.Slice(9, 12).Faults) {
		t.Errorf("%d rows and %d streaks take %d bytes, or come back changed", p.Len, len(p.Faults), p.Bytes())
	}
}

type square struct{}

func (square) Reset() {}

func (square) Solve(req *kernel.Request, out *kernel.Result) error {
	out.Values[0] = req.Point[1].Number * req.Point[1].Number
	return nil
}

func BenchmarkDriver(b *testing.B) {
	d := model()
	d.Columns, d.Blocks = d.Columns[:1], []kernel.BlockRule{{Points: 4096}}
	s := mustNew(b, d, span("b", 1<<16))
	driver := NewDriver(s, func() kernel.Solver { return square{} })
	for b.Loop() {
		if _, err := driver.Solve(b.Context(), Task{Count: s.Blocks()}); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(s.Len()), "ns/point")
}
