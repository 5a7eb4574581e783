// Package reuse copies points from stored sweeps into a new one. A point is copied if the
// kernel's version and every parameter are exactly equal, and its source has all the columns.
package reuse

import (
	"context"
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/phasescan/phasescan/coordinator/span"
	"github.com/phasescan/phasescan/coordinator/store"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
)

// Source finds the points of one sweep among the results of another.
type Source struct {
	stored  *store.Sweep
	columns []int // in the source, of each of the sweep's
	base    int64 // the part of a source index that the sweep's fixed values give
	// offsets gives, for a value of each of the sweep's axes, its part of a source index, or -1.
	offsets []func(kernel.Value) int64
}

// Sources returns those of the candidates that have g's kernel version, settings and columns.
func Sources(g *grid.Sweep, candidates []*store.Sweep) (found []*Source) {
	for _, stored := range candidates {
		if r := newSource(g, stored); r != nil {
			found = append(found, r)
		}
	}
	return found
}

func newSource(g *grid.Sweep, stored *store.Sweep) *Source {
	from := stored.Sweep()
	if from.Kernel.Name != g.Kernel.Name || from.Kernel.Version != g.Kernel.Version || len(from.Fixed) != len(g.Fixed) {
		return nil
	}
	r := &Source{stored: stored, offsets: make([]func(kernel.Value) int64, len(g.Axes))}
	for _, c := range g.Columns {
		r.columns = append(r.columns, from.Column(g.Kernel.Columns[c].Name))
	}
	if slices.Contains(r.columns, -1) {
		return nil
	}
	for p, value := range g.Fixed {
		offset := offsetIn(from, p)
		if axis := g.Axis(g.Kernel.Params[p].Name); axis >= 0 {
			r.offsets[axis] = offset
		} else if at := offset(value); at >= 0 {
			r.base += at
		} else {
			return nil
		}
	}
	return r
}

func equalValues(a, b kernel.Value) bool {
	return a.Set == b.Set && a.Number == b.Number && a.Word == b.Word && slices.Equal(a.List, b.List)
}

// offsetIn returns the function from a value of parameter p to its part of an index of g, or to -1 if g lacks that very value.
func offsetIn(g *grid.Sweep, p int) func(kernel.Value) int64 {
	a := &grid.Axis{Values: []kernel.Value{g.Fixed[p]}}
	if axis := g.Axis(g.Kernel.Params[p].Name); axis >= 0 {
		a = &g.Axes[axis]
	}
	type key struct {
		number float64
		word   string
	}
	listed := make(map[key]int64, len(a.Values))
	for i, v := range a.Values {
		listed[key{v.Number, v.Word}] = int64(i)
	}
	direction := math.Copysign(1, a.To-a.From)
	return func(v kernel.Value) int64 {
		i := listed[key{v.Number, v.Word}]
		if len(listed) == 0 {
			// On a linear range, the first guess is nearly always right.
			guess := math.Round((v.Number - a.From) / (a.To - a.From) * float64(a.Count-1))
			if i = int64(min(max(guess, 0), float64(a.Count-1))); a.At(i).Number != v.Number {
				i = int64(sort.Search(int(a.Count-1), func(i int) bool { return direction*a.At(int64(i)).Number >= direction*v.Number }))
			}
		}
		if !equalValues(a.At(i), v) {
			return -1
		}
		return i * a.Stride
	}
}

// index returns the source's index of the point of g with this one, or -1.
func (r *Source) index(g *grid.Sweep, index int64) int64 {
	sum := r.base
	for axis, offset := range r.offsets {
		at := offset(g.Axes[axis].At(g.Coordinate(index, axis)))
		if at < 0 {
			return -1
		}
		sum += at
	}
	return sum
}

// Known is the rows of a shard that other sweeps hold.
type Known struct {
	Omit   []byte // a bit for each, as in grid.Task.Omit
	values grid.Rows
}

func (k *Known) has(row int) bool { return grid.Task{Omit: k.Omit}.Omits(row) }

// Look looks the points of some blocks of g up in its sources. Failed points are not
// worth copying. Even after an error, the result is good for the rows that it has.
func Look(ctx context.Context, g *grid.Sweep, blocks span.Span, sources []*Source) (_ *Known, err error) {
	start := g.Start(blocks.First)
	indices := make([]int64, g.Start(blocks.End)-start)
	k := &Known{Omit: make([]byte, (len(indices)+7)/8), values: grid.Rows{Errors: make([]float64, len(indices))}}
	for range g.Columns {
		k.values.Values = append(k.values.Values, make([]float64, len(indices)))
	}
	for _, r := range sources {
		for row := range indices {
			if indices[row] = -1; !k.has(row) {
				indices[row] = r.index(g, g.Index(start+int64(row)))
			}
		}
		err = errors.Join(err, r.stored.Lookup(ctx, indices, func(row int, from *grid.Rows, at int) {
			status, message := from.StatusAt(at)
			if status == grid.Failed {
				return
			}
			k.Omit[row/8] |= 1 << (row % 8)
			k.values.Errors[row] = from.ErrorAt(at)
			for i, column := range r.columns {
				k.values.Values[i][row] = from.Values[column][at]
			}
			if status != grid.OK {
				k.values.Faults = append(k.values.Faults, grid.Fault{Row: row, Status: status, Message: message})
			}
		}))
	}
	return k, err
}

// Fill puts the known rows in the gaps that the worker left for them. A nil Known has none.
func (k *Known) Fill(shard *store.Shard) {
	if k == nil || !slices.ContainsFunc(k.Omit, func(bits byte) bool { return bits != 0 }) {
		return
	}
	rows := shard.Rows.Unpack()
	if len(rows.Errors) == 0 {
		rows.Errors = slices.Repeat([]float64{math.NaN()}, rows.Len())
	}
	for row := range rows.Len() {
		if k.has(row) {
			shard.Reused++
			rows.Errors[row] = k.values.Errors[row]
			for i, cells := range rows.Values {
				cells[row] = k.values.Values[i][row]
			}
		}
	}
	rows.Faults = slices.DeleteFunc(rows.Faults, func(f grid.Fault) bool { return k.has(f.Row) })
	for _, f := range k.values.Faults {
		if f.Row < rows.Len() {
			rows.Faults = append(rows.Faults, f)
		}
	}
	slices.SortFunc(rows.Faults, func(a, b grid.Fault) int { return a.Row - b.Row })
	shard.Rows = rows.Pack()
}
