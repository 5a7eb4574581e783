package figure

import (
	"errors"
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
)

// NewDetail draws the tables behind one point, a panel each.
func NewDetail(title string, tables []kernel.Detail) (*Figure, error) {
	s := &sheet{title: title}
	for _, d := range tables {
		if d.Style != kernel.Hidden && len(d.Series) > 1 && len(d.Series[0].Values) > 0 {
			s.panels = append(s.panels, detailPanel(d))
		}
	}
	if len(s.panels) == 0 {
		return nil, errors.New("the kernel gives nothing to draw at this point")
	}
	return s.compose(), nil
}

func detailPanel(d kernel.Detail) *panel {
	along, series := d.Series[0], d.Series[1:]
	var x, y extent
	x.add(along.Values...)
	p := &panel{title: caption(d.Title, d.Name)}
	for i, s := range series {
		y.add(s.Values...)
		p.keys = append(p.keys, key{label: caption(s.Symbol, s.Name), line: curvePen(i, len(series))})
	}
	margin := 0.0
	if d.Style == kernel.Atoms {
		margin = valueMargin
		y.add(0)
	}
	p.x, p.y = x.scale(caption(along.Symbol, along.Name), margin), y.scale("", valueMargin)
	if y.min == 0 && d.Style == kernel.Atoms {
		p.y.min = 0
	}
	if len(series) == 1 {
		p.y.label, p.keys = p.keys[0].label, nil
	}
	p.draw = func(f *frame) {
		for i, s := range series {
			drawSeries(f, d.Style, along.Values, s.Values, curvePen(i, len(series)))
		}
	}
	return p
}

func drawSeries(f *frame, style kernel.Style, xs, ys []float64, with pen) {
	var path, tips []point
	for i := range min(len(xs), len(ys)) {
		at := f.at(xs[i], ys[i])
		switch {
		case style == kernel.Atoms:
			path = append(path, f.at(xs[i], 0), at, point{X: math.NaN()})
		case style == kernel.Stairs && i+1 < len(xs):
			path = append(path, at, f.at(xs[i+1], ys[i]))
		default:
			path = append(path, at)
		}
		tips = append(tips, at)
	}
	if f.stroke(with, path); style == kernel.Atoms && len(tips) <= 2*maxMarkedPoints || len(slices.Compact(slices.Clone(xs))) == 1 {
		f.dots(with.color, 2.4, tips...)
	}
}
