package spectral

import (
	"math"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/phasescan/phasescan/core/vec"
)

// latticeWork limits an iteration, in lattice points times steps, to about a second.
const latticeWork = 1 << 23

// law is a law of posteriors, as masses of the two labels at each of its atoms.
type law struct{ first, second []float64 }

// lattice iterates the map on true laws, by moving each edge's evidence to the two nearest
// points of a fine lattice in h. That converges slowly in the spacing, but resolves a law's
// atoms, and the exact strength that the meshes found takes out most of its error.
type lattice struct {
	model   *Model
	spacing float64
	fft     *fourier.FFT

	growth       []float64 // exp(i·spacing), from i = −n/2
	jumps, batch []float64 // τ's rate of jumps of each size, modulo the period
	spectrum     []complex128
	chi          vec.Complex
	drift, decay float64 // of the exponent: x(k) = Σ jumps·(e^iku − 1) − decay − ik·drift
}

func newLattice(m *Model, n int, period float64) *lattice {
	l := &lattice{
		model: m, spacing: period / float64(n), fft: fourier.NewFFT(n),
		growth: make([]float64, n), jumps: make([]float64, n), batch: make([]float64, n),
		spectrum: make([]complex128, n/2+1), chi: halves(make([]float64, n+2)),
	}
	for i := range l.growth {
		l.growth[i] = math.Exp(float64(i-n/2) * l.spacing)
	}
	return l
}

// addNeighbours adds this mass of neighbours with the given law, scaled to the given strength if that is positive.
func (l *lattice) addNeighbours(from law, mass, strength float64) {
	m, n := l.model, len(l.jumps)
	rates := [2][2]float64{{m.rate(0, m.Labels[0]), m.rate(0, m.Labels[1])}, {m.rate(1, m.Labels[0]), m.rate(1, m.Labels[1])}}
	clear(l.batch)
	drift, decay, exact := 0.0, 0.0, 0.0
	for j, first := range from.first {
		plus, minus := max(0, rates[0][0]*first+rates[0][1]*from.second[j]), max(0, rates[1][0]*first+rates[1][1]*from.second[j])
		rootPlus, rootMinus := math.Sqrt(plus), math.Sqrt(minus)
		distance := (rootPlus - rootMinus) * (rootPlus - rootMinus) / 2
		drift, exact = drift+(plus-minus)/2, exact+distance
		at := math.Floor(math.Log(plus/minus)/(2*l.spacing)) + float64(n/2)
		if !(at >= 0 && at < float64(n-1)) {
			decay += (plus + minus) / 2 // as good as certain
			continue
		}
		// Two jumps that give both labels their rates.
		lo, hi := l.growth[int(at)], l.growth[int(at)+1]
		upper := (plus/lo - minus*lo) / (hi/lo - lo/hi)
		lower := (plus - upper*hi) / lo
		l.batch[(int(at)+n/2)%n] += lower
		l.batch[(int(at)+1+n/2)%n] += upper
		decay += (lower*(lo-1)*(lo-1)/lo + upper*(hi-1)*(hi-1)/hi) / 2
	}
	if decay == 0 {
		return
	}
	if strength == 0 {
		strength = mass * exact
	}
	l.batch[0] = 0
	vec.AddScaled(l.jumps, strength/decay, l.batch)
	l.drift, l.decay = l.drift+strength/decay*drift, l.decay+strength
}

// receive returns the law of a side whose neighbours have the given law, in the memory of into.
func (l *lattice) receive(side Side, neighbours law, strength float64, into law) law {
	m, n := l.model, len(l.jumps)
	clear(l.jumps)
	l.drift, l.decay = 0, 0
	var mu law
	for _, a := range side.Mu {
		b := (a.At - m.Labels[1]) / (m.Labels[0] - m.Labels[1])
		mu.first, mu.second = append(mu.first, a.Mass*b), append(mu.second, a.Mass*(1-b))
	}
	l.addNeighbours(mu, 1, 0)
	l.addNeighbours(neighbours, m.T, strength)

	l.fft.Coefficients(l.spectrum, l.jumps)
	for i, x := range l.spectrum {
		l.chi.Re[i], l.chi.Im[i] = real(x)-real(l.spectrum[0]), imag(x)
	}
	vec.Expm1Complex(l.chi)
	for i := range l.spectrum {
		l.spectrum[i] = complex(1+l.chi.Re[i], l.chi.Im[i])
	}
	tau := l.fft.Sequence(l.batch, l.spectrum)

	// The drift turns the lattice by whole steps, and shifts it by the rest.
	steps := math.Round(l.drift / l.spacing)
	shift, scale := math.Exp(steps*l.spacing-l.drift), math.Exp(-l.decay)/float64(n)
	turn := int(math.Mod(steps, float64(n))) + n + n/2
	into.first, into.second = into.first[:0], into.second[:0]
	first, second := side.P, 1-side.P
	for i, growth := range l.growth {
		if mass := scale * tau[(i+turn)%n]; mass > 1e-17 {
			a, b := side.P*mass*growth*shift, (1-side.P)*mass/(growth*shift)
			into.first, into.second, first, second = append(into.first, a), append(into.second, b), first-a, second-b
		}
	}
	// What wrapped around from one end can overfill the other, and is taken off again.
	for lo, hi := 0, len(into.first)-1; lo <= hi && min(first, second) < -1e-14; {
		at, share := hi, -first/into.first[hi]
		if second < first {
			at, share = lo, -second/into.second[lo]
			lo++
		} else {
			hi--
		}
		// The last to go may be a true atom of great mass, so it loses only what is over.
		a, b := min(share, 1)*into.first[at], min(share, 1)*into.second[at]
		first, second, into.first[at], into.second[at] = first+a, second+b, into.first[at]-a, into.second[at]-b
	}
	// The rest lies beyond the lattice.
	return law{append(into.first, max(first, 0), 0), append(into.second, 0, max(second, 0))}
}

// accuracy is the chance of guessing the label right.
func (l law) accuracy() float64 {
	misses := 0.0
	for i, first := range l.first {
		misses += min(first, l.second[i])
	}
	return 1 - misses
}

// square is the mean square of the difference between the two labels' posterior probabilities.
func (l law) square() (sum float64) {
	for i, first := range l.first {
		if mass := first + l.second[i]; mass > 0 {
			sum += (first - l.second[i]) * (first - l.second[i]) / mass
		}
	}
	return sum
}

// iterate steps the sides' laws at the fixed point's strength until their accuracy stops moving.
func (l *lattice) iterate(f *FixedPoint, laws []law) {
	m, last := l.model, len(laws)-1
	// A shape relaxes at about this rate.
	rate := min(1, f.strength+m.spectralGap())
	before := [2]float64{}
	for i, steadySteps := 0, 0; i < latticeWork/len(l.jumps) && steadySteps < 3; i++ {
		laws[0] = l.receive(m.Sides[0], laws[last], f.strength, laws[0])
		if last > 0 {
			laws[1] = l.receive(m.Sides[1], laws[0], 0, laws[1])
		}
		accuracy := laws[0].accuracy()
		if steadySteps++; math.Abs(accuracy-before[i%2]) > rate*AccuracyTolerance/20 {
			steadySteps = 0
		}
		before[i%2] = accuracy
	}
}
