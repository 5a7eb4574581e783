package population

import (
	"fmt"
	"math"
	"slices"
)

const (
	// Patience is how many times its first length a run may grow to equilibrate.
	Patience = 16
	// LeastSweeps is the shortest run whose errors can be trusted.
	LeastSweeps = 40
	// mostSweeps bounds the record of a run.
	mostSweeps = 1 << 21
	// bias over one label's population bounds the error that no number of sweeps removes.
	bias = 0.1
	// tieBias times the noise is about the excess accuracy of a node at a tie. It was measured against the spectral method.
	tieBias = 0.6
)

// MembersFor is the population that leaves most of this error to sampling.
func MembersFor(target float64, labels int) float64 {
	return math.Ceil(5 * bias * float64(labels) / target)
}

// Branch is where one start leads.
type Branch struct {
	// Information is the mutual information, in nats for each node of one side.
	Information Estimate
	// Overlaps holds 1 − mmse/Var for each side.
	Overlaps [2]Estimate
	Accuracy Estimate
	// Prior says that the branch is the prior itself, whose values are exact.
	Prior bool
	// Settled says that the run equilibrated. If not, its errors are as wide as its wanderings.
	Settled bool
	// Updates counts the members that were replaced.
	Updates int
	// Laws holds each side's binned law of the posterior mean, if that was asked
	// for. Without Values, it is the law of the first label's posterior probability.
	Laws [2][]Bin
}

// Solver owns the memory of a population. The zero Solver is ready.
type Solver struct {
	store []float32
}

// Run follows the map from full information, or from a trace of it.
func (s *Solver) Run(m *Model, settings Settings, informed, laws bool) (Branch, error) {
	if m.Uninformative && (m.KS == 0 || m.KS <= 1 && !informed) {
		return m.prior(), nil
	}
	d := newDynamics(m, settings.Members, settings.Progress, &s.store)
	knowing := 0
	if informed {
		knowing = d.size()
	} else if m.Uninformative {
		knowing = min(max(d.size()/1000, 16), d.size()/4)
	}
	if err := d.start(m.stream(settings.Seed, informed), knowing); err != nil {
		return Branch{}, err
	}
	r := run{dynamics: d, Settings: settings}
	b, err := r.finish()
	if err == nil && laws && !b.Prior {
		const sweeps = 10
		d.histogram = new(histogram)
		_, err = r.extend(len(r.samples) + sweeps)
		b.Laws = d.histogram.laws(sweeps)
	}
	return b, err
}

// prior is the branch on which nothing is learnt.
func (m *Model) prior() Branch {
	b := Branch{Prior: true, Settled: true}
	for side, s := range m.Sides {
		labels, prior := m.edgeTerms(side)
		b.Information.Value += (labels - prior) / 2
		b.Accuracy.Value += slices.Max(s.Prior) / float64(len(m.Sides))
	}
	return b
}

// run is the record of one start.
type run struct {
	*dynamics
	Settings
	samples []sample
}

// finish sweeps until the run has equilibrated or cannot, and has met its target.
func (r *run) finish() (Branch, error) {
	for length := max(r.Sweeps, LeastSweeps); ; {
		captured, err := r.extend(length)
		if err != nil {
			return Branch{}, err
		}
		b := r.prior()
		if !captured {
			b = r.summarise()
		}
		b.Updates = len(r.samples) * r.size() * len(r.groups)
		switch {
		case !b.Settled && length < Patience*max(r.Sweeps, LeastSweeps):
			length += length / 2
		case r.Target > 0 && b.Information.Error > r.Target:
			if length, err = r.lengthFor(b); err != nil {
				return b, err
			}
		default:
			return b, nil
		}
	}
}

// lengthFor returns a longer run that comes nearer to the target.
func (r *run) lengthFor(b Branch) (int, error) {
	floor, length := r.floor(), float64(len(r.samples))
	need := length * (b.Information.Error*b.Information.Error - floor*floor) / (r.Target*r.Target - floor*floor)
	if floor >= r.Target || need > mostSweeps && b.Settled || length >= mostSweeps {
		return 0, fmt.Errorf("the error is %.1e, and this population cannot bring it to target_error; raise population to %.0f or more",
			b.Information.Error, max(MembersFor(r.Target, r.q), float64(r.Members)*need/mostSweeps*2))
	}
	return int(min(max(1.05*need, 1.1*length), 4*length)), nil
}

// floor is the error that the finite population leaves.
func (r *run) floor() float64 { return bias / float64(r.size()) }

// extend sweeps up to this length, unless the prior captures the population first.
func (r *run) extend(length int) (captured bool, err error) {
	for len(r.samples) < length {
		s, err := r.sweep()
		if err != nil {
			return false, err
		}
		r.samples = append(r.samples, s)
		if r.Uninformative && r.histogram == nil && max(s.overlaps[0], s.overlaps[1]) < r.basin() {
			return true, nil
		}
	}
	return false, nil
}

// basin is an overlap from which the map surely falls to the prior, or zero if the prior repels.
// The map is KS·overlap plus terms in its square, which grow as the rarest label gets rarer.
func (r *run) basin() float64 {
	return max(0, 0.01*(1-r.KS)*min(slices.Min(r.Sides[0].Prior), slices.Min(r.Sides[r.listener(0)].Prior)))
}

// summarise measures the last three quarters of the run.
func (r *run) summarise() Branch {
	kept := r.samples[len(r.samples)/4:]
	series, b := make([]float64, len(kept)), Branch{Settled: true}
	estimates := []*Estimate{&b.Information, &b.Accuracy, &b.Overlaps[0], &b.Overlaps[1]}[:2+len(r.Sides)]
	var summaries []summary
	for i := range estimates {
		for j, s := range kept {
			series[j] = [...]float64{s.information, s.accuracy, s.overlaps[0], s.overlaps[1]}[i]
		}
		s := summarise(series)
		// A spread far below the floor, such as rounding's, needs no more sweeps.
		summaries, b.Settled = append(summaries, s), b.Settled && (s.long() || s.deviation < 0.01*r.floor()*s.mean)
	}
	// Only chance can end at a prior that repels.
	b.Settled = b.Settled && (!r.Uninformative || summaries[2].mean > 1e-20)
	for i, s := range summaries {
		err := math.Hypot(s.sampling(), r.floor())
		if i > 0 {
			// The mutual information is stationary, but the rest respond to noise as slowly as they forget it.
			err = math.Hypot(s.sampling(), r.floor()*s.memory)
			if !b.Settled {
				err = max(err, 2*s.deviation)
			}
		}
		*estimates[i] = Estimate{s.mean, err}
	}
	// Noise of either sign favours one label at a tie, so it raises the accuracy however long the run.
	ties := 0.0
	for _, s := range kept {
		ties += s.ties / float64(len(kept))
	}
	b.Accuracy.Error = math.Hypot(b.Accuracy.Error, tieBias*ties*r.noise())
	return b
}
