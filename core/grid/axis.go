package grid

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/phasescan/phasescan/core/kernel"
)

// Axis is a parameter that varies: either a list of Values, or a range of Count
// points from From to To, both included.
//
// The ends of a range stand for their shortest decimals, and each point of a
// linear range is the float64 nearest to its exact value: 0.3, never
// 0.30000000000000004. The inner points of a Log range have 12 significant digits.
//
// An axis with Members is no parameter. It counts the rows of its members from 1, and New names it.
//
// Only the axes of a Sweep are ready for At.
type Axis struct {
	Name     string
	Values   []kernel.Value
	From, To float64
	Count    int64
	Log      bool
	// Members are parameters whose values move together. They have one length, and may repeat a value.
	Members []Axis
	// Column, in a member, holds the values of a long table compactly. If there are Values too, it holds positions in those.
	Column []float64

	// Param is the position in Description.Params, or -1 with Members, and Stride the distance in grid
	// order between neighbours on this axis. New sets both.
	Param  int
	Stride int64
	width  int // of a Table parameter

	// Point i of a linear range is origin + (i-pivot)·step. The pivot is the point
	// nearest to zero, so the sum never cancels.
	pivot        int64
	origin, step doubleDouble
}

const logDigits = 12

// doubleDouble is the unevaluated sum hi + lo.
type doubleDouble struct{ hi, lo float64 }

func split(r *big.Rat) doubleDouble {
	hi, _ := r.Float64()
	lo, _ := new(big.Rat).Sub(r, new(big.Rat).SetFloat64(hi)).Float64()
	return doubleDouble{hi, lo}
}

// Decimal returns the exact value of the shortest decimal that reads as the finite number x.
func Decimal(x float64) *big.Rat {
	r, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'e', -1, 64))
	return r
}

// Len returns the number of values.
func (a *Axis) Len() int64 {
	switch {
	case len(a.Column) > 0:
		return int64(len(a.Column))
	case len(a.Values) > 0:
		return int64(len(a.Values))
	}
	return a.Count
}

// At returns value i, without allocating.
func (a *Axis) At(i int64) kernel.Value {
	switch {
	case len(a.Column) > 0 && len(a.Values) > 0:
		return a.Values[int(a.Column[i])]
	case len(a.Column) > 0:
		return kernel.Num(a.Column[i])
	case len(a.Values) > 0:
		return a.Values[i]
	case i == 0:
		return kernel.Num(a.From)
	case i == a.Count-1:
		return kernel.Num(a.To)
	case a.Log:
		return kernel.Num(a.logarithmic(i))
	}
	return kernel.Num(a.linear(i))
}

// Numeric reports whether every value is a number.
func (a *Axis) Numeric() bool {
	return !slices.ContainsFunc(a.Values, func(v kernel.Value) bool { return v.Word != "" || len(v.List) > 0 })
}

// IsTable reports whether the axis is a table of points, which is the first axis of its sweep.
func (a *Axis) IsTable() bool { return len(a.Members) > 0 && len(a.Members[0].Column) > 0 }

// Text returns value i as a user writes it.
func (a *Axis) Text(i int64) string { return FormatValue(a.At(i), a.width) }

// Set gives p the values at coordinate i.
func (a *Axis) Set(p kernel.Point, i int64) {
	if len(a.Members) == 0 {
		p[a.Param] = a.At(i)
	}
	for m := range a.Members {
		a.Members[m].Set(p, i)
	}
}

// linear works in twice the precision. Its conversions forbid fused operations, so every CPU gives the same bits.
func (a *Axis) linear(i int64) float64 {
	k := float64(i - a.pivot)
	product := float64(k * a.step.hi)
	sum := product + a.origin.hi
	part := sum - product
	roundoff := (product - (sum - part)) + (a.origin.hi - part) + math.FMA(k, a.step.hi, -product)
	return sum + (roundoff + (float64(k*a.step.lo) + a.origin.lo))
}

func (a *Axis) logarithmic(i int64) float64 {
	t := float64(i) / float64(a.Count-1)
	x := math.Copysign(math.Pow(math.Abs(a.From), 1-t)*math.Pow(math.Abs(a.To), t), a.From)
	var buf [32]byte
	x, _ = strconv.ParseFloat(string(strconv.AppendFloat(buf[:0], x, 'e', logDigits-1, 64)), 64)
	return x
}

// prepare checks a range with finite ends, and readies it for At.
func (a *Axis) prepare() error {
	switch {
	case a.From == a.To:
		return fmt.Errorf("both ends of the range are %s; give that one value instead", FormatNumber(a.From))
	case a.Count < 2:
		return errors.New("a range includes both ends, so it needs a count of 2 or more")
	case a.Count > MaxPoints:
		return fmt.Errorf("%d points are over the limit of %g; use fewer", a.Count, float64(MaxPoints))
	case a.Log && (a.From == 0 || a.To == 0 || (a.From < 0) != (a.To < 0)):
		return errors.New("a log range cannot reach or cross 0; give two ends of the same sign")
	case math.IsInf(a.To-a.From, 0):
		return errors.New("the range is too wide for double precision")
	}
	gaps := float64(a.Count - 1)
	relativeStep, finest := math.Abs(a.To-a.From)/gaps/max(math.Abs(a.From), math.Abs(a.To), 1e-280), 1e-15
	if a.Log {
		relativeStep, finest = math.Abs(math.Log(math.Abs(a.To))-math.Log(math.Abs(a.From)))/gaps, 2*math.Pow10(1-logDigits)
	}
	if relativeStep < finest {
		return errors.New("neighbouring points are too close to tell apart; use fewer, or a wider range")
	}
	from := Decimal(a.From)
	step := Decimal(a.To)
	step.Sub(step, from).Quo(step, big.NewRat(a.Count-1, 1))
	a.step = split(step)
	a.pivot = int64(max(0, min(gaps, math.Round(-a.From/a.step.hi))))
	a.origin = split(from.Add(from, step.Mul(step, big.NewRat(a.pivot, 1))))
	return nil
}

// String returns the values as the command line takes them.
func (a *Axis) String() string {
	if len(a.Values)+len(a.Column) > 0 {
		words := make([]string, a.Len())
		for i := range words {
			words[i] = a.Text(int64(i))
		}
		return strings.Join(words, ",")
	}
	s := fmt.Sprintf("%s..%s:%d", FormatNumber(a.From), FormatNumber(a.To), a.Count)
	if a.Log {
		s += ":log"
	}
	return s
}
