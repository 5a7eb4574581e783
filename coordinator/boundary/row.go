package boundary

import (
	"cmp"
	"slices"

	"github.com/phasescan/phasescan/core/table"
)

// plane is the part of the grid with one value on each axis that is not a direction.
type plane struct {
	// start is the index of its point with coordinate 0 on the directions.
	start int64
	// changes counts the neighbours that differ, and rows holds them until they have been narrowed.
	changes int
	rows    []*row
	// crossings are ordered by their edges, and those of one family ascend on each.
	crossings []*crossing
}

func (pl *plane) size() int { return pl.changes }

// row is a straight line of samples through a plane, ascending. A row of the grid
// leaves out the grid's points inside stretches where nothing changes.
type row struct {
	*direction
	plane *plane
	// across is the value on the other direction, and node its number there, or offGrid.
	across  float64
	node    int
	samples []sample
	// wanted are the probes that the next round solves.
	wanted []probe
}

// offGrid stands for the node of a row that runs through the inside of a cell.
const offGrid = -1

func (r *row) sort() {
	slices.SortStableFunc(r.samples, func(a, b sample) int { return cmp.Compare(a.at, b.at) })
}

// sample is one solved point of a row.
type sample struct {
	at     float64
	status table.Status
	origin origin
	// cells are as plan describes them.
	cells []float64
}

// probe is a point that a row asks for.
type probe struct {
	at     float64
	origin origin
}

// origin says why a sample was taken.
type origin uint8

const (
	fromGrid   origin = iota // or otherwise placed before anything was known of the row
	fromSearch               // inside a bracket, where no outcome can contradict the others
	fromCheck                // to see whether a noisy result repeats
)
