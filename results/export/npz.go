package export

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
	"github.com/phasescan/phasescan/internal/replace"
)

// npz is the plan of an archive of arrays.
type npz struct {
	members  []*member
	prefixes [][]byte // of each member: all of it, or the header of cells that come later
}

// add plans an array that has this many bytes after its prefix.
func (z *npz) add(name string, prefix []byte, rest int64) *member {
	m := &member{name: name + ".npy", size: int64(len(prefix)) + rest}
	z.members, z.prefixes = append(z.members, m), append(z.prefixes, prefix)
	return m
}

func (z *npz) addStrings(name string, texts []string, shape ...int64) {
	z.add(name, npyStrings(texts, shape...), 0)
}

func (z *npz) addFixed(s *grid.Sweep) {
	for i, v := range s.Fixed {
		p := &s.Kernel.Params[i]
		f, cells, shape := field{kind: paramKind(p)}, v.List, []int64{int64(len(v.List))}
		switch {
		case !v.Set:
			continue
		case v.Word != "":
			z.addStrings(p.Name, []string{v.Word})
			continue
		case len(v.List) == 0:
			cells, shape = []float64{v.Number}, nil
		case p.Width == kernel.Square:
			side := int64(math.Sqrt(float64(len(v.List))))
			shape = []int64{side, side}
		case p.Width > 0:
			shape = []int64{int64(len(v.List) / p.Width), int64(p.Width)}
		}
		z.add(p.Name, appendNpy(npyHeader(npyType(f.kind), shape...), &f, cells), 0)
	}
}

// addAxis returns the function that writes the cells of an axis.
func (z *npz) addAxis(ctx context.Context, s *grid.Sweep, a *grid.Axis) func() error {
	if !a.Numeric() {
		texts := make([]string, a.Len())
		for i := range texts {
			texts[i] = a.Text(int64(i))
		}
		z.addStrings(a.Name, texts, a.Len())
		return ctx.Err
	}
	f := field{kind: integer}
	if len(a.Members) == 0 {
		f.kind = paramKind(&s.Kernel.Params[a.Param])
	}
	m := z.add(a.Name, npyHeader(npyType(f.kind), a.Len()), a.Len()*npySize(f.kind))
	return func() (err error) {
		var out []byte
		cells := make([]float64, min(a.Len(), writeBuffer/8))
		for first := int64(0); first < a.Len() && err == nil; first += int64(len(cells)) {
			cells = cells[:min(int64(len(cells)), a.Len()-first)]
			for i := range cells {
				cells[i] = a.At(first + int64(i)).Number
			}
			out = appendNpy(out[:0], &f, cells)
			if _, err = m.Write(out); err == nil {
				err = ctx.Err()
			}
		}
		return err
	}
}

// addResults returns the function that writes the cells of all results, reading t once.
func (z *npz) addResults(ctx context.Context, t table.Table) func() error {
	s := t.Sweep()
	shape := make([]int64, len(s.Axes))
	for i := range shape {
		shape[i] = s.Axes[i].Len()
	}
	results := resultFields(s)
	for _, param := range s.Derived() {
		f := derivedField(s, param)
		f.kind = number // which alone has room for NaN
		results = append(results, f)
	}
	members := make([]*member, len(results))
	for i, f := range results {
		shape, cells := shape, s.Len()
		if f.length > 0 {
			shape, cells = append(slices.Clip(shape), int64(f.length)), cells*int64(f.length)
		}
		members[i] = z.add(f.name, npyHeader(npyType(f.kind), shape...), cells*npySize(f.kind))
		if f.kind == category {
			z.addStrings(f.name+"_levels", append(slices.Clone(f.levels), ""), int64(len(f.levels)+1))
		}
	}
	var out []byte
	return func() error {
		return scanAll(ctx, t, func(b *table.Batch) error {
			for i, m := range members {
				out = appendNpy(out[:0], &results[i], results[i].cells(b))
				if _, err := m.Write(out); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

func writeNPZ(ctx context.Context, t table.Table, w *replace.Draft) error {
	s := t.Sweep()
	var z npz
	var fills []func() error
	z.addStrings("sweep_yaml", []string{t.Source()})
	z.addStrings("axes", s.AxisNames(), int64(len(s.Axes)))
	z.addFixed(s)
	for i := range s.Axes {
		fills = append(fills, z.addAxis(ctx, s, &s.Axes[i]))
		for m := range s.Axes[i].Members {
			fills = append(fills, z.addAxis(ctx, s, &s.Axes[i].Members[m]))
		}
	}
	fills = append(fills, z.addResults(ctx, t))
	for i, m := range z.members {
		if slices.ContainsFunc(z.members[:i], func(other *member) bool { return other.name == m.name }) {
			return fmt.Errorf("two arrays would be named %s; export to .parquet or .csv instead", m.name)
		}
	}
	scratch, err := w.Scratch()
	if err != nil {
		return err
	}
	defer scratch.Close()
	return writeZip(ctx, w, scratch, z.members, func() error {
		for i, m := range z.members {
			if _, err := m.Write(z.prefixes[i]); err != nil {
				return err
			}
		}
		for _, fill := range fills {
			if err := fill(); err != nil {
				return err
			}
		}
		return nil
	})
}
