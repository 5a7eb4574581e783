package vec

//go:generate go run -C gen . single

import "math"

// The routines of this file and of gather.go work in single precision, for Monte Carlo. They give the same bits with
// and without vector instructions: they have one vector form (AVX2), fuse no multiplication with an addition, and keep
// one partial sum for each lane. The conversions float32(a*b) forbid the compiler to fuse.
//
// A block is a matrix stored row after row. Lengths and widths are positive multiples of Width.

// partial holds one partial sum for each lane.
type partial [Width]float32

func (p *partial) total() float64 {
	return (float64(p[0]) + float64(p[1]) + (float64(p[2]) + float64(p[3]))) + (float64(p[4]) + float64(p[5]) + (float64(p[6]) + float64(p[7])))
}

// The generator repeats these constants.
const (
	// leastExponent and leastArgument keep a product of two results from being subnormal, which is slow.
	leastExponent = -40
	leastArgument = 1e-18
	// ln2High leaves room for an exact product with an exponent.
	ln2High = 0.693359375
	ln2Low  = math.Ln2 - ln2High
	// rounder, when added, leaves the nearest integer plus the exponent's bias in the low bits.
	rounder = 0x1.8p23 + 127
	// sqrtHalfBits is √½.
	sqrtHalfBits = 0x3f3504f3
)

// exp32 is within 3e-7 of exp(x), relatively, for leastExponent ≤ x ≤ 0.
func exp32(x float32) float32 {
	biased := float32(x*math.Log2E) + rounder
	n := biased - rounder
	x = x - float32(n*ln2High) - float32(n*ln2Low)
	square := float32(x * x)
	even := float32((float32(square*(1.0/720))+1.0/24)*square) + 1.0/2
	odd := float32(square*(1.0/120)) + 1.0/6
	return (float32((float32(odd*x)+even)*square) + x + 1) * math.Float32frombits(math.Float32bits(biased)<<23)
}

// log32 is within 3e-7 of log(x), relatively, for a normal x > 0. It sums the series of 2·atanh((f−1)/(f+1)).
func log32(x float32) float32 {
	n := int32(math.Float32bits(x)-sqrtHalfBits) >> 23
	f := math.Float32frombits(math.Float32bits(x) - uint32(n)<<23)
	s := (f - 1) / (f + 1)
	z := float32(s * s)
	series := float32((float32((float32(z*(2.0/7))+2.0/5)*z)+2.0/3)*z) + 2
	return float32(series*s) + float32(float32(n)*math.Ln2)
}

// Softmax replaces each column of a block by the probabilities in proportion to exp(block[row] + shifts[row]), of
// which none is below 4e-18 of the largest. It sets top to the largest of each column, and so len(top) is the width.
// It returns the sum of p·log(p/top) over the block.
func Softmax(block, shifts, top []float32) float64 {
	var sums partial
	width := len(top)
	block = block[:len(shifts)*width]
	if lanes > 1 {
		softmaxAVX2(block, shifts, top, sums[:])
		return sums.total()
	}
	for i := range top {
		largest := float32(-math.MaxFloat32)
		for row, shift := range shifts {
			largest = max(largest, block[row*width+i]+shift)
		}
		var sum, dot float32
		for row, shift := range shifts {
			x := max(block[row*width+i]+shift-largest, leastExponent)
			weight := float32(exp32(x))
			block[row*width+i], sum, dot = weight, sum+weight, dot+float32(weight*x)
		}
		top[i] = 1 / sum
		for row := range shifts {
			block[row*width+i] *= top[i]
		}
		sums[i%Width] += float32(dot * top[i])
	}
	return sums.total()
}

// LogSums sets logs to the logarithms of x, which it takes to be at least 1e-18. It returns the sums of
// x − 1, of x·log x − (x − 1), and of (x − 1)·log x. The slices may be the same.
func LogSums(logs, x []float32) (excess, divergence, symmetric float64) {
	var all [3 * Width]float32
	logs = logs[:len(x)]
	if lanes > 1 {
		logSumsAVX2(logs, x, all[:])
	} else {
		for i, v := range x {
			if v < leastArgument {
				v = leastArgument
			}
			log, lane := log32(v), uint(i)%Width
			logs[i] = log
			all[lane] += v - 1
			all[Width+lane] += float32(v*log) - (v - 1)
			all[2*Width+lane] += float32((v - 1) * log)
		}
	}
	return (*partial)(all[:]).total(), (*partial)(all[Width:]).total(), (*partial)(all[2*Width:]).total()
}

// CombineRows sets dst to the sum of weights[row]·block[row]. The block's width is len(dst).
func CombineRows(dst, block, weights []float32) {
	block = block[:len(weights)*len(dst)]
	if lanes > 1 {
		combineRowsAVX2(dst, block, weights)
		return
	}
	clear(dst)
	for row, weight := range weights {
		for i, x := range block[row*len(dst):][:len(dst)] {
			dst[i] += float32(weight * x)
		}
	}
}

// ColumnDots sets dst to the dot product of each column of block a with that of block b. Their width is len(dst).
func ColumnDots(dst, a, b []float32) {
	rows, width := len(a)/len(dst), len(dst)
	if b = b[:len(a)]; lanes > 1 {
		columnDotsAVX2(dst, a, b, rows)
		return
	}
	clear(dst)
	for row := range rows {
		a, b := a[row*width:][:len(dst)], b[row*width:][:len(dst)]
		for i := range dst {
			dst[i] += float32(a[i] * b[i])
		}
	}
}

// Invert replaces each number by its reciprocal.
func Invert(x []float32) {
	if lanes > 1 {
		invertAVX2(x)
		return
	}
	for i := range x {
		x[i] = 1 / x[i]
	}
}

// CentredDot returns the sum of (a[i] − centreA)·(b[i] − centreB)·weights[i].
func CentredDot(a, b, weights []float32, centreA, centreB float32) float64 {
	var sums partial
	b, weights = b[:len(a)], weights[:len(a)]
	if lanes > 1 {
		centredDotAVX2(a, b, weights, sums[:], centreA, centreB)
		return sums.total()
	}
	for i := range a {
		sums[uint(i)%Width] += float32((a[i] - centreA) * (b[i] - centreB) * weights[i])
	}
	return sums.total()
}
