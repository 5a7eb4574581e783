package vec

//go:generate go run -C gen . pointwise

// AddScaled adds factor·src[i] to dst[i]. The slices may be the same.
func AddScaled(dst []float64, factor float64, src []float64) {
	src = src[:len(dst)]
	done := 0
	if lanes > 1 {
		done = whole(len(dst))
		pick(addScaledAVX2, addScaledAVX512)(dst, src, factor)
	}
	for i := done; i < len(dst); i++ {
		dst[i] += factor * src[i]
	}
}

// ScaleTo sets dst[i] = factor·src[i], and returns dst. The slices may be the same.
func ScaleTo(dst []float64, factor float64, src []float64) []float64 {
	src = src[:len(dst)]
	done := 0
	if lanes > 1 {
		done = whole(len(dst))
		pick(scaleToAVX2, scaleToAVX512)(dst, src, factor)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = factor * src[i]
	}
	return dst
}

// Product sets dst[i] = a[i]·b[i]. dst may be either.
func Product(dst, a, b []float64) {
	for i := pairwise(dst, a, b, productAVX2, productAVX512); i < len(dst); i++ {
		dst[i] = a[i] * b[i]
	}
}

// Quotient sets dst[i] = a[i]/b[i]. dst may be either.
func Quotient(dst, a, b []float64) {
	for i := pairwise(dst, a, b, quotientAVX2, quotientAVX512); i < len(dst); i++ {
		dst[i] = a[i] / b[i]
	}
}

// Larger sets dst[i] to the larger of a[i] and b[i], neither of them NaN. dst may be either.
func Larger(dst, a, b []float64) {
	for i := pairwise(dst, a, b, largerAVX2, largerAVX512); i < len(dst); i++ {
		dst[i] = max(a[i], b[i])
	}
}

// pairwise runs the vector form of a routine, and returns how many elements that covered.
func pairwise(dst, a, b []float64, avx2, avx512 func(dst, a, b []float64)) int {
	if lanes == 1 {
		return 0
	}
	pick(avx2, avx512)(dst, a[:len(dst)], b[:len(dst)])
	return whole(len(dst))
}
