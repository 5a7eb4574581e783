// Package parisi solves the Parisi problem of Ising spins coupled to a quadratic
// side: the Hopfield model at free or fixed radius, and the SK model.
//
// Everything is scaled so that T = 0 is an ordinary case. The law of the overlap
// is held as a Staircase: a slope x(v) = β·(cumulative weight) against the
// variance v of the local field, on a support [v₀, V]. With f(V, y) = T log cosh(y/T),
//
//	∂f/∂v = −(f″ + x f′²)/2,        dy = x f′ dv + dB,  y(0) = field,
//
// which a constant x solves exactly, by Cole–Hopf. Along y the Ising side gives
// the overlap z(v) = E f′², and z′(v) = K(v) = E f″². The quadratic side gives
// q′(v) = 1/w², where w′ = −κx. At the optimum z = q on the support, so
//
//	K = 1/w² on [v₀, V],     v₀·K(v₀) = z(v₀),     m = E f′(v₀),
//
// and the Coupling fixes w(v₀). Full breaking solves these on staircases of ever
// more steps over one smooth mesh, and extrapolates in the squared step. A given
// number of steps solves the staircase's own stationarity conditions instead.
package parisi

import "math"

// Full, as a number of steps, asks for full replica symmetry breaking.
const Full = -1

// Problem is one slice of a model.
type Problem struct {
	Coupling Coupling
	T        float64
	// M holds the magnetisation, in [0, 1], of each of some equally common types of spin.
	M []float64
	// Steps of breaking: 0 is replica symmetric.
	Steps int
	// Near, if it is set, is the solution of a similar problem with one type, to start from.
	Near *Solution
}

// Goal is the absolute accuracy asked of a Solution. An infinite one costs nothing.
type Goal struct {
	Value, Field float64
	// Bulk applies to T·Chi, and to Energy relative to itself.
	Bulk float64
	// Ends applies to QMin and QMax, and to Variance relative to itself.
	Ends float64
}

// slope is the goal for everything that is a first derivative of the value.
func (g Goal) slope() float64 { return min(g.Field, g.Bulk, 1e-2) }

// energy is the absolute accuracy asked of an Energy of about this size.
func (g Goal) energy(size float64) float64 {
	return g.Bulk * (math.Abs(size) + math.SmallestNonzeroFloat64)
}

// Solution is the optimum of a Problem.
type Solution struct {
	// Value is TΦ, the free energy at fixed M without the energy of M itself.
	Value float64
	// Field is −∂Value/∂m for the first type.
	Field float64
	// Chi is β(1 − mean overlap).
	Chi float64
	// Energy is ∂(βValue)/∂β.
	Energy     float64
	QMin, QMax float64
	// Variance is V, the top of the support.
	Variance float64
	// Replicon is that of the replica-symmetric solution. It is meaningless at T = 0.
	Replicon float64
	// Broken says that the law is not a single atom, if only by less than the goal.
	Broken bool
	// Error estimates the error of Value, and SlopeError that of Field.
	Error, SlopeError float64
}

// Staircase is a law with len(X)+1 atoms.
type Staircase struct {
	// Floor is the variance v₀ of the lowest atom.
	Floor float64
	// Gap holds the variance between neighbouring atoms, and X the slope there.
	Gap, X []float64
}

// Top is the variance of the highest atom.
func (s *Staircase) Top() float64 {
	v := s.Floor
	for _, gap := range s.Gap {
		v += gap
	}
	return v
}

// mean is the mean variance under the law.
func (s *Staircase) mean(t float64) float64 {
	v := s.Floor
	for i, gap := range s.Gap {
		v += gap * (1 - t*s.X[i])
	}
	return v
}

func (s *Staircase) resize(steps int) { s.Gap, s.X = resize(s.Gap, steps), resize(s.X, steps) }

// resize returns n elements of unspecified content, in place if there is room.
func resize[E any](s []E, n int) []E {
	if cap(s) < n {
		return make([]E, n, n+n/2)
	}
	return s[:n]
}

// meanSquare is the overlap that the magnetisations alone give.
func meanSquare(ms []float64) float64 {
	sum := 0.0
	for _, m := range ms {
		sum += m * m
	}
	return sum / float64(len(ms))
}

// strongest is the largest magnetisation short of 1.
func strongest(ms []float64) float64 {
	most := 0.0
	for _, m := range ms {
		if m < 1 {
			most = max(most, m)
		}
	}
	return most
}

// logRemainder is (−log(1−e) − e)/e², which tends to ½.
func logRemainder(e float64) float64 {
	if math.Abs(e) > 0.25 {
		return (-math.Log1p(-e) - e) / (e * e)
	}
	sum, power := 0.0, 1.0
	for n := 2.0; math.Abs(power) > 1e-17; n++ {
		sum += power / n
		power *= e
	}
	return sum
}
