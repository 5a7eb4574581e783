package vec

import "math"

//go:generate go run -C gen . progression

// DoubleDouble is the unevaluated sum Hi + Lo.
type DoubleDouble struct{ Hi, Lo float64 }

// Progression sets dst[i] = origin + (first+i)·step, worked out in twice the precision. first is
// a whole number. It gives the same bits on every CPU.
func Progression(dst []float64, first float64, origin, step DoubleDouble) {
	done := 0
	if lanes > 1 && len(dst) >= lanes {
		for i := range lanes {
			dst[i] = first + float64(i)
		}
		if done = whole(len(dst)); lanes == 8 { // pick would move dst to the heap
			progressionAVX512(dst, origin.Hi, origin.Lo, step.Hi, step.Lo)
		} else {
			progressionAVX2(dst, origin.Hi, origin.Lo, step.Hi, step.Lo)
		}
	}
	for i := done; i < len(dst); i++ {
		// The conversions forbid fusing.
		k := first + float64(i)
		product := float64(k * step.Hi)
		sum := product + origin.Hi
		part := sum - product
		rest := (product - (sum - part)) + (origin.Hi - part) + math.FMA(k, step.Hi, -product)
		dst[i] = sum + (rest + (float64(k*step.Lo) + origin.Lo))
	}
}
