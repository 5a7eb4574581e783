package spectral

import (
	"fmt"
	"math"
)

// AccuracyTolerance is the error allowed in Accuracy.
const AccuracyTolerance = 3e-4

// The sizes of the lattices, each four times the one before.
const (
	coarsestLattice = 1 << 9
	plottedLattice  = 1 << 13
	finestLattice   = 1 << 17
)

// Accuracy returns the chance of guessing a label of the first side right.
// It has a kink, which no mesh integrates well.
func (f *FixedPoint) Accuracy() (float64, error) {
	// For x = 2b − 1, the accuracy is (1 + E|x|)/2, and E x² ≤ E|x| ≤ √E x².
	p := f.model.Sides[0].P
	square := 1 - 4*p*(1-p)*(1-f.Overlaps[0])
	lo, hi := max(p, 1-p, (1+square)/2), (1+math.Sqrt(square))/2
	switch {
	case f.Prior:
		return max(p, 1-p), nil
	case f.rescaled:
		return lo, nil // only the few nodes of large trees know anything
	case hi-lo < AccuracyTolerance/10:
		return (lo + hi) / 2, nil
	}
	laws, previous, change := f.guess(), math.NaN(), 0.0
	for n := coarsestLattice; n <= finestLattice; n *= 4 {
		f.refine(laws, n)
		accuracy := laws[0].accuracy()
		// The lattice must also reproduce the mesh's E x², which is more sensitive than the accuracy.
		change, previous = max(math.Abs(accuracy-previous), math.Abs(laws[0].square()-square)/8), accuracy
		if change < AccuracyTolerance/4 || n == finestLattice && change < AccuracyTolerance {
			return min(max(accuracy, lo), hi), nil
		}
	}
	return 0, fmt.Errorf("the accuracy is good only to %.1e; use method=population for it", change)
}

// guess returns laws of about the right size: two atoms as far out as the fixed point's width, and the rest at the prior.
func (f *FixedPoint) guess() []law {
	var laws []law
	for i, s := range f.model.Sides {
		z := min(f.width, 1)
		share := min(1, max(f.Overlaps[i], 1e-12)/(z*z))
		far, near := share*(1+z)/2, share*(1-z)/2
		laws = append(laws, law{[]float64{s.P * far, s.P * near, s.P * (1 - share)}, []float64{(1 - s.P) * near, (1 - s.P) * far, (1 - s.P) * (1 - share)}})
	}
	return laws
}

// refine converges the laws on a lattice of n points that is no wider than they are.
func (f *FixedPoint) refine(laws []law, n int) {
	// Near a zero rate, the strength tells apart beliefs that are all but certain.
	m, least, most := f.model, math.Inf(1), 0.0
	for i := range 4 {
		rate := m.rate(i/2, m.Labels[i%2])
		least, most = min(least, rate), max(most, rate)
	}
	period := min(12+min(11, math.Log(most/least))-math.Log(2*m.rarest()), 4*math.Cbrt(float64(n))*f.width)
	newLattice(m, n, period).iterate(f, laws)
}

// extent is the size of h in the part of the side's law that carries its information.
func (s *side) extent() float64 {
	second, fourth := s.known, s.known
	for j, w := range s.weights {
		plus, minus := s.first[j]*(1-s.P), s.second[j]*s.P
		z := (plus - minus) / (plus + minus)
		second, fourth = second+w*z*z, fourth+w*z*z*z*z
	}
	return math.Sqrt(max(fourth/max(second, 1e-300), second, 1e-12))
}

// Laws returns the law of each side's posterior mean, gathered into bins.
func (f *FixedPoint) Laws() [][]Atom {
	var gathered [][]Atom
	if f.rescaled || max(f.Overlaps[0], f.Overlaps[1]) < 1e-9 {
		for _, side := range f.model.Sides {
			gathered = append(gathered, []Atom{{side.Mean, 1}})
		}
		return gathered
	}
	laws := f.guess()
	for n := coarsestLattice; n <= plottedLattice; n *= 4 {
		f.refine(laws, n)
	}
	for _, l := range laws {
		gathered = append(gathered, l.gather(f.model.Labels))
	}
	return gathered
}

// gather returns the law of the posterior mean, on evenly spaced values across its bulk.
func (l law) gather(labels [2]float64) []Atom {
	const bins, negligible = 200, 1e-9
	var atoms []Atom
	lo, hi, total := math.Inf(1), math.Inf(-1), 0.0
	for i, first := range l.first {
		if mass := first + l.second[i]; mass > negligible {
			y := (first*labels[0] + l.second[i]*labels[1]) / mass
			atoms, lo, hi, total = append(atoms, Atom{y, mass}), min(lo, y), max(hi, y), total+mass
		}
	}
	// Each atom is shared between the two nearest values, which keeps the mean and shows no trace of the lattice.
	var masses [bins + 2]float64
	for _, a := range atoms {
		bin, rest := math.Modf(bins * (a.At - lo) / max(hi-lo, 1e-300))
		masses[int(bin)] += a.Mass * (1 - rest)
		masses[int(bin)+1] += a.Mass * rest
	}
	atoms = atoms[:0]
	for i, mass := range masses[:bins+1] {
		if mass > negligible {
			atoms = append(atoms, Atom{min(hi, lo+(hi-lo)*float64(i)/bins), mass / total})
		}
	}
	return atoms
}
