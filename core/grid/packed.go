package grid

import (
	"iter"
	"sort"

	"github.com/phasescan/phasescan/core/pack"
)

// Packed is Rows in the form that travels and is stored. Only one that has passed Sweep.CheckRows can be read.
type Packed struct {
	Len    int
	Values []pack.Column
	Errors pack.Column // empty if the kernel gave none
	Faults []Streak    // ascending
}

// Streak is the same Fault on Len consecutive rows.
type Streak struct {
	Fault
	Len int
}

// End returns the row after the streak.
func (s Streak) End() int { return s.Row + s.Len }

// Pack returns the rows, whose columns are of one length, in memory of their own.
func (r *Rows) Pack() *Packed {
	p := &Packed{Len: r.Len(), Values: make([]pack.Column, len(r.Values))}
	for i, cells := range r.Values {
		p.Values[i] = pack.Encode(cells)
	}
	if len(r.Errors) > 0 {
		p.Errors = pack.Encode(r.Errors)
	}
	for _, f := range r.Faults {
		if n := len(p.Faults) - 1; n >= 0 && f.repeats(p.Faults[n].Fault, p.Faults[n].Len) {
			p.Faults[n].Len++
		} else {
			p.Faults = append(p.Faults, Streak{f, 1})
		}
	}
	return p
}

// Unpack reverses Pack.
func (p *Packed) Unpack() *Rows {
	columns := make([]int, len(p.Values))
	for i := range columns {
		columns[i] = i
	}
	r := new(Rows)
	p.Extract(r, columns, 0, p.Len)
	return r
}

// Extract sets dst to the rows from lo up to hi, with only these columns. It reuses the room of dst.
func (p *Packed) Extract(dst *Rows, columns []int, lo, hi int) {
	if len(dst.Values) != len(columns) {
		dst.Values = make([][]float64, len(columns))
	}
	for i, c := range columns {
		dst.Values[i] = resize(dst.Values[i], hi-lo)
		p.Values[c].Decode(dst.Values[i], lo, p.Len)
	}
	if dst.Errors, dst.Faults = dst.Errors[:0], dst.Faults[:0]; len(p.Errors) > 0 {
		dst.Errors = resize(dst.Errors, hi-lo)
		p.Errors.Decode(dst.Errors, lo, p.Len)
	}
	for s := range p.Streaks(lo, hi) {
		for row := s.Row; row < s.End(); row++ {
			dst.Faults = append(dst.Faults, Fault{row - lo, s.Status, s.Message})
		}
	}
}

// Streaks yields the faults, cut to the rows from lo up to hi.
func (p *Packed) Streaks(lo, hi int) iter.Seq[Streak] {
	return func(yield func(Streak) bool) {
		for _, s := range p.Faults[sort.Search(len(p.Faults), func(i int) bool { return p.Faults[i].End() > lo }):] {
			first, end := max(s.Row, lo), min(s.End(), hi)
			if s.Row, s.Len = first, end-first; s.Len <= 0 || !yield(s) {
				return
			}
		}
	}
}

// Bytes is about the room that the rows take, in memory or on disk.
func (p *Packed) Bytes() int64 {
	const framing = 32
	n := len(p.Errors)
	for _, c := range p.Values {
		n += len(c)
	}
	for _, s := range p.Faults {
		n += framing + len(s.Message)
	}
	return int64(n)
}
