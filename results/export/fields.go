package export

import (
	"slices"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
)

type kind uint8

const (
	number kind = iota
	integer
	flag
	category
)

// field is a column of an export, other than the message. Its cells are all
// float64: NaN where there is no value, and an index into levels for a category.
type field struct {
	name   string
	kind   kind
	levels []string
	// cells returns the field's part of a batch of table.All. It may reuse its slice.
	cells func(*table.Batch) []float64
	// length is that of an array, whose cells come one row after another, and otherwise 0.
	length int
}

const messageField = "message"

// fields returns the parameters, and then the results.
func fields(s *grid.Sweep) []field {
	var all []field
	for i := range s.Kernel.Params {
		p := &s.Kernel.Params[i]
		if a := s.Listed(i); a != nil {
			all = append(all, axisField(p, a))
		} else if s.Formula(i) != "" {
			all = append(all, derivedField(s, i))
		} else if s.Fixed[i].Set {
			all = append(all, fixedField(p, s.Fixed[i]))
		}
	}
	return append(all, resultFields(s)...)
}

func paramKind(p *kernel.Param) kind {
	if p.Shape == kernel.Integer {
		return integer
	}
	return number
}

func axisField(p *kernel.Param, a *grid.Axis) field {
	levels, at := a.Cells()
	f := field{name: p.Name, kind: paramKind(p), levels: levels}
	if levels != nil {
		f.kind = category
	}
	if a.Len() <= grid.MaxListed {
		values := make([]float64, a.Len())
		for i := range values {
			values[i] = at(int64(i))
		}
		at = func(i int64) float64 { return values[i] }
	}
	var cells []float64
	f.cells = func(b *table.Batch) []float64 {
		cells = cells[:0]
		i, run := b.First/a.Stride%a.Len(), a.Stride-b.First%a.Stride
		for len(cells) < b.Len() {
			x := at(i)
			for range min(run, int64(b.Len()-len(cells))) {
				cells = append(cells, x)
			}
			if i, run = i+1, a.Stride; i == a.Len() {
				i = 0
			}
		}
		return cells
	}
	return f
}

func derivedField(s *grid.Sweep, param int) field {
	_, at := s.Cells(param)
	var cells []float64
	return field{name: s.Kernel.Params[param].Name, kind: paramKind(&s.Kernel.Params[param]), cells: func(b *table.Batch) []float64 {
		cells = cells[:0]
		for row := range b.Len() {
			cells = append(cells, at(b.Index(row)))
		}
		return cells
	}}
}

func fixedField(p *kernel.Param, v kernel.Value) field {
	f, x := field{name: p.Name, kind: paramKind(p)}, v.Number
	if v.Word != "" || len(v.List) > 0 {
		f.kind, f.levels, x = category, []string{grid.FormatValue(v, p.Width)}, 0
	}
	var cells []float64
	f.cells = func(b *table.Batch) []float64 {
		if len(cells) < b.Len() {
			cells = slices.Repeat([]float64{x}, b.Len())
		}
		return cells[:b.Len()]
	}
	return f
}

func columnCells(i int) func(*table.Batch) []float64 {
	return func(b *table.Batch) []float64 { return b.Columns[i] }
}

// flatten replaces each array with a field for each of its elements.
func flatten(s *grid.Sweep, fields []field) []field {
	var flat []field
	for _, f := range fields {
		if f.length == 0 {
			flat = append(flat, f)
		}
		for i, first := 0, s.Column(f.name); i < f.length; i++ {
			flat = append(flat, field{name: s.CellName(first + i), cells: columnCells(first + i)})
		}
	}
	return flat
}

func resultFields(s *grid.Sweep) []field {
	kinds := map[kernel.Type]kind{kernel.Number: number, kernel.Flag: flag, kernel.Category: category}
	var all []field
	for c := range s.Fields() {
		f := field{name: c.Name, kind: kinds[c.Type], levels: table.Levels(c.Column), cells: columnCells(c.First), length: c.Length}
		if samples, failed := s.Counts(); s.Spec.Repeat > 0 && (c.Name == samples || c.Name == failed) {
			f.kind = integer
		}
		if c.Length > 0 {
			var cells []float64
			f.cells = func(b *table.Batch) []float64 {
				cells = table.AppendByRow(cells[:0], b.Columns[c.First:c.End()], 0, b.Len())
				return cells
			}
		}
		all = append(all, f)
	}
	var cells []float64
	status := field{name: "status", kind: category, cells: func(b *table.Batch) []float64 {
		cells = cells[:0]
		for _, s := range b.Status {
			cells = append(cells, float64(s))
		}
		return cells
	}}
	for s := range table.Pending + 1 {
		status.levels = append(status.levels, s.String())
	}
	return append(all, field{name: "error", cells: func(b *table.Batch) []float64 { return b.Error }}, status)
}
