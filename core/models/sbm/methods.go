package sbm

import (
	"math"

	"github.com/phasescan/phasescan/core/kernel"
	"github.com/phasescan/phasescan/core/solvers/population"
	"github.com/phasescan/phasescan/core/solvers/spectral"
)

// solveSpectrally finds every stable fixed point. The answer is the one of least mutual information.
func (s *solver) solveSpectrally(in *inputs, call *kernel.Call) (answer, error) {
	solution, err := s.spectral.Solve(s.model.twoLabels(&s.two), numberOr(in.tol, defaultTol))
	found, best := solution.FixedPoints, solution.Best
	if err != nil {
		return answer{}, err
	}
	a := answer{
		uninformed: spectralBranch(&found[0]), informed: spectralBranch(&found[len(found)-1]),
		best: spectralBranch(&found[best]), differ: len(found) > 1,
	}
	a.phase = phaseOf(&a.best, best == 0)
	if call.Wants("accuracy") {
		if a.best.accuracy.Value, err = found[best].Accuracy(); err != nil {
			return a, err
		}
	}
	if call.Detail {
		a.best.laws = found[best].Laws()
	}
	return a, nil
}

func spectralBranch(f *spectral.FixedPoint) branch {
	return branch{
		information: estimate{Value: f.Information, Error: f.InformationError},
		accuracy:    estimate{Value: math.NaN(), Error: spectral.AccuracyTolerance},
		overlaps:    [2]estimate{{Value: f.Overlaps[0], Error: f.OverlapError}, {Value: f.Overlaps[1], Error: f.OverlapError}},
		prior:       f.Prior,
	}
}

// sample runs population dynamics from both starts.
func (s *solver) sample(in *inputs, call *kernel.Call) (answer, error) {
	m, err := s.model.rateMatrix()
	if err != nil {
		return answer{}, err
	}
	settings, err := in.settings(len(m.Rates), len(m.Sides))
	if err != nil {
		return answer{}, err
	}
	settings.Progress = call.Progress
	informed, err := s.population.Run(m, settings, true, call.Detail)
	if err != nil {
		return answer{}, err
	}
	uninformed, err := s.population.Run(m, settings, false, call.Detail)
	if err != nil {
		return answer{}, err
	}
	a := compareRuns(s.sampledBranch(&informed), s.sampledBranch(&uninformed), informed.Settled, uninformed.Settled)
	a.updates = informed.Updates + uninformed.Updates
	return a, nil
}

func (s *solver) sampledBranch(from *population.Branch) branch {
	b := branch{information: from.Information, accuracy: from.Accuracy, overlaps: from.Overlaps, prior: from.Prior}
	for i, side := range s.model.sides {
		var law []spectral.Atom
		for _, bin := range from.Laws[i] {
			law = append(law, spectral.Atom(bin))
		}
		if from.Prior {
			if law = []spectral.Atom{{At: side.mean, Mass: 1}}; len(s.model.labels) == 0 {
				law[0].At = side.prior[0]
			}
		}
		b.laws = append(b.laws, law)
	}
	return b
}

// The standard errors by which two runs must differ to be two branches, and two branches to have a winner.
const (
	distinctSigmas = 5
	decisiveSigmas = 3
)

func beyond(e estimate, sigmas float64) bool { return math.Abs(e.Value) > sigmas*e.Error }

// compareRuns chooses between two runs, or says that their errors cannot.
func compareRuns(informed, uninformed branch, informedSettled, uninformedSettled bool) answer {
	a := answer{informed: informed, uninformed: uninformed, unsure: !informedSettled || !uninformedSettled}
	gap := difference(uninformed.information, informed.information)
	a.differ = informed.prior != uninformed.prior ||
		beyond(difference(informed.overlaps[0], uninformed.overlaps[0]), distinctSigmas) ||
		beyond(difference(informed.overlaps[1], uninformed.overlaps[1]), distinctSigmas)
	if !a.differ {
		a.best = pool(informed, uninformed)
		a.phase = phaseOf(&a.best, true)
		return a
	}
	a.best, a.phase = uninformed, phaseOf(&uninformed, true)
	rival := informed
	if gap.Value > 0 {
		a.best, a.phase, rival = informed, hard, uninformed
	}
	// An uninformed run that is still climbing may yet arrive.
	if a.phase == hard && !uninformedSettled {
		a.phase = unresolved
	}
	if !beyond(gap, decisiveSigmas) {
		a.phase = unresolved
		a.best.information.Error = max(a.best.information.Error, rival.information.Error)
		widenTo(&a.best.accuracy, rival.accuracy)
		widenTo(&a.best.overlaps[0], rival.overlaps[0])
		widenTo(&a.best.overlaps[1], rival.overlaps[1])
	}
	return a
}

// widenTo widens an error to reach a rival value.
func widenTo(e *estimate, rival estimate) { e.Error = math.Hypot(e.Error, e.Value-rival.Value) }

// pool averages two runs on one branch.
func pool(a, b branch) branch {
	mean := func(x, y estimate) estimate {
		if x.Error == 0 && y.Error == 0 {
			return x
		}
		// Errors that are alike differ only by chance, and weighting by them would understate the result's.
		share := 0.5
		if max(x.Error, y.Error) > 2*min(x.Error, y.Error) {
			share = y.Error * y.Error / (x.Error*x.Error + y.Error*y.Error)
		}
		return estimate{Value: share*x.Value + (1-share)*y.Value, Error: math.Hypot(share*x.Error, (1-share)*y.Error)}
	}
	a.information, a.accuracy = mean(a.information, b.information), mean(a.accuracy, b.accuracy)
	a.overlaps = [2]estimate{mean(a.overlaps[0], b.overlaps[0]), mean(a.overlaps[1], b.overlaps[1])}
	return a
}
