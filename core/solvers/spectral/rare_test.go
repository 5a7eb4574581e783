package spectral

import (
	"math"
	"testing"
)

// rare returns the balanced model with a label of share p, this spectral gap, and side information of this mass.
func rare(p, gap, snr, mass float64) *Model {
	m := newModel(1, (1-gap)*(1-p)/p, 1, p, true).withSNR(snr)
	if mass > 0 {
		m.Sides[0].Mu = []Atom{{1, mass}}
		m.refresh()
	}
	return m
}

// A rare label magnifies every error of a shape. Beside a zero rate, a shape also relaxes slowly.
func TestRareLabelsLeadWherePlainIterationDoes(t *testing.T) {
	var s Solver
	check := func(m *Model, tol float64) {
		solution, err := s.Solve(m, tol)
		found := solution.FixedPoints
		if err != nil || len(found) > 2 || len(found) == 2 && m.KS > 1 {
			t.Errorf("%v at %g: found %+v, %v", m, tol, found, err)
			return
		}
		for i, informed := range []bool{false, true} {
			if !informed && math.Abs(m.KS-1) < 1e-3 {
				continue // it would not arrive
			}
			overlap, arrived := iterate(m, informed, 8000)
			if arrived && math.Abs(found[i*(len(found)-1)].Overlaps[0]-overlap) > max(1e-4, 100*tol) {
				t.Errorf("%v at %g: plain steps (informed: %v) lead to %g, but the fixed points are %+v", m, tol, informed, overlap, found)
			}
		}
	}
	check(rare(0.00610273563902457, 0.02362294676715626, 1, 0), tolerance)
	check(rare(0.0021882611829406964, 0.9682670316251156, 0.9534302521095178, 1.5718285061268865e-13), tolerance)
	check(rare(0.0012256184882875527, 0.8832174835238892, 0.95177882853404, 1.8837543889128247e-10), tolerance)
	check(rare(0.0015673927170194296, 0.08595778950695618, 0.9871177713925336, 8.613301978637017e-15), 1e-6)
	check(rare(0.0016237636651768594, 0.04096659268447587, 1.0006333559263312, 0), 1e-4)
	eachDraw(11, 0.03, func(d draws) {
		p, gap := d.logBetween(0.001, 0.2), d.logBetween(0.01, 0.9)
		snr := 1 + gap*[...]float64{d.offset(), -d.logBetween(1e-3, 1), d.logBetween(1e-3, 1)}[d.IntN(3)]
		mass := [...]float64{0, 0, d.logBetween(1e-10, 1e-3) * p * p}[d.IntN(3)]
		check(rare(p, gap, snr, mass), [...]float64{tolerance, tolerance, 1e-6, 1e-4}[d.IntN(4)])
	})
}

// Where the spectral gap is too small for plain steps to arrive, the overlap is in proportion to it, at a fixed (snr − 1)/gap.
func TestRareLabelsScaleWithTheSpectralGap(t *testing.T) {
	var s Solver
	check := func(p, gap, offset float64) {
		const checked = 0.015 // a gap that the test above covers
		m := rare(p, gap, 1+offset*gap, 0)
		near, far := solve(t, &s, m), solve(t, &s, rare(p, checked, 1+offset*checked, 0))
		if near == nil || far == nil {
			return
		}
		want := far[len(far)-1].Overlaps[0] * gap / checked
		if len(near) != len(far) || math.Abs(near[len(near)-1].Overlaps[0]-want) > 2*checked*gap+100*tolerance {
			t.Errorf("%v: found %+v, want %d fixed points up to about %g", m, near, len(far), want)
		}
	}
	if !testing.Short() {
		threshold := newModel(353.77448202975904, 230298.33593694412, 0.0028266594986234256, 0.9984661988074285, true)
		threshold.KS = 1
		for _, f := range solve(t, &s, threshold) {
			if f.Overlaps[0] > f.OverlapError+1e-15 {
				t.Errorf("%v: the spectral gap is only rounding, but found %+v", threshold, f)
			}
		}
		check(0.0047485017791407, 5.479261298772824e-05, 0)
		check(0.12361084952441226, 6.005039728430632e-06, 0)
		check(0.0014726850717959891, 7.830069246676915e-05, 0.13589277941219888)
	}
	eachDraw(12, 0.002, func(d draws) {
		// These offsets keep clear of the spinodal, whose place shifts with the gap.
		offset := [...]float64{0, d.sign() * d.logBetween(1e-6, 0.01), d.between(0, 0.5)}[d.IntN(3)]
		check(d.logBetween(0.001, 0.1), d.logBetween(1e-7, 0.01), offset)
	})
}
