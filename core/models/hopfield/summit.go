package hopfield

import (
	"math"

	"github.com/phasescan/phasescan/core/scalar"
)

// summit moves u to the peak of f, by Newton's method on five points this far apart, and returns its height.
func summit(f scalar.Func, u *float64, width float64) (float64, error) {
	for range 60 {
		var y [5]float64
		for i := range y {
			var err error
			if y[i], err = f(*u + float64(i-2)*width); err != nil {
				return 0, err
			}
		}
		slope := (8*(y[3]-y[1]) - (y[4] - y[0])) / 12
		bend := (16*(y[3]+y[1]) - 30*y[2] - (y[4] + y[0])) / 12
		move := slope / max(-bend, math.Abs(slope)/20)
		*u += move * width
		if math.Abs(move) < 0.02 {
			return y[2] + slope*move/2, nil
		}
	}
	return 0, errState
}
