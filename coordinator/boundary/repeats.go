package boundary

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/phasescan/phasescan/core/grid"
)

// In a repeated sweep, a point is on one side of a line only if its samples show that beyond chance. Points
// that merely agree with each other prove nothing, since a repeat may keep its disorder along an axis.

// wrongSide is how often a point on the line itself may be put on a given side. It is the normal tail beyond sigmas.
const wrongSide = 1.0 / 160

const (
	// decisiveSamples is the fewest samples that are unanimous by chance less often than wrongSide.
	decisiveSamples = 8
	// trustedSamples is the fewest whose disagreement shows how wide the noise is.
	trustedSamples = 4
)

// tally tells whether the merged samples of a point agree well enough to put it on a side.
type tally struct {
	repeat int64
	// count and spread are the positions in sample.cells of the number of samples, and of the column's error or share.
	count, spread int
	// bounds caches what has been needed of the functions below, by the number of samples.
	bounds map[float64]float64
}

// newTally returns nil unless the sweep is repeated, and has the column.
func (p *plan) newTally(name string) *tally {
	s := p.sweep
	if s.Spec.Repeat == 0 || s.Column(name) < 0 {
		return nil
	}
	samples, _ := s.Counts()
	return &tally{s.Spec.Repeat, p.keep(samples), p.keep(grid.SpreadName(s.FieldAt(s.Column(name)).Column)), map[float64]float64{}}
}

func (t *tally) bound(s *sample, of func(samples float64) float64) float64 {
	n := s.cells[t.count]
	if _, known := t.bounds[n]; !known {
		t.bounds[n] = of(n)
	}
	return t.bounds[n]
}

// split reports whether the majority of a column of words could be chance.
func (t *tally) split(s *sample) bool {
	return t != nil && math.Round(s.cells[t.spread]*s.cells[t.count]) < t.bound(s, decisiveVotes)
}

// decisiveVotes returns the fewest votes of n that a sign test takes for a majority, or n if none is enough.
func decisiveVotes(n float64) float64 {
	fair := distuv.Binomial{N: n, P: 0.5}
	more := sort.Search(int(n/2), func(i int) bool { return fair.Survival(math.Floor(n/2)+float64(i)) <= wrongSide })
	return min(math.Floor(n/2)+1+float64(more), n)
}

// roundedMajority returns the whole number that most samples of a numbered phase have, given their mean, or else NaN.
// Any other sample lies at least 1 away, so the sum of their squared distances bounds how many there are.
func (t *tally) roundedMajority(s *sample, mean float64) float64 {
	if t == nil || s.cells[t.count] == 1 {
		return mean
	}
	n, sigma, whole := s.cells[t.count], s.cells[t.spread], math.Round(mean)
	if others := math.Round(n * ((mean-whole)*(mean-whole) + (n-1)*sigma*sigma)); n-others < t.bound(s, decisiveVotes) {
		return math.NaN()
	}
	return whole
}

// sigmas returns how many of its errors an indicator must lie from its level to be on a side.
func (t *tally) sigmas(s *sample) float64 {
	if t == nil {
		return sigmas
	}
	return t.bound(s, func(n float64) float64 {
		// Student's quantile for two or three samples would leave whole rows undecided.
		const fewestDegrees = 3
		return distuv.StudentsT{Sigma: 1, Nu: max(n-1, fewestDegrees)}.Quantile(1 - wrongSide)
	})
}

// few reports whether the samples of a point are too few to be trusted without checks beside it.
func (t *tally) few() bool { return t != nil && t.repeat < trustedSamples }

// widening makes up for the points that are put on a side by fewer than decisiveSamples.
func (t *tally) widening() float64 {
	if t == nil || t.few() {
		return 1
	}
	return max(decisiveSamples/float64(t.repeat), 1)
}

// countFailedSamples adds up the failed samples of one round's merged rows.
func (p *plan) countFailedSamples(solved *grid.Rows) {
	if _, failed := p.sweep.Counts(); p.sweep.Spec.Repeat > 0 {
		p.omitted.failedSamples += int64(floats.Sum(solved.Values[p.sweep.Column(failed)]))
	}
}
