// Package spectral solves the block model with two labels, deterministically.
//
// A node with label ε is joined to a neighbour of posterior mean y at the rate
// r = c + Δεy. Write r₊ and r₋ for the two labels' rates, s = (1+ik)/2, and
//
//	H(k, y) = r₊^s r₋^(1−s) − s·r₊ − (1−s)·r₋.
//
// If the neighbours' means have the measure ρ = μ + tν, then χ(k) = exp ∫H dρ is the
// Fourier transform of a measure τ on the half log-likelihood ratio h, and the
// node's posterior has the law (p·eʰ + (1−p)·e⁻ʰ) dτ. Less its chord, a smooth
// function of the posterior is analytic in |Im h| < π/2 and decays fast against that law,
// so a band-limited τ on a uniform mesh integrates it with exponential accuracy.
//
// The state of the fixed-point map is x = t∫H dν. Its strength q = −x(0) grows with information: it is the
// Bhattacharyya distance between the neighbourhoods of the two labels. At a fixed strength, the equation
// "map(x) = gain·x" has no slow mode, even at a threshold, and Newton's method solves it (corrector.go). The
// fixed points are then the roots of gain(q) = 1, a problem in one variable, where all of them can be found
// and their stability read off (search.go).
//
// The map is equation (1.6) of Dominguez and Mourrat, "Critical point representation of the mutual
// information in the sparse stochastic block model", which the comments call the paper.
package spectral

import "math"

// Model is a block model whose rates c + Δσσ' and c + Δσx are all non-negative.
type Model struct {
	C, Delta, T float64
	// DegreeSlope adds DegreeSlope·(σ + σ') to every rate. With it, any symmetric 2 × 2 matrix is a Model.
	DegreeSlope float64
	Labels      [2]float64
	// Revealed is the fraction of nodes whose label is known. The mutual information is then
	// conditional on those labels, and all else describes the hidden nodes. The other fields ignore it.
	Revealed float64
	// Sides has one entry, or two for a bipartite graph.
	Sides []Side
	// Uninformative says that the point mass at the prior mean is a fixed point.
	Uninformative bool
	// KS is the Kesten–Stigum ratio: the slope of each side's map there.
	KS float64
}

// Side is one family of nodes.
type Side struct {
	P    float64 // the prior probability of the first label
	Mean float64 // the prior mean, exactly zero if the labels are balanced
	Mu   []Atom  // side information
}

// Atom is a point mass.
type Atom struct{ At, Mass float64 }

// symmetric reports whether exchanging the labels changes nothing, which makes x real.
func (m *Model) symmetric() bool {
	for _, s := range m.Sides {
		if s.P != 0.5 || m.DegreeSlope != 0 || m.Labels[0] != -m.Labels[1] || !even(s.Mu) {
			return false
		}
	}
	return true
}

// even reports whether the atoms, in ascending order, mirror each other.
func even(atoms []Atom) bool {
	for i, a := range atoms {
		if twin := atoms[len(atoms)-1-i]; a.At != -twin.At || a.Mass != twin.Mass {
			return false
		}
	}
	return true
}

// rarest is the least prior probability of any label.
func (m *Model) rarest() float64 {
	least := 0.5
	for _, s := range m.Sides {
		least = min(least, s.P, 1-s.P)
	}
	return least
}

// meanLabelSize is the largest mean of |σ|. Terms of first order in Δ cancel, and this sets the digits that they cost.
func (m *Model) meanLabelSize() float64 {
	size := 0.0
	for _, s := range m.Sides {
		size = max(size, s.P*math.Abs(m.Labels[0])+(1-s.P)*math.Abs(m.Labels[1]))
	}
	return size
}

// spectralGap is 1 − |λ|, where λ is the second eigenvalue of an edge's channel. As it nears
// zero a state's shape relaxes ever more slowly, and the gain has features at that strength.
func (m *Model) spectralGap() float64 {
	if m.KS == 0 || m.C == 0 {
		return 1
	}
	return max(1e-16, 1-math.Sqrt(m.KS/(m.C*m.T)))
}

// rate is c + Δσy, with rounding below zero taken out.
func (m *Model) rate(label int, y float64) float64 { return max(0, m.C+m.modulation(label, y)) }

// modulation is the part of a rate that depends on the label and on the neighbour's posterior mean y.
func (m *Model) modulation(label int, y float64) float64 {
	return m.Delta*m.Labels[label]*y + m.DegreeSlope*(m.Labels[label]+y)
}

// rateDifference is r₊ − r₋, free of cancellation.
func (m *Model) rateDifference(y float64) float64 {
	return (m.Labels[0] - m.Labels[1]) * (m.Delta*y + m.DegreeSlope)
}

// distance is (√r₊ − √r₋)² for a neighbour of posterior mean y.
func (m *Model) distance(y float64) float64 {
	root := m.rateDifference(y) / (math.Sqrt(m.rate(0, y)) + math.Sqrt(m.rate(1, y)) + 1e-300)
	return root * root
}

// reference is a positive rate from which the others are measured, to keep the digits of a small Δ.
func (m *Model) reference() float64 {
	if m.C > 0 {
		return m.C
	}
	return max(m.Delta, 1e-300)
}

// excess is rate(label, y) − reference().
func (m *Model) excess(label int, y float64) float64 {
	return m.C - m.reference() + m.modulation(label, y)
}

// divergence is g(σy) for this label, where g(z) = (c + Δz)(log(c + Δz) − 1), less the tangent of g at the reference rate.
func (m *Model) divergence(label int, y float64) float64 {
	rate, excess := m.rate(label, y), m.excess(label, y)
	if excess <= -m.reference() {
		return m.reference()
	}
	return rate*math.Log1p(excess/m.reference()) - excess
}
