package vec

//go:generate go run -C gen . fourier

import "math"

// Complex is a complex vector whose two parts have equal lengths.
type Complex struct{ Re, Im []float64 }

// first is the first n elements of z.
func (z Complex) first(n int) Complex { return Complex{z.Re[:n], z.Im[:n]} }

// MatVec sets dst = matrix·x, where matrix holds len(dst) rows of len(x), one
// after another. dst must not overlap the others.
func MatVec(dst, matrix, x []float64) {
	matrix = matrix[:len(dst)*len(x)]
	done := 0
	if lanes > 1 {
		pick(matVecAVX2, matVecAVX512)(dst, matrix, x)
		if done = whole(len(x)); done == len(x) {
			return
		}
	} else {
		clear(dst)
	}
	for i := range dst {
		dst[i] += Dot(x[done:], matrix[i*len(x)+done:])
	}
}

// Expm1Complex replaces z[i] by exp(z[i]) − 1, with no loss of digits near zero,
// for real parts up to 709 and imaginary parts up to 1e14 in size.
func Expm1Complex(z Complex) {
	z = z.first(len(z.Re))
	done := 0
	if lanes > 1 {
		done = whole(len(z.Re))
		pick(expm1ComplexAVX2, expm1ComplexAVX512)(z.Re, z.Im)
	}
	for i := done; i < len(z.Re); i++ {
		growth := math.Expm1(z.Re[i])
		sin, cos := math.Sincos(z.Im[i] / 2)
		common := 2 * sin * (growth + 1)
		z.Re[i], z.Im[i] = growth-common*sin, common*cos
	}
}

// Rotate fills a table, with rows as long as by, from its first row. Below each z comes
// z + (centre + z)·by, which multiplies centre + z by 1 + by, and keeps the digits of a small z.
// If im has room for only one row, each row's imaginary parts replace those before.
func Rotate(re, im []float64, by Complex, centre float64) {
	n, done, imStride := len(by.Re), 0, 0
	if n == 0 {
		return
	}
	if re = re[:len(re)/n*n]; len(im) != n {
		im, imStride = im[:len(re)], n
	}
	if lanes > 1 {
		done = whole(n)
		pick(rotateAVX2, rotateAVX512)(re, im, by.Re, by.Im[:n], imStride, centre)
	}
	for ; len(re) > n && done < n; re, im = re[n:], im[imStride:] {
		for i := done; i < n; i++ {
			step := complex(centre+re[i], im[i]) * complex(by.Re[i], by.Im[i])
			re[n+i], im[imStride+i] = re[i]+real(step), im[i]+imag(step)
		}
	}
}

// MulComplex sets dst[i] = z[i]·by[i]. dst may be either.
func MulComplex(dst, z, by Complex) {
	n, done := len(dst.Re), 0
	dst, z, by = dst.first(n), z.first(n), by.first(n)
	if lanes > 1 {
		done = whole(n)
		pick(mulComplexAVX2, mulComplexAVX512)(dst.Re, dst.Im, z.Re, z.Im, by.Re, by.Im)
	}
	for i := done; i < n; i++ {
		product := complex(z.Re[i], z.Im[i]) * complex(by.Re[i], by.Im[i])
		dst.Re[i], dst.Im[i] = real(product), imag(product)
	}
}
