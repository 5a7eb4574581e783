package table

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
)

// Row is one point of a sweep and its results, which are read by name.
type Row struct {
	Sweep *grid.Sweep
	Point kernel.Point
	// Values has a cell for each of Sweep.Columns.
	Values []float64
	// Error estimates the absolute error of the kernel's main value.
	Error   float64
	Status  Status
	Message string
}

// Number returns the value of a parameter or a column, or NaN if it has none at this point.
// A flag is 0 or 1. It panics if the sweep has nothing of that name, or an array.
func (r Row) Number(name string) float64 {
	if i := r.Sweep.Column(name); i >= 0 {
		if r.Sweep.FieldAt(i).Length > 0 {
			panic(fmt.Sprintf("column %q is an array; read it with Array", name))
		}
		return r.Values[i]
	}
	if v := r.param(name); v.Set && v.Word == "" && len(v.List) == 0 {
		return v.Number
	}
	return math.NaN()
}

// Array returns the numbers of an array column, which are part of Values. It panics if the sweep has no column of that name.
func (r Row) Array(name string) []float64 {
	i := r.Sweep.Column(name)
	if i < 0 {
		panic(fmt.Sprintf("this sweep of %s has no column %q", r.Sweep.Kernel.Name, name))
	}
	end := r.Sweep.FieldAt(i).End()
	return r.Values[i:end:end]
}

// Word returns the word that a parameter or a column, such as phase, has at this point, or else "".
// It panics if the sweep has nothing of that name.
func (r Row) Word(name string) string {
	i := r.Sweep.Column(name)
	if i < 0 {
		return r.param(name).Word
	}
	if levels := Levels(&r.Sweep.Kernel.Columns[r.Sweep.Columns[i]]); len(levels) > 0 && !math.IsNaN(r.Values[i]) {
		return levels[int(r.Values[i])]
	}
	return ""
}

func (r Row) param(name string) kernel.Value {
	i := r.Sweep.Kernel.Param(name)
	if i < 0 {
		panic(fmt.Sprintf("this sweep of %s has no parameter or column %q", r.Sweep.Kernel.Name, name))
	}
	return r.Point[i]
}

// Rows yields every row of t in grid order, or else an error that ends the sequence. The caller may keep the rows.
func Rows(ctx context.Context, t Table) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		s, stopped := t.Sweep(), errors.New("the loop has ended")
		err := t.Scan(ctx, All(s), func(b *Batch) error {
			for i := range b.Len() {
				r := Row{s, s.Point(b.First+int64(i), nil), make([]float64, len(b.Columns)), b.Error[i], b.Status[i], b.Message(i)}
				for c, cells := range b.Columns {
					r.Values[c] = cells[i]
				}
				if !yield(r, nil) {
					return stopped
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, stopped) {
			yield(Row{}, err)
		}
	}
}
