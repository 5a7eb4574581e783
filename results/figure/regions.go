package figure

import (
	"maps"
	"slices"

	"github.com/phasescan/phasescan/core/contour"
	"github.com/phasescan/phasescan/core/table"
)

// smoothStep is the length, in points, of the steps of a smoothed curve.
const smoothStep = 3

// drawRegions fills each phase up to the refined lines. It also strokes those, and
// returns true, unless points of unknown phase break them up.
func (p *plane) drawRegions(f *frame) bool {
	g := p.nodes(f, table.Spread(p.x.count(), p.x.count()), table.Spread(p.y.count(), p.y.count()))
	crossings, names := p.crossings(f, g)
	curves := contour.Link(crossings, len(g.X), len(g.Y))
	g.Sharpen(curves, crossings)

	borders, certain := make([]contour.Border, len(curves)), true
	for i, c := range curves {
		borders[i] = contour.Border{Left: c.Left, Right: c.Right, Points: c.Points(crossings)}
		if p.labels.certain(c.Left) && p.labels.certain(c.Right) {
			borders[i].Points = p.smooth(borders[i].Points)
		} else if c.Left < len(p.labels.levels) && !p.labels.certain(c.Left) || c.Right < len(p.labels.levels) && !p.labels.certain(c.Right) {
			certain = false
		}
	}
	regions := g.Regions(crossings, borders, p.labels.of(p.at(0, 0)))
	for _, label := range slices.Sorted(maps.Keys(regions)) {
		if len(regions[label]) > 0 {
			f.fill(p.labels.color(label, &p.sheet.legend), upright(regions[label]...)...)
		}
	}
	for i, c := range curves {
		if certain && p.labels.certain(c.Left) && p.labels.certain(c.Right) && !p.onFrame(f, borders[i].Points) {
			f.stroke(p.linePen(names[c.Crossings[len(c.Crossings)/2]], &p.sheet.legend), upright(borders[i].Points)...)
		}
	}
	return certain
}

// smooth leaves the corners of a Monte Carlo line, which a curve would pass off as structure.
func (p *plane) smooth(path []point) []point {
	if p.noisy {
		return path
	}
	return contour.Smooth(path, smoothStep)
}

// onFrame reports whether a border only follows the outline of the frame, where it would not be seen.
func (p *plane) onFrame(f *frame, border []point) bool {
	inner := box{f.box.x + 0.2, f.box.y + 0.2, f.w - 0.4, f.h - 0.4}
	return len(border) > 2 && !slices.ContainsFunc(upright(border)[0], inner.holds)
}

// crossings returns every change of label between neighbours, and the name of its line.
func (p *plane) crossings(f *frame, g contour.Grid) ([]contour.Crossing, []string) {
	rows, columns := make([][]mark, len(g.Y)), make([][]mark, len(g.X))
	for j := range rows {
		rows[j] = p.marksOn(p.x, p.index+p.y.offset(j))
	}
	for i := range columns {
		columns[i] = p.marksOn(p.y, p.index+p.x.offset(i))
	}
	var names []string
	crossings := g.Trace(func(dst []contour.Crossing, c contour.Crossing) []contour.Crossing {
		i, j := c.Far()
		low, high := p.labels.of(p.at(c.I, c.J)), p.labels.of(p.at(i, j))
		marks, s, lo, hi := rows[c.J], &f.panel.x, p.xs[c.I], p.xs[i]
		if c.Vertical {
			marks, s, lo, hi = columns[c.I], &f.panel.y, p.ys[c.J], p.ys[j]
		}
		if low == high && !slices.ContainsFunc(marks, func(m mark) bool { return m.at > lo && m.at < hi }) {
			return dst
		}
		for _, ch := range p.changes(p.labels, marks, lo, hi, s.value((s.fraction(lo)+s.fraction(hi))/2), low, high) {
			if c.Low, c.High = ch.low, ch.high; c.Vertical {
				c.At.Y = -f.at(p.xs[c.I], ch.at).Y
			} else {
				c.At.X = f.at(ch.at, p.ys[c.J]).X
			}
			dst, names = append(dst, c), append(names, ch.line)
		}
		return dst
	})
	return crossings, names
}
