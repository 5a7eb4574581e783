package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func singles(n int, draw func() float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(draw())
	}
	return values
}

// sameBits fails unless compute returns exactly the same numbers with and without vector instructions.
func sameBits[T comparable](t *testing.T, compute func(t *testing.T, random *rand.Rand) []T) {
	t.Helper()
	var plain []T
	eachWidth(t, func(t *testing.T, random *rand.Rand) {
		if got := compute(t, random); plain == nil {
			plain = got
		} else if !slices.Equal(got, plain) {
			t.Error("the results differ from those of plain Go")
		}
	})
}

func TestSoftmax(t *testing.T) {
	sameBits(t, func(t *testing.T, random *rand.Rand) (all []float32) {
		const width = 5 * Width
		for rows := 1; rows < 12; rows++ {
			logs := singles(rows*width, func() float64 { return float64(rows*rows) / 4 * random.NormFloat64() })
			block, shifts, top, want := slices.Clone(logs), singles(rows, random.NormFloat64), make([]float32, width), 0.0
			got := Softmax(block, shifts, top)
			for i := range width {
				weights, sum := make([]float64, rows), 0.0
				for row := range weights {
					weights[row] = math.Exp(float64(logs[row*width+i] + shifts[row]))
					sum += weights[row]
				}
				near(t, "top", float64(top[i]), slices.Max(weights)/sum, 5e-7)
				for row, weight := range weights {
					near(t, "probability", float64(block[row*width+i]), weight/sum, 3e-6*weight/sum+5e-18)
					want += weight / sum * math.Log(weight/slices.Max(weights))
				}
			}
			near(t, "sum", got, want, 1e-5)
			all = append(slices.Concat(all, block, top), float32(got))
		}
		return all
	})
}

func TestLogSums(t *testing.T) {
	sameBits(t, func(t *testing.T, random *rand.Rand) (all []float32) {
		for _, spread := range []float64{1e-2, 1, 10} {
			x, logs := singles(256, func() float64 { return math.Exp(spread * random.NormFloat64()) }), make([]float32, 256)
			if spread == 1 {
				x[3] = 0
			}
			var got, want [3]float64
			got[0], got[1], got[2] = LogSums(logs, x)
			for i := range x {
				v := max(float64(x[i]), leastArgument)
				log := math.Log(v)
				near(t, "log", float64(logs[i]), log, 3e-7*math.Abs(log))
				want = [3]float64{want[0] + v - 1, want[1] + v*log - v + 1, want[2] + (v-1)*log}
			}
			for i := range got {
				near(t, "sum", got[i], want[i], 1e-5*math.Abs(want[i]))
				all = append(all, float32(got[i]))
			}
			all = append(all, logs...)
		}
		return all
	})
}

func TestSumsOfProducts(t *testing.T) {
	sameBits(t, func(t *testing.T, random *rand.Rand) []float32 {
		const rows, width = 3, 6 * Width
		a, b, weights := singles(rows*width, random.Float64), singles(rows*width, random.Float64), singles(rows, random.Float64)
		combined, dots, want := make([]float32, width), make([]float32, width), 0.0
		CombineRows(combined, a, weights)
		ColumnDots(dots, a, b)
		for i := range combined {
			near(t, "combination", float64(combined[i]), float64(weights[0]*a[i]+weights[1]*a[width+i]+weights[2]*a[2*width+i]), 1e-6)
			near(t, "dot", float64(dots[i]), float64(a[i]*b[i]+a[width+i]*b[width+i]+a[2*width+i]*b[2*width+i]), 1e-6)
		}
		inverse := slices.Clone(b)
		Invert(inverse)
		for i := range a {
			want += float64(a[i]-0.25) * float64(b[i]-2) / float64(b[i])
		}
		got := CentredDot(a, b, inverse, 0.25, 2)
		near(t, "centred dot", got, want, 1e-6*math.Abs(want))
		return append(slices.Concat(combined, dots), float32(got))
	})
}
