package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTiltAndBack(t *testing.T) {
	eachWidth(t, func(t *testing.T, random *rand.Rand) {
		for n := range 60 {
			x := math.Pow(1e-9, random.Float64()*random.Float64())
			weight := guarded(t, n, math.NaN)
			phi, r, chi := guarded(t, n, random.Float64), guarded(t, n, random.Float64), guarded(t, n, random.Float64)
			phi0, r0, chi0 := slices.Clone(phi), slices.Clone(r), slices.Clone(chi)
			Tilt(weight, phi, r, chi, x)
			for i := range n {
				w := math.Exp(x * phi0[i])
				near(t, "weight", weight[i], w, 4e-15)
				near(t, "tilted phi", phi[i], math.Expm1(x*phi0[i])/x, 4e-15)
				near(t, "tilted r", r[i], w*r0[i], 4e-15)
				near(t, "tilted chi", chi[i], w*(chi0[i]+x*r0[i]*r0[i]), 4e-15)
			}
			Untilt(weight, phi, r, chi, x)
			for i := range n {
				near(t, "inverse weight", weight[i], math.Exp(-x*phi0[i]), 4e-15)
				near(t, "phi", phi[i], phi0[i], 4e-15)
				near(t, "r", r[i], r0[i], 4e-15)
				near(t, "chi", chi[i], chi0[i], 4e-15)
			}
		}
	})
}

func TestSpinMoments(t *testing.T) {
	eachWidth(t, func(t *testing.T, random *rand.Rand) {
		for n := range 60 {
			mass, r, chi := guarded(t, n, random.Float64), guarded(t, n, random.Float64), guarded(t, n, random.Float64)
			spare, chi2, chi3 := SpinMoments(mass, r, chi)
			for i, p := range mass {
				spare -= p * (1 - (1-r[i])*(1-r[i]))
				chi2 -= p * chi[i] * chi[i]
				chi3 -= p * chi[i] * chi[i] * chi[i]
			}
			near(t, "the residue", math.Abs(spare)+math.Abs(chi2)+math.Abs(chi3), 0, 1e-13)
		}
	})
}
