package sbm

import "github.com/phasescan/phasescan/core/kernel"

// quantity names a result of any of the kernels.
type quantity int

const (
	mutualInformation quantity = iota
	freeEnergy
	overlap
	overlapX
	overlapY
	overlapNormalised
	mmse
	accuracy
	ksRatio
	phase
	basis
	informationInformed
	informationUninformed
	overlapInformed
	overlapUninformed
	ksMargin
	freeEnergyGap
	twoBranches
	updates
	trialFreeEnergy
	trialCorrected
	trialInformed
	quantityCount
)

// The levels of phase and basis.
const (
	undetectable = iota
	hard
	easy
	unresolved
)

const (
	unique = iota
	variational
	conjectured
)

var phases = []string{undetectable: "undetectable", hard: "hard", easy: "easy", unresolved: kernel.Unresolved}

// column is a quantity, or its Monte Carlo error.
type column struct {
	kernel.Column
	quantity quantity
	isError  bool
	exact    bool // it has no Monte Carlo error
}

func estimated(name, symbol, help string) column {
	return column{Column: kernel.Column{Name: name, Symbol: symbol, Help: help}}
}

func exact(name, symbol, help string) column {
	c := estimated(name, symbol, help)
	c.exact = true
	return c
}

func (c column) as(kind kernel.Type, levels ...string) column {
	c.Type, c.Levels = kind, levels
	return c
}

var catalogue = [quantityCount]column{
	mutualInformation: estimated("mutual_information", "mutual information (nats)", "between the labels and all observations, in nats over N"),
	freeEnergy:        estimated("free_energy", "free energy", "E log Z over N: of two fixed points, the larger wins"),
	overlap:           estimated("overlap", "overlap E y²", "the mean square of the posterior mean y"),
	overlapX:          estimated("overlap_x", "overlap of side X", "the mean square of side X's posterior mean"),
	overlapY:          estimated("overlap_y", "overlap of side Y", "the mean square of side Y's posterior mean"),
	overlapNormalised: estimated("overlap_normalised", "normalised overlap", "1 − mmse/Var σ: 0 for a guess from the prior, 1 for certainty"),
	mmse:              estimated("mmse", "MMSE", "the least mean squared error of an estimate of a label"),
	accuracy:          estimated("accuracy", "accuracy", "the share of labels that the best guess gets right (spectral: to 3e-4)"),
	ksRatio:           exact("ks_ratio", "Kesten–Stigum ratio", "the signal-to-noise ratio; 1 is a threshold only where ks_margin exists"),
	phase: exact(kernel.PhaseColumn, "phase",
		"undetectable if the answer is the prior; hard if the uninformed start misses it; otherwise easy").as(kernel.Category, phases...),
	basis: exact("basis", "basis",
		"unique if both starts agree; otherwise the larger free energy wins, by a theorem (variational) or not (conjectured)").
		as(kernel.Category, "unique", "variational", "conjectured"),
	informationInformed:   estimated("mutual_information_informed", "informed mutual information", "at the fixed point that full information reaches"),
	informationUninformed: estimated("mutual_information_uninformed", "uninformed mutual information", "at the fixed point that a trace of information reaches"),
	overlapInformed:       estimated("overlap_informed", "informed overlap", "at the fixed point that full information reaches"),
	overlapUninformed:     estimated("overlap_uninformed", "uninformed overlap", "at the fixed point that a trace of information reaches, as belief propagation does"),
	ksMargin:              exact("ks_margin", "Kesten–Stigum margin", "ks_ratio − 1, where the prior is a fixed point"),
	freeEnergyGap:         estimated("free_energy_gap", "free energy gap", "informed less uninformed, where the starts differ"),
	twoBranches: exact("two_branches", "two branches",
		"whether the starts differ; empty if unsure, or if they agree beyond the Kesten–Stigum line").as(kernel.Flag),
	updates:         exact("updates", "member updates", "the work of population dynamics: members times sweeps, over both starts"),
	trialFreeEnergy: exact("trial_free_energy", "trial free energy", "the functional if each side's neighbours have its own prior mean: the published witness"),
	trialCorrected:  exact("trial_free_energy_corrected", "corrected trial free energy", "the functional if each side's neighbours have their own prior mean"),
	trialInformed:   exact("trial_free_energy_informed", "informed trial free energy", "the functional if side Y knows nothing and side X knows its labels"),
}

// columnsOf lists the quantities in order, and then their errors.
func columnsOf(quantities []quantity, sampled kernel.Condition) []column {
	var values, errs []column
	for _, q := range quantities {
		c := catalogue[q]
		// Population dynamics gets the accuracy for nothing.
		c.quantity, c.Costly = q, q == accuracy && len(sampled) > 0
		if q == updates {
			c.When = sampled
		}
		values = append(values, c)
		if !c.exact {
			c.Name, c.Symbol, c.Help = c.Name+"_error", "error of "+c.Symbol, "the one-sigma error of "+c.Name
			c.isError, c.When = true, sampled
			errs = append(errs, c)
		}
	}
	return append(values, errs...)
}

// branchQuantities are those that tell the two starts apart.
var branchQuantities = []quantity{
	phase, basis, informationInformed, informationUninformed, overlapInformed, overlapUninformed, ksMargin, freeEnergyGap, twoBranches, updates,
}
