package repeats

import (
	"math"
	"slices"
)

// mean gathers the samples of one number by Welford's method, so equal samples give exactly their value and no error.
// Sums of squares are kept as their roots, since probabilities such as 1e-200 would underflow.
type mean struct {
	count float64
	// value is the mean of the finite samples, and infinite the sum of the others.
	value, infinite float64
	// deviation is the root of the sum of squared distances from the mean, and stated that of the kernel's own errors.
	deviation, stated float64
}

// add takes a sample and the kernel's one-sigma error of it. Either is NaN if there is none.
func (m *mean) add(x, sigma float64) {
	if math.IsNaN(x) {
		return
	}
	m.count++
	if sigma > 0 {
		m.stated = math.Hypot(m.stated, sigma)
	}
	switch distance := x - m.value; {
	case math.IsInf(x, 0):
		m.infinite += x
	case distance != 0:
		m.value += distance / m.count
		m.deviation = math.Hypot(m.deviation, distance*math.Sqrt((m.count-1)/m.count))
	}
}

// result returns the mean and its one-sigma error. A few samples may agree by chance, so the error is
// never less than what the kernel's own errors imply.
func (m *mean) result() (value, sigma float64) {
	switch {
	case m.count == 0:
		return math.NaN(), math.NaN()
	case m.infinite != 0:
		return m.infinite, math.NaN()
	case m.count > 1:
		return m.value, max(m.deviation/math.Sqrt(m.count*(m.count-1)), m.stated/m.count)
	case m.stated > 0:
		return m.value, m.stated
	}
	return m.value, math.NaN()
}

// majority returns the level with the most votes, or the first such, and its share among this many samples.
// It also returns the number of votes.
func majority(votes []int32, samples int32) (level, share float64, cast int32) {
	for _, n := range votes {
		cast += n
	}
	if cast == 0 {
		return math.NaN(), math.NaN(), 0
	}
	most := slices.Max(votes)
	return float64(slices.Index(votes, most)), float64(most) / float64(samples), cast
}
