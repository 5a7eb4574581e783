// Package repeats merges the samples of a repeated sweep into one row a point: means with their one-sigma
// errors, and the commonest words with their shares. Samples are taken in the order of their numbers, so
// results do not depend on the order in which they were computed. Memory does not grow with their number.
package repeats

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/table"
)

// input is one cell of the samples' rows, and what has been gathered of it at each point.
type input struct {
	name string
	// value and sigma are the positions, in a batch of samples, of the cell and of the kernel's own error of it, or -1.
	value, sigma int
	means        []mean
	// A column of words or flags has this many levels, and as many votes for each point.
	levels int
	votes  []int32
}

// output says where a merged column comes from: an input's value or its spread, or else a count.
type output struct {
	input  int // or countOK or countFailed
	spread bool
}

const (
	countOK     = -1
	countFailed = -2
)

// outcome is what has been gathered at one point, whatever the columns.
type outcome struct {
	counts [table.Pending]int32 // by status
	// message is that of the first failed sample, or else of the first outside the domain.
	message   string
	mainError mean
}

// merger gathers samples at a number of points, and gives some columns of the merged sweep there.
type merger struct {
	repeat int64
	// columns are those to read from the samples.
	columns []int
	// inputs start with the kernel's main value.
	inputs   []input
	outputs  []output
	outcomes []outcome
}

func newMerger(samples, merged *grid.Sweep, columns []int) *merger {
	m := &merger{repeat: samples.Spec.Repeat}
	inputs := map[int]int{}
	inputOf := func(cell int) int {
		if i, known := inputs[cell]; known {
			return i
		}
		f := samples.FieldAt(cell)
		in := input{name: f.Name, value: len(m.columns), sigma: -1, levels: len(table.Levels(f.Column))}
		m.columns = append(m.columns, cell)
		if sigma := samples.Column(grid.SpreadName(f.Column)); sigma >= 0 {
			in.sigma, m.columns = len(m.columns), append(m.columns, sigma+cell-f.First)
		}
		inputs[cell], m.inputs = len(m.inputs), append(m.inputs, in)
		return inputs[cell]
	}
	inputOf(samples.Column(merged.FieldAt(0).Name))
	// The merged fields are pairs of a value and its spread, and then the two counts.
	fields := slices.Collect(merged.Fields())
	for _, c := range columns {
		i, _ := slices.BinarySearchFunc(fields, c, func(f grid.Field, c int) int { return f.End() - 1 - c })
		switch i {
		case len(fields) - 2:
			m.outputs = append(m.outputs, output{input: countOK})
		case len(fields) - 1:
			m.outputs = append(m.outputs, output{input: countFailed})
		default:
			m.outputs = append(m.outputs, output{inputOf(samples.Column(fields[i-i%2].Name) + c - fields[i].First), i%2 == 1})
		}
	}
	return m
}

// capacity returns how many points can be gathered at once. Each pass over the samples
// also reads stored records that it uses only a part of, so there should be few.
func (m *merger) capacity() int64 {
	const (
		memory     = 16 << 20
		meanBytes  = 40
		mostPoints = 1 << 16
	)
	bytes := 8 * len(m.outputs)
	for i := range m.inputs {
		bytes += max(meanBytes, 4*m.inputs[i].levels)
	}
	return int64(min(max(memory/bytes, 1), mostPoints))
}

// start forgets what has been gathered, and makes room for this many points.
func (m *merger) start(points int) {
	m.outcomes = zeroed(m.outcomes, points)
	for i := range m.inputs {
		if in := &m.inputs[i]; in.levels > 0 {
			in.votes = zeroed(in.votes, points*in.levels)
		} else {
			in.means = zeroed(in.means, points)
		}
	}
}

func zeroed[T any](room []T, n int) []T { return append(room[:0], make([]T, n)...) }

// add takes the rows of b from lo up to hi, which are one sample each of the points from first on.
func (m *merger) add(first int, b *table.Batch, lo, hi int) {
	for row := lo; row < hi; row++ {
		o, status := &m.outcomes[first+row-lo], b.Status[row]
		if status == table.Pending {
			continue
		}
		if o.counts[status]++; status != table.OK && o.counts[status] == 1 && (status == table.Failed || o.counts[table.Failed] == 0) {
			o.message = shortened(b.Message(row))
		}
		o.mainError.add(b.Error[row], math.NaN())
	}
	for i := range m.inputs {
		in := &m.inputs[i]
		for at, x := range b.Columns[in.value][lo:hi] {
			switch {
			case math.IsNaN(x) || b.Status[lo+at] != table.OK:
			case in.levels > 0:
				in.votes[(first+at)*in.levels+int(x)]++
			case in.sigma >= 0:
				in.means[first+at].add(x, b.Columns[in.sigma][lo+at])
			default:
				in.means[first+at].add(x, math.NaN())
			}
		}
	}
}

// shortened drops the middle of a long message, since one is held for each point. A traceback ends with its cause.
func shortened(message string) string {
	const head, tail = 100, 300
	if len(message) <= head+tail {
		return message
	}
	return strings.ToValidUTF8(message[:head]+" … "+message[len(message)-tail:], "")
}

// result returns an input's value and spread at a point, and how many samples had a value.
func (in *input) result(point int, samples int32) (value, spread float64, count int32) {
	if in.levels > 0 {
		return majority(in.votes[point*in.levels:][:in.levels], samples)
	}
	value, spread = in.means[point].result()
	return value, spread, int32(in.means[point].count)
}

// appendRow adds the merged row of a point to b.
func (m *merger) appendRow(b *table.Batch, point int) {
	o := &m.outcomes[point]
	status, samples := o.status(), o.counts[table.OK]
	var (
		value, spread float64
		count         int32
		current       = countOK
		sparse        string // the first column that only some of the samples have
	)
	for i, out := range m.outputs {
		if out.input >= 0 && out.input != current {
			current = out.input
			if value, spread, count = m.inputs[current].result(point, samples); count > 0 && count < samples && sparse == "" {
				sparse = fmt.Sprintf("%s has a value in only %d of the %d samples", m.inputs[current].name, count, samples)
			}
		}
		x := value
		switch {
		case out.input == countOK:
			x = float64(samples)
		case out.input == countFailed:
			x = float64(o.counts[table.Failed])
		case out.spread:
			x = spread
		}
		b.Columns[i] = append(b.Columns[i], x)
	}
	b.Status, b.Error = append(b.Status, status), append(b.Error, m.mainError(point))
	b.Messages = append(b.Messages, o.explain(m.repeat, sparse))
}

// mainError is the error of the main value's mean, or the kernel's own estimate if that is larger, since a bias does not average out.
func (m *merger) mainError(point int) float64 {
	stated, _ := m.outcomes[point].mainError.result()
	if main := &m.inputs[0]; main.levels == 0 {
		if _, sigma := main.means[point].result(); sigma > stated || math.IsNaN(stated) {
			return sigma
		}
	}
	return stated
}

func (o *outcome) pending(repeat int64) int64 {
	return repeat - int64(o.counts[table.OK]+o.counts[table.Outside]+o.counts[table.Failed])
}

// status is OK as soon as there is a sample to take the mean of.
func (o *outcome) status() table.Status {
	for _, status := range []table.Status{table.OK, table.Failed, table.Outside} {
		if o.counts[status] > 0 {
			return status
		}
	}
	return table.Pending
}

// explain accounts for every sample that is not in a mean.
func (o *outcome) explain(repeat int64, sparse string) string {
	pending := o.pending(repeat)
	if int64(o.counts[table.OK]) == repeat {
		return sparse
	}
	if pending == repeat || int64(o.counts[table.Outside]) == repeat {
		return o.message
	}
	var parts []string
	if sparse != "" {
		parts = append(parts, sparse)
	}
	for _, left := range [...]struct {
		count int64
		how   string
	}{{pending, "pending"}, {int64(o.counts[table.Outside]), "outside"}, {int64(o.counts[table.Failed]), "failed"}} {
		if left.count > 0 {
			parts = append(parts, fmt.Sprintf("%d of %d samples %s", left.count, repeat, left.how))
		}
	}
	if o.message != "" {
		parts[len(parts)-1] += ": " + o.message
	}
	return strings.Join(parts, "; ")
}
