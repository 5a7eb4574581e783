package resulttest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
)

type synthetic struct {
	sweep *grid.Sweep
	noise []float64
}

const syntheticBatch = 16384

// Synthetic returns a table of any size that costs almost nothing to read. It has
// a phase, "in" inside a quarter circle, and columns of random numbers.
func Synthetic(tb testing.TB, nx, ny int64, columns int) table.Table {
	tb.Helper()
	d := &kernel.Description{Name: "synthetic", Params: []kernel.Param{{Name: "x"}, {Name: "y"}, {Name: "tol", Default: kernel.Num(1e-9)}}}
	d.Columns = []kernel.Column{{Name: kernel.PhaseColumn, Type: kernel.Category, Levels: []string{"in", "out"}}}
	for i := 1; i < columns; i++ {
		d.Columns = append(d.Columns, kernel.Column{Name: fmt.Sprint("v", i)})
	}
	s, err := grid.New(d, grid.Spec{Axes: []grid.Axis{Range("x", 0, 1, nx), Range("y", 0, 1, ny)}})
	if err != nil {
		tb.Fatal(err)
	}
	t, random := &synthetic{s, make([]float64, 16*syntheticBatch)}, rand.New(rand.NewPCG(1, 2))
	for i := range t.noise {
		t.noise[i] = random.NormFloat64()
	}
	return t
}

func (t *synthetic) Sweep() *grid.Sweep { return t.sweep }

func (t *synthetic) Source() string { return "kernel: synthetic\n" }

func (t *synthetic) Boundaries(context.Context) ([]byte, error) { return nil, nil }

func (t *synthetic) Scan(ctx context.Context, q table.Query, yield func(*table.Batch) error) error {
	status, phases := make([]table.Status, syntheticBatch), make([]float64, syntheticBatch)
	nx, ny := t.sweep.Axes[0].Len(), t.sweep.Axes[1].Len()
	for first := q.First; first < q.End && ctx.Err() == nil; first += syntheticBatch {
		n := min(syntheticBatch, q.End-first)
		noise := func(c int) []float64 { return t.noise[(first+int64(c)*7919)%(15*syntheticBatch):][:n] }
		b := table.Batch{First: first, Status: status[:n], Error: noise(0)}
		for _, c := range q.Columns {
			if b.Columns = append(b.Columns, noise(c)); c > 0 {
				continue
			}
			for i := range n {
				x, y := float64((first+i)/ny)/float64(nx-1), float64((first+i)%ny)/float64(ny-1)
				if phases[i] = 0; x*x+y*y > 0.5 {
					phases[i] = 1
				}
			}
			b.Columns[len(b.Columns)-1] = phases[:n]
		}
		if err := yield(&b); err != nil {
			return err
		}
	}
	return ctx.Err()
}
