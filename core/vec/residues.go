package vec

import "math"

//go:generate go run -C gen . residues

// Residues sets dst to the third differences of the bits of src, taken as 0 before
// its start, in the zigzag code. Being integers, they are the same on every CPU.
func Residues(dst []uint64, src []float64) {
	const order = 3
	src = src[:len(dst)]
	done := 0
	if lanes > 1 && len(dst) > order {
		if done = whole(len(dst) - order); lanes == 8 { // pick would move dst to the heap
			residuesAVX512(dst[order:], src)
		} else {
			residuesAVX2(dst[order:], src)
		}
	}
	var b1, b2, b3 uint64
	for i := 0; i < len(dst); i++ {
		if i == order && done > 0 {
			i += done - 1
			b1, b2, b3 = math.Float64bits(src[i]), math.Float64bits(src[i-1]), math.Float64bits(src[i-2])
			continue
		}
		b := math.Float64bits(src[i])
		d := b - b3 + 3*(b2-b1)
		dst[i], b1, b2, b3 = d<<1^-(d>>63), b, b1, b2
	}
}
