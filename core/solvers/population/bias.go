package population

import (
	"math"
	"slices"
)

// A finite population shifts log u by a constant over the size of its groups. Groups of 64 to 1,024 members bear that
// out, with constants from 0.1 for colouring to 0.6 for seven communities at degree 5. So each curve measures its own.
const (
	// expectedGroupBias serves only to choose a population for a Target.
	expectedGroupBias = 0.3
	// The probe's groups are probeRatio times smaller than the curve's, within bounds that
	// keep the shift large enough to measure quickly, and small enough to follow that law.
	probeRatio, leastProbeGroup, mostProbeGroup = 16, 64, 256
	leastCurveGroup                             = 4 * leastProbeGroup
	// probeWork is the probe's work, as a multiple of Settings.Sweeps of at most the default population.
	probeWork = 1.5
)

// probeBias repeats the node at the last spinodal, or else one in the middle, with a small population.
// That population takes only memory that the curve's next start overwrites.
func (j *job) probeBias(c *curve, groupSize int) error {
	c.findFolds()
	middle := slices.IndexFunc(c.nodes, func(node *measurement) bool { return node.mean[cavityOverlap] > lastOverlap/2 })
	if c.probed = c.nodes[max(middle, len(c.nodes)/2)]; len(c.folds) > 0 {
		c.probed = c.nodes[c.folds[len(c.folds)-1].trough]
	}
	d := j.newPopulation(j.q*min(max(groupSize/probeRatio, leastProbeGroup), mostProbeGroup), "probe")
	c.probe = &measurement{strength: c.probed.strength}
	sweeps := probeWork * float64(min(j.Sweeps, 8*DefaultSweeps)*min(j.Members, DefaultMembers)) / float64(d.members())
	if len(c.folds) == 0 {
		sweeps *= scanShare
	}
	return j.visit(d, c.probed, c.probe, int(sweeps))
}

// groupBias is the size of the shift in log u times that of a group, with the error of that measurement.
func (c *curve) groupBias() float64 {
	shift := difference(c.probe.estimate(logControl), c.probed.estimate(logControl))
	return math.Hypot(shift.Value, shift.Error) / (1/float64(c.probe.groupSize) - 1/float64(c.probed.groupSize))
}
