package resulttest

import (
	"errors"
	"math"

	"github.com/phasescan/phasescan/core/kernel"
)

// Rays returns a kernel with three arrays of this length: y[i] = offset + slope·i, y_error[i] = 0.1, and t[i] = (i+1)².
// Its column end is the last y. It fails at slope 3, and at slope 2 the first y has no value.
func Rays(length int) *kernel.Kernel {
	return New(kernel.Description{
		Name: "rays", Params: []kernel.Param{{Name: "slope", Default: kernel.Num(1)}, {Name: "offset", Default: kernel.Num(0)}},
		Columns: []kernel.Column{{Name: "y", Length: length}, {Name: "end"}, {Name: "y_error", Length: length}, {Name: "t", Length: length}},
	}, func(p kernel.Point, out *kernel.Result) error {
		slope, offset := p[0].Number, p[1].Number
		if slope == 3 {
			return errors.New("too steep")
		}
		y, sigma, t := make([]float64, length), make([]float64, length), make([]float64, length)
		for i := range y {
			y[i], sigma[i], t[i] = offset+slope*float64(i), 0.1, float64(i+1)*float64(i+1)
		}
		if slope == 2 && length > 1 {
			y[0] = math.NaN()
		}
		out.Arrays[0], out.Values[1], out.Arrays[2], out.Arrays[3] = y, y[length-1], sigma, t
		return nil
	})
}
