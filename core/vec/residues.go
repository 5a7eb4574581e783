package vec

import "math"

//go:generate go run -C gen . residues

// Residues sets dst to the third differences of the bits of src, taken as 0 before
// its start, in the zigzag code. Being integers, they are the same on every CPU.
func Residues(dst []uint64, src []float64) {
	src = src[:len(dst)]
	done := 0
	if lanes > 1 && len(dst) > order {
		plainResidues(dst[:order], src, 0)
		if done = order + whole(len(dst)-order); lanes == 8 { // pick would move dst to the heap
			residuesAVX512(dst[order:], src)
		} else {
			residuesAVX2(dst[order:], src)
		}
	}
	plainResidues(dst, src, done)
}

// order is how many earlier values a residue depends on.
const order = 3

// plainResidues sets dst from first on.
func plainResidues(dst []uint64, src []float64, first int) {
	var b1, b2, b3 uint64
	for i := max(first-order, 0); i < len(dst); i++ {
		b := math.Float64bits(src[i])
		if d := b - b3 + 3*(b2-b1); i >= first {
			dst[i] = d<<1 ^ -(d >> 63)
		}
		b1, b2, b3 = b, b1, b2
	}
}
