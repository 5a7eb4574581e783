package boundary

import (
	"cmp"
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/table"
)

// Fractions of an axis's range.
const (
	// Precision is how closely lines are located.
	Precision = 1e-6
	// noisyPrecision is where the search stops when each point is a Monte Carlo run.
	noisyPrecision = 2e-3
	// rimPrecision is how close to the end of its column's domain a line is looked for.
	rimPrecision = 1e-4
)

// direction is an axis that tracks run along.
type direction struct {
	table.Ruler
	axis     int
	min, max float64
	// ordered is false for a list whose neighbours in the grid are not neighbours in value.
	ordered bool
}

func newDirection(p *plan, axis int) *direction {
	d := &direction{Ruler: table.NewRuler(&p.sweep.Axes[axis]), axis: axis, ordered: true}
	d.min, d.max = d.Number(0), d.Number(d.Len()-1)
	for i := int64(1); i < int64(len(d.Values)); i++ {
		step := d.Coordinate(i) - d.Coordinate(i-1)
		d.ordered = d.ordered && step*step == 1
	}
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

// spacing returns the distance between the grid's points near x.
func (d *direction) spacing(x float64) float64 {
	i := d.Interval(x)
	return d.Number(i+1) - d.Number(i)
}

// track is one row of the grid along a direction. Its samples are ascending. They
// leave out the grid's points inside stretches where nothing changes.
type track struct {
	*direction
	// start is the index of the row's point with coordinate 0.
	start   int64
	samples []sample
}

func (k *track) sort() {
	slices.SortStableFunc(k.samples, func(a, b sample) int { return cmp.Compare(a.at, b.at) })
}
