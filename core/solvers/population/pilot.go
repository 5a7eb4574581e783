package population

import "math"

// The pilot runs show cheaply that a model is far from every threshold. Both starts must approach one fixed point
// without ever slowing down on the way, as they would on passing a branch that is about to appear.
const (
	// stall is the relative change in overlap, in a sweep, that counts as arrival. It is several times a sweep's noise.
	stall = 0.03
	// After arrival, the overlap may move by drift in confirmation more sweeps. That allows a rate of convergence of 0.75.
	drift, confirmation = 0.1, 15
	// mostPilotSweeps lets a trace of information grow by 10% in each.
	mostPilotSweeps = 100
)

// faintOverlap is the overlap of the uninformed start. Even where degrees tell some labels apart, it must break the symmetry between others.
func (p *path) faintOverlap() float64 { return 0.002 * p.rarest() }

// priorAttracts reports whether the uninformed start falls to the prior.
func (p *path) priorAttracts(u float64) bool {
	return p.priorFixed && p.snr(u) <= 1+2*roundoff
}

// silent reports whether nothing at all is observed of the labels.
func (p *path) silent(u float64) bool { return (u == 0 || p.featureless()) && !p.hasSideInformation() }

// basin is an overlap from which iteration surely falls to the prior, or zero if that repels.
// The map is snr·overlap plus terms in its square, which grow as the rarest label gets rarer.
func (p *path) basin(u float64) float64 {
	if !p.priorFixed {
		return 0
	}
	return max(0, 0.01*(1-p.snr(u))*p.rarest())
}

// arrival is where a pilot run ended. If sweeps is zero, it did not converge quickly.
type arrival struct {
	overlap float64
	prior   bool
	sweeps  int
}

// pilot returns the arrival of the informed start, if it is quick and the uninformed one agrees.
func (j *job) pilot(u float64) (arrival, error) {
	if j.silent(u) {
		return arrival{prior: true}, nil
	}
	d := j.newPopulation(DefaultMembers, purpose("pilot", u))
	informed, err := d.arrive(u, 1)
	if err != nil || informed.prior || informed.sweeps == 0 {
		return informed, err
	}
	if j.priorAttracts(u) {
		return arrival{}, nil
	}
	uninformed, err := d.arrive(u, j.faintOverlap())
	if uninformed.sweeps == 0 || math.Abs(uninformed.overlap-informed.overlap) > stall*informed.overlap {
		return arrival{}, err
	}
	return informed, nil
}

// arrive iterates from a start until the overlap stalls, and sees whether it stays there.
func (d *dynamics) arrive(u, overlap float64) (arrival, error) {
	if err := d.start(overlap); err != nil {
		return arrival{}, err
	}
	stalled, sum := 0, 0.0
	for sweeps := 1; sweeps <= mostPilotSweeps || stalled > 0; sweeps++ {
		s, err := d.sweep(u)
		now := s[overlapX] + s[overlapY]
		switch {
		case err != nil:
			return arrival{}, err
		case now < d.basin(u):
			return arrival{prior: true}, nil
		case stalled == 0:
			if math.Abs(now-overlap) <= stall*now {
				stalled = sweeps
			}
			overlap = now
		case math.Abs(now-overlap) > drift*overlap:
			return arrival{}, nil
		case sweeps > stalled+confirmation/2:
			if sum += now; sweeps == stalled+confirmation {
				return arrival{overlap: sum / (confirmation - confirmation/2), sweeps: sweeps}, nil
			}
		}
	}
	return arrival{}, nil
}
