package figure

import (
	"cmp"
	"context"
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
	"github.com/phasescan/phasescan/results/lines"
)

// sweepLines is the content of boundaries.csv, indexed for drawing.
type sweepLines struct {
	refined bool
	// curves are by the grid index of their plane's first point, and marks by their row of the grid, ascending.
	curves map[int64][]lines.Curve
	marks  map[row][]mark
}

// row is the line of grid points along an axis, from the index at which its coordinate is 0.
type row struct {
	axis  int
	start int64
}

// mark is a line where it crosses a row.
type mark struct {
	*lines.Vertex
	line string
	at   float64
}

func readLines(ctx context.Context, t table.Table, v *view) (*sweepLines, error) {
	content, err := t.Boundaries(ctx)
	if err != nil {
		return nil, err
	}
	curves, err := lines.Parse(v.sweep, content)
	if err != nil {
		return nil, err
	}
	l := &sweepLines{refined: content != nil, curves: map[int64][]lines.Curve{}, marks: map[row][]mark{}}
	for _, c := range curves {
		if plane, ok := v.indexOf(c.Vertices[0].Point, v.layout.Plane...); ok {
			l.curves[plane] = append(l.curves[plane], c)
		}
		for i := range c.Vertices {
			vertex := &c.Vertices[i]
			if i > 0 && slices.EqualFunc(vertex.Point, c.Vertices[0].Point, func(a, b kernel.Value) bool { return a.Number == b.Number }) {
				continue // A closed curve repeats its first point.
			}
			for _, axis := range v.layout.Plane {
				if start, ok := v.indexOf(vertex.Point, axis); ok {
					r := row{axis, start}
					l.marks[r] = append(l.marks[r], mark{vertex, c.Line, vertex.Point[v.axes[axis].Param].Number})
				}
			}
		}
	}
	for _, marks := range l.marks {
		slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(a.at, b.at) })
	}
	return l, nil
}

// indexOf returns the grid index of p, with coordinate 0 on the landscape and these axes. It is false off the grid.
func (v *view) indexOf(p kernel.Point, ignored ...int) (int64, bool) {
	var index int64
	for i, a := range v.axes {
		if i == v.layout.Landscape || slices.Contains(ignored, i) {
			continue
		}
		value := p[a.Param]
		equal := func(o kernel.Value) bool { return o.Number == value.Number && o.Word == value.Word }
		var coordinate int64
		if a.Numeric() {
			coordinate = a.Coordinate(nearest(a.Ruler, value.Number))
		} else {
			coordinate = int64(max(slices.IndexFunc(a.Values, equal), 0))
		}
		if !equal(a.At(coordinate)) {
			return 0, false
		}
		index += coordinate * a.Stride
	}
	return index, true
}

// offLandscape moves a grid index to coordinate 0 of the landscape, where lines are filed.
func (v *view) offLandscape(index int64) int64 {
	if m := v.layout.Landscape; m >= 0 {
		index -= v.sweep.Coordinate(index, m) * v.axes[m].Stride
	}
	return index
}

// marksOn returns the lines that cross the row along a from this index.
func (v *view) marksOn(a *selection, start int64) []mark {
	return v.lines.marks[row{a.axis, v.offLandscape(start)}]
}

// inPlane reports whether x and y are the axes that lines were refined along.
func (v *view) inPlane() bool {
	return v.lines.refined && slices.Contains(v.layout.Plane, v.x.axis) && slices.Contains(v.layout.Plane, v.y.axis) && !v.x.labelled() && !v.y.labelled()
}

// declared returns the position in Kernel.Lines of the line with this name, or -1.
func (v *view) declared(line string) int {
	return slices.IndexFunc(v.sweep.Kernel.Lines, func(l kernel.Line) bool { return l.Name == line && v.sweep.Holds(l.When) })
}

// free reports whether a line changes no phase.
func (v *view) free(line string) bool {
	i := v.declared(line)
	return i >= 0 && len(v.sweep.Kernel.Lines[i].Between) == 0
}

// linePen returns the pen of a line, and enters it in the legend if the kernel names it.
func (v *view) linePen(line string, l *legend) pen {
	i := v.declared(line)
	if i < 0 {
		if line == lines.DomainLine {
			return pen{color: muted, width: 0.6}
		}
		return pen{color: ink, width: 0.8}
	}
	// Lines that part phases count from solid, and free ones from dashed.
	p, style := pen{color: ink, width: 1.3}, 0
	for _, earlier := range v.sweep.Kernel.Lines[:i] {
		if v.sweep.Holds(earlier.When) && v.free(earlier.Name) == v.free(line) {
			style++
		}
	}
	if v.free(line) {
		p.color, style = freeColor, []int{4, 3, 2, 5, 1}[style%5]
	}
	p.dash = dashes[style%len(dashes)]
	l.add(key{label: caption(v.sweep.Kernel.Lines[i].Label, line), line: p, group: lineKeys, rank: i})
	return p
}
