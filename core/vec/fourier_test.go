package vec

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func guardedComplex(t *testing.T, n int, draw func() float64) Complex {
	t.Helper()
	return Complex{guarded(t, n, draw), guarded(t, n, draw)}
}

func (z Complex) at(i int) complex128 { return complex(z.Re[i], z.Im[i]) }

func TestMatVec(t *testing.T) {
	eachWidth(t, func(t *testing.T, random *rand.Rand) {
		for rows := range 11 {
			for n := range 50 {
				matrix, x := guarded(t, rows*n, random.NormFloat64), guarded(t, n, random.NormFloat64)
				dst := guarded(t, rows, math.NaN)
				MatVec(dst, matrix, x)
				for i := range dst {
					near(t, "MatVec", dst[i], floats.Dot(matrix[i*n:][:n], x), 1e-13)
				}
			}
		}
	})
}

func TestExpm1Complex(t *testing.T) {
	eachWidth(t, func(t *testing.T, random *rand.Rand) {
		for n := range 100 {
			scale := math.Pow(10, float64(n%20-17))
			z := guardedComplex(t, n, func() float64 { return scale * random.NormFloat64() })
			from := Complex{slices.Clone(z.Re), slices.Clone(z.Im)}
			Expm1Complex(z)
			for i := range n {
				half := from.at(i) / 2
				want := 2 * cmplx.Exp(half) * cmplx.Sinh(half)
				near(t, "Expm1Complex", cmplx.Abs(z.at(i)-want), 0, 3e-15*(cmplx.Abs(want)+min(1, scale)))
			}
		}
	})
}

func TestComplexProducts(t *testing.T) {
	eachWidth(t, func(t *testing.T, random *rand.Rand) {
		for n := range 70 {
			z, by := guardedComplex(t, n, random.NormFloat64), guardedComplex(t, n, random.NormFloat64)
			product := guardedComplex(t, n, math.NaN)
			table, lean := guardedComplex(t, 3*n, math.NaN), Complex{guarded(t, 3*n, math.NaN), guarded(t, n, math.NaN)}
			MulComplex(product, z, by)
			for _, to := range []Complex{table, lean} {
				copy(to.Re, z.Re)
				copy(to.Im, z.Im)
				Rotate(to.Re, to.Im, by, 3)
			}
			for i := range n {
				near(t, "MulComplex", cmplx.Abs(product.at(i)-z.at(i)*by.at(i)), 0, 1e-14)
				for _, at := range []int{i, n + i} {
					near(t, "Rotate", cmplx.Abs(table.at(at+n)+3-(table.at(at)+3)*(by.at(i)+1)), 0, 1e-14*(1+cmplx.Abs(table.at(at))/8))
				}
				near(t, "Rotate with one row of im", cmplx.Abs(complex(lean.Re[2*n+i], lean.Im[i])-table.at(2*n+i)), 0, 0)
			}
		}
	})
}
