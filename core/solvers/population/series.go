package population

import (
	"math"

	"github.com/phasescan/phasescan/core/vec"
)

// summary describes a stationary time series.
type summary struct {
	mean, deviation float64
	// memory is the integrated autocorrelation time 1 + 2Σρ: how many sweeps make one independent sample.
	memory float64
	length int
}

// summarise measures a series, which it centres. The sum of the autocorrelations ends by
// Geyer's initial monotone sequence rule, and is corrected for the use of the series' own mean.
func summarise(series []float64) summary {
	n := len(series)
	s := summary{length: n, memory: 1}
	for _, x := range series {
		s.mean += x
	}
	s.mean /= float64(n)
	for i := range series {
		series[i] -= s.mean
	}
	squares := vec.Dot(series, series)
	s.deviation = math.Sqrt(squares / float64(n-1))
	if squares == 0 {
		return s
	}
	sum, previous, lag := -1.0, math.Inf(1), 0
	for ; lag+1 < n/2; lag += 2 {
		pair := (vec.Dot(series[lag:], series) + vec.Dot(series[lag+1:], series)) / squares
		if pair <= 0 {
			break
		}
		previous = min(previous, pair)
		sum += 2 * previous
	}
	s.memory = max(1, sum*(1+float64(2*lag-1)/float64(n)))
	return s
}

// long reports whether the series holds enough independent samples to trust its error.
// One that still drifts does not, since a drift is a correlation as long as the series.
func (s summary) long() bool { return float64(s.length) >= 20*s.memory }

// sampling is the standard error of the mean. It rests on about a third as many degrees
// of freedom as independent samples, and is widened for that as Student's quantiles are.
func (s summary) sampling() float64 {
	share := s.memory / float64(s.length)
	return s.deviation * math.Sqrt(share) * (1 + 3*share)
}
