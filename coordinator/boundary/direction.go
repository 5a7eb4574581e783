package boundary

import (
	"cmp"
	"math"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/table"
)

// Fractions of an axis's range.
const (
	// Precision is how closely lines are located, unless the sweep says.
	Precision = 1e-6
	// noisyPrecision is where the search stops when each point is a Monte Carlo run.
	noisyPrecision = 2e-3
	// endPrecision is how close to the end of its column's domain a line is looked for.
	endPrecision = 1e-4
)

// maxCells bounds the rows that are searched across the longer axis of a plane. Every
// point of the grid still lies on a row along that axis, so no change is missed.
const maxCells = 10_000

// direction is one axis of the plane, cut into cells by the rows that cross it.
type direction struct {
	table.Ruler
	// along is the position in plan.directions, and axis that in Sweep.Axes.
	along, axis int
	min, max    float64
	// ordered is false for a list whose neighbours in the grid are not neighbours in value.
	ordered bool
	integer bool
	// A cell spans this many steps of the grid, and the last one perhaps fewer.
	stepsPerCell int64
	cells        int
	// asked is the precision that the sweep asks for, or 0.
	asked float64
}

func newDirection(s *grid.Sweep, plane []int, along int) *direction {
	a := &s.Axes[plane[along]]
	d := &direction{
		Ruler: table.NewRuler(a), along: along, axis: plane[along],
		ordered: true, integer: s.Kernel.Params[a.Param].Shape == kernel.Integer, stepsPerCell: 1, asked: s.Spec.Refinement.Precision,
	}
	steps := d.Len() - 1
	d.min, d.max = d.Number(0), d.Number(steps)
	for i := int64(1); i < int64(len(d.Values)); i++ {
		step := d.Coordinate(i) - d.Coordinate(i-1)
		d.ordered = d.ordered && step*step == 1
	}
	if len(plane) == 2 && len(d.Values) == 0 && d.Len()+int64(along) > s.Axes[plane[1-along]].Len() {
		d.stepsPerCell = (steps + maxCells - 1) / maxCells
	}
	d.cells = int((steps + d.stepsPerCell - 1) / d.stepsPerCell)
	return d
}

// width turns a fraction of the range into a distance near x. It leaves room to round an error up.
func (d *direction) width(fraction, x float64) float64 {
	span := d.max - d.min
	if d.Log {
		span = min(span, math.Abs(x*math.Log(d.max/d.min)))
	}
	const roundingFloor = 1e-14
	return max(0.9*fraction*span, roundingFloor*math.Abs(x))
}

// finest returns the least distance near x that is told apart, however coarsely lines are placed.
func (d *direction) finest(x float64) float64 {
	return d.width(min(cmp.Or(d.asked, Precision), Precision), x)
}

// endWidth is width, for a search that is never finer than the lines themselves.
func (d *direction) endWidth(fraction, x float64) float64 { return d.width(max(fraction, d.asked), x) }

// spacing returns the distance between the grid's points near x.
func (d *direction) spacing(x float64) float64 {
	i := d.Interval(x)
	return d.Number(i+1) - d.Number(i)
}

// startsRow reports whether the row through this coordinate, along the other axis, is searched.
func (d *direction) startsRow(coordinate int64) bool {
	// On a range, the map from ranks to coordinates is its own inverse.
	return d.stepsPerCell == 1 || d.Coordinate(coordinate)%d.stepsPerCell == 0 || d.Coordinate(coordinate) == d.Len()-1
}

// node returns the value at the lower end of a cell.
func (d *direction) node(cell int) float64 {
	return d.Number(min(int64(cell)*d.stepsPerCell, d.Len()-1))
}

// cell returns the cell that holds x.
func (d *direction) cell(x float64) int { return int(d.Interval(x) / d.stepsPerCell) }

// local returns x on the scale that runs from 0 to 1 across a cell.
func (d *direction) local(x float64, cell int) float64 {
	lo, hi := d.node(cell), d.node(cell+1)
	if d.Log {
		return math.Log(x/lo) / math.Log(hi/lo)
	}
	return (x - lo) / (hi - lo)
}

// value undoes local, and keeps within the cell.
func (d *direction) value(local float64, cell int) float64 {
	lo, hi := d.node(cell), d.node(cell+1)
	switch {
	case local <= 0:
		return lo
	case local >= 1:
		return hi
	case d.Log:
		return min(lo*math.Pow(hi/lo, local), hi)
	}
	return min(lo+local*(hi-lo), hi)
}

// inCells returns x in units of cells, counted from the lower end of the axis.
func (d *direction) inCells(x float64) float64 {
	cell := d.cell(x)
	return float64(cell) + d.local(x, cell)
}
