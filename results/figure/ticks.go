package figure

import (
	"math"
	"strconv"
	"strings"
)

// tick is minor if it has no label.
type tick struct {
	at    float64
	label string
}

// ticks returns at most about count labelled ticks, and minor ones between them.
func (s *scale) ticks(count int) []tick {
	const minDecades = 0.9 // a shorter log scale may hold no power of ten, and gets evenly spaced values
	switch {
	case s.names != nil:
		var all []tick
		for i := 0; i < len(s.names); i += (len(s.names)-1)/(2*count) + 1 {
			all = append(all, tick{float64(i), s.names[i]})
		}
		return all
	case s.log && math.Abs(math.Log10(s.max/s.min)) >= minDecades:
		return s.decades(count)
	}
	// The step is 1, 2 or 5 times a power of ten, in 5, 4 or 5 parts. The small terms below only absorb rounding.
	rough := (s.max/2 - s.min/2) / float64(count) * 2
	power := int(math.Floor(math.Log10(rough)))
	step, parts := 10.0, 5.0
	for _, choice := range [][2]float64{{5, 5}, {2, 4}, {1, 5}} {
		if choice[0]*math.Pow10(power) >= rough*(1-1e-9) {
			step, parts = choice[0], choice[1]
		}
	}
	if step == 10 {
		step, power = 1, power+1
	}
	var all []tick
	minor := step * math.Pow10(power) / parts
	first := math.Ceil(s.min/minor - 1e-6)
	for n := 0.0; n <= float64(5*count+5) && first+n <= s.max/minor+1e-6; n++ {
		t := tick{at: (first + n) * minor}
		if math.Mod(first+n, parts) == 0 {
			t.label = tickLabel(t.at, power, max(math.Abs(s.min), math.Abs(s.max)))
		}
		all = append(all, t)
	}
	return all
}

// tickLabel writes x to the digit of 10^power, on a scale whose largest magnitude is size.
func tickLabel(x float64, power int, size float64) string {
	label := strconv.FormatFloat(x+0, 'f', max(-power, 0), 64)
	if exponent := int(math.Floor(math.Log10(size))); exponent < -4 || exponent > 5 {
		label = strconv.FormatFloat(x/math.Pow10(exponent), 'f', max(exponent-power, 0), 64) + "×10^" + strconv.Itoa(exponent)
		if x == 0 {
			label = "0"
		}
	}
	if x == 0 {
		label = strings.TrimPrefix(label, "-")
	}
	return minus(label)
}

func minus(s string) string { return strings.ReplaceAll(s, "-", "−") }

func (s *scale) decades(count int) []tick {
	lo, hi := math.Log10(min(math.Abs(s.min), math.Abs(s.max))), math.Log10(max(math.Abs(s.min), math.Abs(s.max)))
	every := int(math.Ceil((hi - lo) / float64(count)))
	var all []tick
	for power := int(math.Floor(lo)); power <= int(math.Ceil(hi)); power++ {
		for digit := 1.0; digit < 10 && (digit == 1 || every == 1); digit++ {
			t := tick{at: math.Copysign(digit*math.Pow10(power), s.min)}
			switch f := s.fraction(t.at); {
			case !(f >= -1e-9 && f <= 1+1e-9):
				continue
			case digit == 1 && power%every == 0 && (lo < -3 || hi > 4):
				t.label = minus(strconv.FormatFloat(math.Copysign(10, s.min), 'f', 0, 64) + "^" + strconv.Itoa(power))
			case digit == 1 && power%every == 0, (digit == 2 || digit == 5) && 3*(hi-lo) <= float64(count):
				t.label = tickLabel(t.at, power, math.Abs(t.at))
			}
			all = append(all, t)
		}
	}
	return all
}
