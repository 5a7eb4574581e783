package vec

import (
	"slices"
	"testing"
)

// BenchmarkClock gives the clock rate, from a chain of integer products of three cycles each.
func BenchmarkClock(b *testing.B) {
	const links = 10_000
	x := uint64(3)
	for b.Loop() {
		y := x
		for range links {
			y *= y
		}
		x = y | 3
	}
	b.ReportMetric(3*links*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GHz")
}

// BenchmarkHotLoops counts each routine's multiplications, fused or not, at sizes that the solvers use.
// A core with two 256-bit multipliers peaks at eight a cycle.
func BenchmarkHotLoops(b *testing.B) {
	const n, taps = 128, 49
	filled := func(count int) []float64 { return slices.Repeat([]float64{0.01}, count) }
	dst, src, weights, matrix := filled(n), filled(n+taps), filled(taps), filled(n*n/2)
	phi, r, chi := filled(n), filled(n), filled(n)
	z, by := Complex{filled(n), filled(n)}, Complex{filled(n), filled(n)}
	table := Complex{filled(n * n / 4), filled(n * n / 4)}
	for _, c := range []struct {
		name     string
		products int // for each of n elements
		run      func()
	}{
		{"Correlate", taps, func() { Correlate(dst, src, weights) }},
		{"Tilt and Untilt", 23 + 21, func() { Tilt(dst, phi, r, chi, 0.3); Untilt(dst, phi, r, chi, 0.3) }},
		{"Exp", 17, func() { Exp(dst, src) }},
		{"Log", 15, func() { Log(dst, src) }},
		{"MatVec", n / 2, func() { MatVec(dst[:n/2], matrix, src[:n]) }},
		{"Rotate", 4 * (n/4 - 1), func() { Rotate(table.Re, table.Im, by, 1) }},
		{"Expm1Complex", 46, func() { copy(z.Re, by.Re); copy(z.Im, by.Im); Expm1Complex(z) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				c.run()
			}
			b.ReportMetric(float64(c.products*n*b.N)/float64(b.Elapsed().Nanoseconds()), "products/ns")
		})
	}
}
