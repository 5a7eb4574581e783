package population

import (
	"fmt"
	"math"
)

const (
	// patience is how many times its first length a run may grow to equilibrate.
	patience = 16
	// groupBias over the size of a group bounds the error that no number of sweeps removes.
	groupBias = 0.1
	// tieBias times the noise is about the excess accuracy of a node at a tie. It was measured against the spectral method.
	tieBias = 0.6
	// faintestStrength is the least at which single precision resolves the messages well.
	faintestStrength = 1e-8
)

// result is one stable fixed point of the model in hand.
type result struct {
	Branch
	distribution
	// unsettled says that the run did not equilibrate, so that its errors are as wide as its wanderings.
	unsettled bool
	// onCurve says that it lies between the ends of the curve.
	onCurve bool
}

func purpose(name string, numbers ...float64) string { return fmt.Sprint(name, numbers) }

// prior is the branch on which nothing is learnt.
func (p *path) prior(u float64) Branch {
	return Branch{Information: Estimate{Value: p.priorInformation(u)}, Accuracy: Estimate{Value: p.priorAccuracy()}, Prior: true}
}

func (j *job) priorResult(u float64) result {
	return result{Branch: j.prior(u), distribution: j.priorDistribution(), onCurve: true}
}

// bias is the error that the finite population leaves in the free energy.
func (d *dynamics) bias() float64 { return groupBias / float64(d.groupSize()) }

// resolution is a relative spread so far below the bias that it may be rounding's.
func (d *dynamics) resolution() float64 { return 0.01 * d.bias() }

// measure starts a population, and sweeps until it has equilibrated or cannot, and free has met the Target.
func (j *job) measure(d *dynamics, m *measurement, overlap float64, discard int, free func() Estimate) error {
	if err := d.start(overlap); err != nil {
		return err
	}
	for more, spent := j.Sweeps, 0; ; discard = 0 {
		if err := m.extend(d, discard, more); err != nil {
			return err
		}
		spent += more
		switch length := len(m.samples); {
		case m.strength == 0 && m.samples[length-1][cavityOverlap] < d.basin(m.u):
			return nil
		case !m.settled(d.resolution()) && spent < patience*j.Sweeps:
			m.samples, more = m.samples[length/4:], length*3/4
		case j.Target > 0 && free().Error > j.Target:
			longer, err := j.lengthFor(length, free().Error, d.bias())
			if err != nil {
				return err
			}
			more = longer - length
		default:
			return nil
		}
	}
}

// runAt iterates at a fixed u, from a start with this overlap.
func (j *job) runAt(u, overlap float64, discard int) (result, error) {
	d, m := j.newPopulation(j.Members, purpose("fixed control", u, overlap)), &measurement{u: u}
	free := func() Estimate {
		return Estimate{m.mean[freeEnergy], math.Hypot(m.estimate(freeEnergy).Error, d.bias())}
	}
	if err := j.measure(d, m, overlap, discard, free); err != nil {
		return result{}, err
	}
	if m.samples[len(m.samples)-1][cavityOverlap] < d.basin(u) {
		return j.priorResult(u), nil
	}
	return j.finish(d, m, u, free(), func(q quantity) Estimate {
		// The free energy is stationary, but the rest respond to noise as slowly as they forget it.
		return Estimate{m.mean[q], math.Hypot(m.estimate(q).Error, d.bias()*m.summaries[q].memory)}
	})
}

// runOnBranch runs at the strength that a stable branch of the curve has at u. The run finds a u that differs by its
// error, and the curve carries its values from there. The curve's own values count as far as they are more accurate.
func (j *job) runOnBranch(c *curve, branch int, u float64) (result, error) {
	logU := math.Log(u)
	t := c.position(branch, logU)
	switch {
	case branch == 0 && j.priorAttracts(u):
		return j.priorResult(u), nil
	case t == c.top():
		return j.runAt(u, 1, j.Sweeps/4)
	case t == c.bottom() && !c.priorFixed:
		return j.runAt(u, j.faintOverlap(), j.Sweeps/4)
	}
	d, m := j.newPopulation(j.Members, purpose("fixed strength", u, float64(branch))), &measurement{strength: max(math.Exp(t), faintestStrength)}
	t = m.logStrength()
	fromCurve, _ := c.estimate(func() float64 { return c.freeEnergy(c.position(branch, logU), logU) }, readsFreeEnergy)
	free := func() Estimate {
		weights, step := sample{freeEnergy: 1, logControl: -m.mean[slope]}, logU-m.mean[logControl]
		if !c.onPath(m) {
			weights[logControl], step = 0, logU-math.Log(c.end)
		}
		own := Estimate{m.mean[freeEnergy] + m.mean[slope]*step, math.Hypot(m.combination(&weights).sampling(), d.bias())}
		if fromCurve.Error < own.Error {
			return fromCurve
		}
		return own
	}
	if err := j.measure(d, m, c.value(t, cavityOverlap), j.burnIn(u), free); err != nil {
		return result{}, err
	}
	known, _ := c.estimate(func() float64 { return c.value(t, logControl) }, []quantity{logControl})
	share := math.Pow(known.Error/math.Hypot(known.Error, m.estimate(logControl).Error), 2)
	r, err := j.finish(d, m, u, free(), func(q quantity) Estimate {
		read := func(logU float64) float64 {
			residual := func(q quantity) float64 { return share * (m.mean[q] - c.value(t, q)) }
			return c.value(c.position(branch, logU-residual(logControl)), q) + residual(q)
		}
		e, _ := c.estimate(func() float64 { return read(logU) }, []quantity{logControl, q}, m)
		// Derivatives understate the error within one error of a turning point.
		shift := known.Error * math.Sqrt(1-share)
		e.Error = max(e.Error, math.Abs(read(logU+shift)-e.Value), math.Abs(read(logU-shift)-e.Value))
		return e
	})
	r.onCurve = true
	return r, err
}

// finish makes a result from a run, its free energy and a function that reads the rest.
func (j *job) finish(d *dynamics, m *measurement, u float64, free Estimate, read func(quantity) Estimate) (r result, err error) {
	r.unsettled = !m.settled(d.resolution())
	r.Information = Estimate{j.priorInformation(u) - free.Value, free.Error}
	for q, e := range map[quantity]*Estimate{accuracy: &r.Accuracy, overlapX: &r.Overlaps[0], overlapY: &r.Overlaps[1]} {
		if q == overlapY && len(j.Sides) == 1 {
			continue
		}
		if *e = read(q); r.unsettled {
			e.Error = max(e.Error, 2*m.summaries[q].deviation)
		}
	}
	// Noise of either sign favours one label at a tie, so it raises the accuracy however long the run.
	r.Accuracy.Error = math.Hypot(r.Accuracy.Error, tieBias*m.mean[ties]*d.noise())
	r.distribution, err = j.sampleBeliefs(d, *m)
	return r, err
}
