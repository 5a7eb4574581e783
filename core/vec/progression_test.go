package vec

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestProgressionIsCorrectlyRounded(t *testing.T) {
	exact := func(x DoubleDouble) *big.Rat {
		return new(big.Rat).Add(new(big.Rat).SetFloat64(x.Hi), new(big.Rat).SetFloat64(x.Lo))
	}
	eachWidth(t, func(t *testing.T, random *rand.Rand) {
		for n := range 70 {
			origin, step := DoubleDouble{random.NormFloat64(), 1e-17 * random.NormFloat64()}, DoubleDouble{1e-6 * random.NormFloat64(), 1e-23 * random.NormFloat64()}
			dst, first := guarded(t, n, math.NaN), random.Int64N(2e6)-1e6
			Progression(dst, float64(first), origin, step)
			for i, got := range dst {
				sum := big.NewRat(first+int64(i), 1)
				want, _ := sum.Mul(sum, exact(step)).Add(sum, exact(origin)).Float64()
				near(t, "Progression", got, want, 0)
			}
		}
	})
}
