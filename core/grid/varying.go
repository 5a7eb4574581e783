package grid

import (
	"crypto/sha256"
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/kernel"
)

// A parameter varies in one of three ways: as an axis, as a member of an axis, or by a formula.

// listed yields the axes that are parameters, and the members of the others.
func (s *Sweep) listed() iter.Seq[*Axis] {
	return func(yield func(*Axis) bool) {
		for i := range s.Axes {
			all := s.Axes[i].Members
			if len(all) == 0 {
				all = s.Axes[i : i+1]
			}
			for m := range all {
				if !yield(&all[m]) {
					return
				}
			}
		}
	}
}

// Listed returns the axis or member that holds the values of a parameter, or nil.
func (s *Sweep) Listed(param int) *Axis {
	for a := range s.listed() {
		if a.Param == param {
			return a
		}
	}
	return nil
}

// Varying returns the positions of the parameters that vary: in the order of the axes, and then those of formulas.
func (s *Sweep) Varying() []int {
	var params []int
	for a := range s.listed() {
		params = append(params, a.Param)
	}
	return append(params, s.Derived()...)
}

// VaryingNames returns the names of the Varying parameters.
func (s *Sweep) VaryingNames() []string {
	var names []string
	for _, p := range s.Varying() {
		names = append(names, s.Kernel.Params[p].Name)
	}
	return names
}

// Cells returns the values of an axis or member as a table holds them: its numbers, or else positions among distinct levels.
func (a *Axis) Cells() (levels []string, at func(coordinate int64) float64) {
	if a.Numeric() {
		return nil, func(i int64) float64 { return a.At(i).Number }
	}
	positions, seen := make([]float64, len(a.Values)), map[valueKey]int{}
	for i, v := range a.Values {
		if _, ok := seen[keyOf(v)]; !ok {
			seen[keyOf(v)], levels = len(levels), append(levels, FormatValue(v, a.width))
		}
		positions[i] = float64(seen[keyOf(v)])
	}
	if len(a.Column) > 0 {
		return levels, func(i int64) float64 { return positions[int(a.Column[i])] }
	}
	return levels, func(i int64) float64 { return positions[i] }
}

// Cells is Axis.Cells by a point's index, for any parameter that varies. The function is for one goroutine.
// It gives NaN where a formula gives no finite number, or no whole one that is needed.
func (s *Sweep) Cells(param int) (levels []string, at func(index int64) float64) {
	if a := s.Listed(param); a != nil {
		levels, at := a.Cells()
		return levels, func(index int64) float64 { return at(index / a.Stride % a.Len()) }
	}
	var p kernel.Point
	anyRange := kernel.Param{Shape: s.Kernel.Params[param].Shape}
	return nil, func(index int64) float64 {
		if p = s.Point(index, p); !takes(&anyRange, p[param]) {
			return math.NaN()
		}
		return p[param].Number
	}
}

// neighbours reports whether a solution at coordinate i is a fair start at j: at most one number or word differs.
func (a *Axis) neighbours(i, j int64) bool {
	if len(a.Members) == 0 {
		return len(a.Values) == 0 || len(a.Values[i].List)+len(a.Values[j].List) == 0
	}
	changes := 0
	for m := range a.Members {
		if from, to := a.Members[m].At(i), a.Members[m].At(j); !Equal(from, to) {
			changes += 1 + len(from.List) + len(to.List)
		}
	}
	return changes <= 1
}

// digest identifies the values of a member.
func (a *Axis) digest() []byte {
	h := sha256.New()
	listed := *a
	if listed.Column = nil; listed.Len() > 0 {
		h.Write([]byte(listed.String()))
	}
	var buffer []byte
	for chunk := range slices.Chunk(a.Column, 1<<12) {
		buffer, _ = binary.Append(buffer[:0], binary.LittleEndian, chunk) // Numbers always encode.
		h.Write(buffer)
	}
	return h.Sum(nil)
}
