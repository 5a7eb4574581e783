// Package population solves block models with any finite set of labels by population
// dynamics, the Monte Carlo form of the map from neighbours' posteriors to a node's own.
//
// Each true label has a population of its own, all of one size, so that rare labels
// are sampled well and the labels stay tied to the posteriors. A member with label a
// hears Poisson(R_ab·π_b) members with label b. One whose posterior is β sends the message
// m = Rβ, and the new posterior of label ε is proportional to π_ε·exp(−E m_ε)·Π m_ε.
// The mean E m is that of the population itself, which cancels its drift.
package population

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
)

// Model is a block model with q labels.
type Model struct {
	// Rates is the symmetric q×q matrix of the expected degree that one label would
	// have if all other nodes had another.
	Rates [][]float64
	// Sides has one entry, or two for a bipartite graph.
	Sides []Side
	// Uninformative says that the prior is a fixed point, and KS is then its Kesten–Stigum ratio.
	Uninformative bool
	KS            float64
}

// Side is one family of nodes.
type Side struct {
	Prior []float64
	// Values are the numbers whose posterior mean the overlap measures. If
	// nil, it measures the whole posterior vector.
	Values []float64
	// Sources are side information: each is a Poisson count, with this mean for each label.
	Sources [][]float64
}

// Settings say how long to run.
type Settings struct {
	// Members is the least population of a side, over all its labels.
	Members int
	// Sweeps is the first length of a run. It grows until the run has equilibrated, up to
	// Patience times this, and then until the mutual information's error is at most Target, if that is positive.
	Sweeps int
	Target float64
	Seed   int64
	// Progress is called every few milliseconds, and its error ends the run.
	Progress func() error
}

// Estimate is a mean with its one-sigma error.
type Estimate struct{ Value, Error float64 }

// Bytes is the memory that a run takes.
func Bytes(members, labels, sides int) float64 {
	return 2 * 4 * float64(members) * float64(labels-1) * float64(sides)
}

// listener is the side that hears the given one.
func (m *Model) listener(side int) int { return (side + 1) % len(m.Sides) }

// meanRate is the mean degree, or 1 if there are no edges. Messages are measured against it.
func (m *Model) meanRate() float64 {
	mean := 0.0
	for a, row := range m.Rates {
		for b, rate := range row {
			mean += m.Sides[0].Prior[a] * m.Sides[m.listener(0)].Prior[b] * rate
		}
	}
	if mean == 0 {
		return 1
	}
	return mean
}

// divergence is r·log(r/reference) − r + reference.
func divergence(rate, reference float64) float64 {
	if rate == 0 {
		return reference
	}
	return rate*math.Log(rate/reference) - rate + reference
}

// edgeTerms returns the mean divergence of the rate between two true labels, and
// between a true label and the prior of this side.
func (m *Model) edgeTerms(side int) (labels, prior float64) {
	reference := m.meanRate()
	for a, row := range m.Rates {
		listener, mean := m.Sides[m.listener(side)].Prior[a], 0.0
		for b, p := range m.Sides[side].Prior {
			labels += listener * p * divergence(row[b], reference)
			mean += p * row[b]
		}
		prior += listener * divergence(mean, reference)
	}
	return labels, prior
}

// stream returns the random numbers of one start. They depend on the seed and the model alone.
func (m *Model) stream(seed int64, informed bool) *rand.PCG {
	sum := sha256.Sum256(fmt.Append(nil, seed, informed, m.Rates, m.Sides))
	return rand.NewPCG(binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:]))
}
