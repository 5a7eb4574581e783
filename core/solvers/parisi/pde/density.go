package pde

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	densityPoints = 200 // on each side of the table's middle
	densityTail   = 5   // standard deviations, beyond which a plot shows nothing
	densityDetail = 60  // T is raised to √V over this, which bounds the number of nodes
)

// LocalFields tabulates the density of the local field at the top of s, for a plot: features
// narrower than √V/60 are smoothed. Types with m = 1, whose fields are infinite, are left out.
func (e *Evaluator) LocalFields(s Staircase, t float64, ms []float64) (ys, density []float64, err error) {
	sigma, share := math.Sqrt(s.Top()), 1/float64(len(ms))
	if sigma == 0 || slices.Min(ms) == 1 {
		return nil, nil, nil
	}
	raised := max(t, sigma/densityDetail)
	s.X = slices.Clone(s.X)
	for i, x := range s.X {
		s.X[i] = min(x, 1/raised)
	}
	if len(s.X) == 0 || sigma < t/4 {
		// Without steps, or with a variance this small, nothing tilts the Gaussian.
		err := e.Evaluate(&s, max(t, MinRelativeT*sigma), ms, MomentsOnly)
		low, high := slices.Min(e.Fields)-densityTail*sigma, e.LargestField()+densityTail*sigma
		h := (high - low) / (2 * densityPoints)
		ys, density = make([]float64, 2*densityPoints+1), make([]float64, 2*densityPoints+1)
		for _, field := range e.Fields {
			gaussian(ys, min((field-low)/h, farNode), sigma/h)
			floats.AddScaled(density, share/h, ys)
		}
		return floats.Span(ys, low, high), density, err
	}

	// The first evaluation finds the fields, which say how wide the second must be.
	for _, extra := range [...]Extra{MomentsOnly, withDensity} {
		if err := e.Evaluate(&s, raised, ms, extra); err != nil {
			return nil, nil, err
		}
	}
	even, lowest := slices.Clone(e.work.mass), &e.layers[e.depth-1].profile
	clear(e.work.mass)
	for _, field := range e.Fields {
		e.average.centreOn(lowest, field/raised, math.Sqrt(s.V0)/raised)
		floats.AddScaled(e.work.mass[e.average.from:][:len(e.average.odd)], share, e.average.odd)
	}
	e.forward(len(s.X), raised, false, -1)
	even[0] *= 2
	h, stride := lowest.h*raised, len(even)/densityPoints+1
	last := (len(even) - 1) / stride * stride
	for j := -last; j <= last; j += stride {
		mass := even[max(j, -j)] + math.Copysign(1, float64(j))*e.work.mass[max(j, -j)]
		ys, density = append(ys, float64(j)*h), append(density, max(0, mass/(2*h)))
	}
	return ys, density, nil
}
