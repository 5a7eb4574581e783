package grid

import (
	"hash/maphash"
	"math"
	"slices"
	"sort"

	"github.com/phasescan/phasescan/core/kernel"
)

// Equal reports whether two values are exactly the same.
func Equal(a, b kernel.Value) bool {
	return a.Set == b.Set && a.Number == b.Number && a.Word == b.Word && slices.Equal(a.List, b.List)
}

// valueKey is a value that can be the key of a map.
type valueKey struct {
	number float64
	text   string
}

func keyOf(v kernel.Value) valueKey {
	if len(v.List) > 0 {
		return valueKey{text: FormatValue(v, 0)}
	}
	return valueKey{v.Number, v.Word}
}

// Finder returns the function from a point to the first coordinate at which the axis has
// exactly its values, or to -1. The function is safe for concurrent use.
func (a *Axis) Finder() func(p kernel.Point) int64 {
	switch {
	case len(a.Members) > 0:
		return a.rowFinder()
	case len(a.Values) > 0:
		coordinates := make(map[valueKey]int64, len(a.Values))
		for i, v := range a.Values {
			coordinates[keyOf(v)] = int64(i)
		}
		return func(p kernel.Point) int64 { return a.holding(coordinates[keyOf(p[a.Param])], p) }
	}
	return func(p kernel.Point) int64 { return a.holding(a.search(p[a.Param].Number), p) }
}

// holding returns coordinate i if the axis has the values of p there, and otherwise -1.
func (a *Axis) holding(i int64, p kernel.Point) int64 {
	if len(a.Members) == 0 && !Equal(a.At(i), p[a.Param]) {
		return -1
	}
	for m := range a.Members {
		if a.Members[m].holding(i, p) < 0 {
			return -1
		}
	}
	return i
}

// search returns the only coordinate of a range that could hold x.
func (a *Axis) search(x float64) int64 {
	// On a linear range, the first guess is nearly always right.
	if guess := math.Round((x - a.From) / (a.To - a.From) * float64(a.Count-1)); guess >= 0 && guess < float64(a.Count) && a.At(int64(guess)).Number == x {
		return int64(guess)
	}
	direction := math.Copysign(1, a.To-a.From)
	return int64(sort.Search(int(a.Count-1), func(i int) bool { return direction*a.At(int64(i)).Number >= direction*x }))
}

func (a *Axis) rowFinder() func(p kernel.Point) int64 {
	// A range never repeats a value, so it alone finds the row, and may be too long to index.
	if m := slices.IndexFunc(a.Members, func(m Axis) bool { return m.Count > 0 && len(m.Values)+len(m.Column) == 0 }); m >= 0 {
		member := &a.Members[m]
		return func(p kernel.Point) int64 { return a.holding(member.search(p[member.Param].Number), p) }
	}
	seed := maphash.MakeSeed()
	hash := func(value func(m *Axis) kernel.Value) uint64 {
		var h maphash.Hash
		h.SetSeed(seed)
		for m := range a.Members {
			maphash.WriteComparable(&h, keyOf(value(&a.Members[m])))
		}
		return h.Sum64()
	}
	rows := make(map[uint64]int64, a.Len())
	for i := a.Len() - 1; i >= 0; i-- {
		rows[hash(func(m *Axis) kernel.Value { return m.At(i) })] = i
	}
	return func(p kernel.Point) int64 {
		return a.holding(rows[hash(func(m *Axis) kernel.Value { return p[m.Param] })], p)
	}
}

// Finder returns the function from a point of the same kernel to its index in the sweep, or to -1.
// The function is safe for concurrent use.
func (s *Sweep) Finder() func(p kernel.Point) int64 {
	finders := make([]func(kernel.Point) int64, len(s.Axes))
	for i := range s.Axes {
		finders[i] = s.Axes[i].Finder()
	}
	varying := s.Varying()
	return func(p kernel.Point) int64 {
		var index int64
		for i, find := range finders {
			coordinate := find(p)
			if coordinate < 0 {
				return -1
			}
			index += coordinate * s.Axes[i].Stride
		}
		for i, v := range s.Fixed {
			if !Equal(v, p[i]) && !slices.Contains(varying, i) {
				return -1
			}
		}
		for _, d := range s.derived {
			if !Equal(s.derive(d, p), p[d.param]) {
				return -1
			}
		}
		return index
	}
}
