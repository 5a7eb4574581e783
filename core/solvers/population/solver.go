package population

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
)

const (
	// DefaultMembers nearly fits a core's own cache, and leaves a bias in thresholds of about 5e-5 of their size.
	DefaultMembers = 20_000
	// DefaultSweeps gives the mutual information to about 2e-4, and thresholds to about 1e-4 of their size.
	DefaultSweeps = 120
	// leastSweeps is the shortest run whose errors can be trusted.
	leastSweeps = 40
	// mostSweeps bounds the record of a run.
	mostSweeps = 1 << 20
	// mostChosenMembers bounds the population that a Target chooses.
	mostChosenMembers = 1 << 23
	// cachedCurves is more than the rows of most diagrams. A curve takes under a megabyte.
	cachedCurves = 128
)

// Settings say how long to run. The zero Settings are the defaults.
type Settings struct {
	// Members is the least population of a side, over all its labels. Zero is DefaultMembers, or what Target needs.
	Members int
	// Sweeps is the length of a run, and all work is in proportion to it. Zero is DefaultSweeps.
	Sweeps int
	// Target, if positive, is the error to reach: in the mutual information for Solve, and in u for Thresholds and Curve.
	Target float64
	Seed   int64
	// Progress, if set, is called every few milliseconds, and its error ends the run.
	Progress func() error
	// Laws and Draws ask Solve for the distribution of the beliefs, and for this many of them.
	Laws  bool
	Draws int
}

// Solver owns the memory of a population, and keeps the latest curves. No result depends on what it did
// before. The zero Solver is ready.
type Solver struct {
	store  []float32
	curves map[[sha256.Size]byte]*curve
}

// job is the work for one curve or one point.
type job struct {
	*path
	Settings
	store *[]float32
	// chosenMembers says that the caller set the population.
	chosenMembers bool
	populations   []*dynamics
}

func (s *Solver) newJob(p *path, settings Settings) *job {
	j := &job{path: p, Settings: settings, store: &s.store, chosenMembers: settings.Members > 0}
	if j.Members == 0 {
		j.Members = DefaultMembers
	}
	if j.Sweeps == 0 {
		j.Sweeps = DefaultSweeps
	}
	j.Sweeps = max(j.Sweeps, leastSweeps)
	return j
}

// biasShare is the share of a Target that a chosen population leaves to its bias.
const biasShare = 0.25

// membersFor is the population whose bias is small against the Target, given the bias of the present one.
func (j *job) membersFor(bias float64) float64 {
	return math.Ceil(float64(j.Members) * bias / (biasShare * j.Target))
}

// fitPopulation enlarges a default population for the Target.
func (j *job) fitPopulation(bias float64) {
	if j.Target > 0 && !j.chosenMembers {
		j.Members = max(j.Members, int(min(j.membersFor(bias), mostChosenMembers)))
	}
}

// tooFewError says that a Target needs a larger population.
type tooFewError struct{ reached, members float64 }

func (e tooFewError) Error() string {
	return fmt.Sprintf("the error is %.1e, and this population cannot bring it to target_error; raise population to %.0f or more", e.reached, e.members)
}

// lengthFor returns a number of sweeps that brings an error nearer to the Target.
func (j *job) lengthFor(sweeps int, total, bias float64) (int, error) {
	length := float64(sweeps)
	need := length * (total*total - bias*bias) / (j.Target*j.Target - bias*bias)
	if bias >= j.Target || need > mostSweeps {
		return 0, tooFewError{total, max(j.membersFor(bias), 2*float64(j.Members)*length*total*total/(j.Target*j.Target*mostSweeps))}
	}
	// Overshoot a little, so that few rounds are needed, but do not trust a short run's error for long.
	return int(min(max(1.05*need, 1.2*length), 8*length)), nil
}

// newPopulation replaces the job's population. Its random numbers depend on the seed, the family and the purpose alone.
func (j *job) newPopulation(members int, purpose string) *dynamics {
	source := rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, j.Seed, j.Family, purpose)))
	d := newDynamics(j.path, members, source, j.Progress, j.store)
	j.populations = append(j.populations, d)
	return d
}

// updates is the number of members that the job has replaced on each side.
func (j *job) updates() (sum int) {
	for _, d := range j.populations {
		sum += d.sweeps * d.members() * len(j.Sides)
	}
	return sum
}

// burnIn is the number of sweeps in which a population at a fixed strength forgets its start. The slowest mode left,
// the third moment of the messages, shrinks by about the second eigenvalue λ in each.
func (j *job) burnIn(u float64) int {
	const (
		logFactor = -10
		// The start is nearly right for noiseless edges, so a λ nearer to 1 needs no more.
		least, most = 12, 100
	)
	lambda := j.singularValues(j.contrast, j.at(u).scale, 1)[1]
	return int(min(max(logFactor/math.Log(min(lambda, 0.99)), least), most))
}

// curve returns the curve of a family, from the cache if it is there.
func (s *Solver) curve(p *path, settings Settings) (*curve, error) {
	key := sha256.Sum256(fmt.Append(nil, p.Family, settings.Members, settings.Sweeps, settings.Seed, settings.Target))
	if c, ok := s.curves[key]; ok {
		return c, nil
	}
	j := s.newJob(p, settings)
	c, err := j.trace()
	if few, ok := errors.AsType[tooFewError](err); ok && !j.chosenMembers && few.members <= mostChosenMembers {
		// The bias that the curve measured is larger than was expected.
		settings.Members = int(few.members)
		j = s.newJob(p, settings)
		c, err = j.trace()
	}
	if err == nil && c.mayHideFold() && (j.Members < DefaultMembers || j.Sweeps < DefaultSweeps) {
		// Less work may widen the errors, but must not lose a branch.
		settings.Members, settings.Sweeps = max(j.Members, DefaultMembers), max(j.Sweeps, DefaultSweeps)
		c, err = s.newJob(p, settings).trace()
	}
	if err != nil {
		return nil, err
	}
	if s.curves == nil {
		s.curves = map[[sha256.Size]byte]*curve{}
	}
	// Dropping any one, and not the oldest, keeps most of a cycle that is a little too long.
	for key := range s.curves {
		if len(s.curves) >= cachedCurves {
			delete(s.curves, key)
		}
	}
	s.curves[key] = c
	return c, nil
}
