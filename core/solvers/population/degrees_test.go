package population

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestStratifiedCountsHaveThePoissonDistribution(t *testing.T) {
	const offsets = 1000
	for _, mean := range []float64{1e-3, 0.3, 3, 13, 1e4} {
		chances, batch := map[uint32]float64{}, make([]uint32, 64)
		for i := range offsets {
			poissonCounts(nil, mean).stratify(batch, (float64(i)+0.5)/offsets)
			for _, count := range batch {
				chances[count] += 1.0 / offsets / float64(len(batch))
			}
			if !slices.IsSorted(batch) {
				t.Fatalf("mean %g: the counts do not ascend", mean)
			}
		}
		for count, chance := range chances {
			if want := (distuv.Poisson{Lambda: mean}).Prob(float64(count)); math.Abs(chance-want) > 2.0/offsets/float64(len(batch)) {
				t.Errorf("mean %g: %d has the chance %g, want %g", mean, count, chance, want)
			}
		}
	}
}

// Without noise, a node knows its label exactly if it is connected to a revealed one.
func TestNoiselessEdgesPercolate(t *testing.T) {
	const revealed = 0.1
	for _, degrees := range [][]Degree{{{2, 1}}, {{3, 0.25}, {0, 0.25}, {1, 0.5}}, {{1, 0.99}, {150, 0.01}}} {
		mean, unreached := 0.0, 1.0
		for _, d := range degrees {
			mean += d.Chance * float64(d.Count)
		}
		generating := func(law counts) (sum float64) {
			for _, d := range law {
				sum += d.Chance * math.Pow(unreached, float64(d.Count))
			}
			return sum
		}
		for range 1000 {
			unreached = (1 - revealed) * generating(cavityCounts(degrees))
		}
		f := pottsBySignal(3, mean, 1).withDegrees(degrees...).revealing(revealed)
		point := must(new(Solver).Solve(f, 1, quick))(t)
		agree(t, "the overlap", point.Best.Overlaps[0], Estimate{Value: 1 - generating(degrees)})
	}
}
