package spectral

import (
	"fmt"
	"math"
	"math/cmplx"

	"github.com/phasescan/phasescan/core/vec"
)

// AccuracyTolerance is the error allowed in Accuracy.
const AccuracyTolerance = 3e-4

// finestDetail is the most frequencies of a mesh that resolves a law's fine detail.
const finestDetail = 512

// Accuracy returns the chance of guessing a label of the first side right, at a fixed point
// from the last Solve. It has a kink, and so needs far more frequencies than the rest.
func (s *Solver) Accuracy(f *FixedPoint) (float64, error) {
	if f.Prior {
		return max(f.model.Sides[0].P, 1-f.model.Sides[0].P), nil
	}
	// For x = 2b − 1, the accuracy is (1 + E|x|)/2, and E x² ≤ E|x| ≤ √E x².
	p := f.model.Sides[0].P
	square := 1 - 4*p*(1-p)*(1-f.Overlaps[0])
	lo, hi := max(p, 1-p, (1+square)/2), (1+math.Sqrt(square))/2
	if hi-lo < AccuracyTolerance/4 {
		return (lo + hi) / 2, nil
	}
	previous := math.NaN()
	for n := finestDetail / 8; ; n *= 2 {
		c, err := s.resolve(f, n)
		if err != nil {
			return 0, err
		}
		accuracy := min(max(1-c.sides[0].misses(), lo), hi)
		change := math.Abs(accuracy - previous)
		if change < AccuracyTolerance/8 || n == finestDetail && change < AccuracyTolerance {
			return accuracy, nil
		}
		if n == finestDetail {
			return 0, fmt.Errorf("the accuracy is good only to %.1e; use method=population for it", change)
		}
		previous = accuracy
	}
}

// resolve finds the fixed point again, at its known strength, on a mesh of n
// frequencies that is no wider than the law. It leaves the law in the sides.
func (s *Solver) resolve(f *FixedPoint, n int) (*corrector, error) {
	s.spare.reset()
	c := &s.detail
	period := min(leastPeriod-math.Log(2*f.model.rarest()), 3*math.Sqrt(float64(n))*f.width)
	c.build(f.model, newMesh(size{n, period}), &s.spare)
	if f.strength == 0 {
		c.apply(c.image, s.spare.zeros(c.width))
		return c, nil
	}
	// Start from a Gaussian law.
	guess := s.spare.zeros(c.width)
	for i := range n {
		k := float64(i) * c.size.step()
		guess[i] = -f.strength * (1 + k*k)
	}
	c.sides[0].pack(guess)
	at := c.nodeAt(guess)
	for i := range 100 {
		switch misfit := c.measure(&at); {
		case misfit < 1e-6:
			return c, nil
		case misfit > 0.03 || i < 6:
			vec.AddScaled(at.shape, 1, c.misfit)
		default:
			c.correct(&at, 0.02)
		}
	}
	return nil, errStuck
}

// extent is the size of h in the part of the side's law that carries its information.
func (s *side) extent() float64 {
	second, fourth := s.known, s.known
	for j, w := range s.weights {
		plus, minus := s.first[j]/s.P, s.second[j]/(1-s.P)
		z := (plus - minus) / (plus + minus)
		second, fourth = second+w*z*z, fourth+w*z*z*z*z
	}
	return math.Sqrt(max(fourth/max(second, 1e-300), second, 1e-12))
}

// misses returns the mean of min(b, 1−b) under the law last heard, from the Fourier series of that function.
func (s *side) misses() float64 {
	edge := s.period / 2
	kink := min(max(math.Log((1-s.P)/s.P)/2, -edge), edge)
	value := min(s.P*math.Exp(kink), (1-s.P)*math.Exp(-kink))
	// Mass at the kink makes the series converge slowly. It shows as
	// the level of the last frequencies, and is counted apart.
	turned := make([]complex128, s.n)
	atom, total := 0.0, 0.0
	for i := range turned {
		turned[i] = complex(s.chi.Re[i], s.chi.Im[i]) * cmplx.Rect(1, -float64(i)*s.step()*kink)
		if weight := math.Pow(math.Sin(2*math.Pi*float64(i)/float64(s.n)), 2) * s.window[i]; i > s.n/2 {
			atom, total = atom+weight*real(turned[i]), total+weight
		}
	}
	if atom /= total; math.Abs(kink) == edge {
		atom = 0
	}
	sum := 0.0
	for i, chi := range turned {
		up, down := complex(1, -float64(i)*s.step()), complex(1, float64(i)*s.step())
		series := (1-cmplx.Exp(up*complex(-edge-kink, 0)))/up + (1-cmplx.Exp(down*complex(kink-edge, 0)))/down
		sum += min(float64(i+1), 2) * s.window[i] * real((chi-complex(atom, 0))*series)
	}
	return value * (atom + sum/s.period)
}

// Laws returns the law of each side's posterior mean, at a fixed point from the last
// Solve. It is blurred by about 1/50 in h, or less if it is faint, and gathered into atoms.
func (s *Solver) Laws(f *FixedPoint) ([][]Atom, error) {
	var laws [][]Atom
	if f.Prior {
		for _, side := range f.model.Sides {
			laws = append(laws, []Atom{{side.Mean, 1}})
		}
		return laws, nil
	}
	c, err := s.resolve(f, finestDetail)
	if err != nil {
		return nil, err
	}
	for i := range c.sides {
		laws = append(laws, gather(c.sides[i].blurred(), f.model.Labels))
	}
	return laws, nil
}

// blurred returns the law last heard, as masses at probabilities of the first label.
// A Gaussian blur keeps them positive.
func (s *side) blurred() []Atom {
	n, spacing := s.n, s.period/float64(2*s.n)
	blur := 1.5 * spacing
	re, im := make([]float64, n), make([]float64, n)
	for i := range n {
		k := float64(i) * s.step()
		damping := math.Exp(-blur * blur * (1 + k*k) / 2)
		re[i], im[i] = damping*s.chi.Re[i], damping*s.chi.Im[i]
	}
	var atoms []Atom
	mass, mean := 0.0, 0.0
	for j := range n - 2 {
		even, odd := re[0]/float64(2*n)+vec.Dot(re, s.cos[j*n:]), vec.Dot(im, s.sin[j*n:])
		for _, sign := range []float64{1, -1} {
			up := math.Exp(sign * s.node(j))
			density := s.P*up + (1-s.P)/up
			a := Atom{s.P * up / density, density * (even + sign*odd)}
			atoms, mass, mean = append(atoms, a), mass+a.Mass, mean+a.Mass*a.At
		}
	}
	// The rest lies beyond the mesh, which is as good as certain.
	return append(atoms, Atom{1, s.P - mean}, Atom{0, 1 - s.P - (mass - mean)})
}

// gather turns masses at probabilities into a law of the posterior mean, with an
// atom for each of some equal bins across its bulk.
func gather(atoms []Atom, labels [2]float64) []Atom {
	const bins, negligible = 200, 1e-7
	lo, hi := math.Inf(1), math.Inf(-1)
	for i, a := range atoms {
		if atoms[i].At = a.At*labels[0] + (1-a.At)*labels[1]; a.Mass > negligible {
			lo, hi = min(lo, atoms[i].At), max(hi, atoms[i].At)
		}
	}
	var sums [bins + 1]Atom
	for _, a := range atoms {
		sum := &sums[int(bins*min(max((a.At-lo)/max(hi-lo, 1e-300), 0), 1)+0.5)]
		sum.At, sum.Mass = sum.At+a.Mass*a.At, sum.Mass+a.Mass
	}
	var law []Atom
	total := 0.0
	for _, sum := range sums {
		if sum.Mass > negligible {
			law, total = append(law, Atom{min(max(sum.At/sum.Mass, lo), hi), sum.Mass}), total+sum.Mass
		}
	}
	for i := range law {
		law[i].Mass /= total
	}
	return law
}
