package population

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// mostBisections bounds the nodes of a curve that is not smooth.
const mostBisections = 3

// refinements are the rounds of sweeps that follow the scan, as multiples of Settings.Sweeps. Each shows where the next is needed.
var refinements = []float64{2, 3.5, 5.5}

// refine spends the rounds of sweeps, and more if there is a Target.
func (j *job) refine(c *curve, d *dynamics) error {
	if err := j.seekFold(c, d); err != nil {
		return err
	}
	spent, bisections := 0, 0
	for round := 0; ; round++ {
		c.findFolds()
		need, worst := c.placeThresholds()
		var sweeps int
		switch {
		case floats.Sum(need) == 0:
			return nil
		case round > 1 && bisections < mostBisections && j.tooCoarse(worst):
			if err := j.bisect(c, d); err != nil {
				return err
			}
			// The new nodes need the last round, even if it is a second time.
			bisections, round = bisections+1, min(round, len(refinements)-1)-1
			continue
		case round < len(refinements):
			sweeps = int(refinements[round] * float64(j.Sweeps))
		case j.Target > 0 && worst.total() > j.Target:
			length, err := j.lengthFor(spent, worst.total(), math.Hypot(worst.bias, worst.fit))
			if err != nil {
				return err
			}
			sweeps = length - spent
		default:
			return nil
		}
		spent += sweeps
		if err := j.spend(c, d, need, sweeps); err != nil {
			return err
		}
	}
}

// seekFold sweeps more while the curve has no fold but may hide one. It first spreads the sweeps over
// the flat stretches, and then spends them on the likeliest fall until that is confirmed or fades.
func (j *job) seekFold(c *curve, d *dynamics) error {
	const spread, rounds, perRound = 2, 10, 3 // rounds, and multiples of Settings.Sweeps
	for round := range rounds {
		if c.findFolds(); !c.mayHideFold() {
			return nil
		}
		need := c.flatNodes()
		if round >= spread {
			need = c.likeliestFall()
		}
		if floats.Sum(need) == 0 {
			return nil
		}
		if err := j.spend(c, d, need, perRound*j.Sweeps); err != nil {
			return err
		}
	}
	return nil
}

// spend shares sweeps among the nodes, but for shares too short to repay a start.
func (j *job) spend(c *curve, d *dynamics, need []float64, sweeps int) error {
	for i, extra := range c.allocate(need, sweeps) {
		if node := c.nodes[i]; extra >= j.scanSweeps()/2 {
			if err := j.visit(d, node, node, extra); err != nil {
				return err
			}
		}
	}
	return nil
}

// tooCoarse reports whether more nodes would lower an error faster than more sweeps.
func (j *job) tooCoarse(b errorBudget) bool {
	if j.Target > 0 && b.total() > j.Target {
		return b.fit > max(b.sampling, j.Target)/2
	}
	return b.fit > 3*b.sampling
}

// allocate shares out more sweeps, so that the nodes' totals come as near as they can to the proportions of need.
// With need the error that one sweep of a node gives, that is Neyman's optimal allocation.
func (c *curve) allocate(need []float64, sweeps int) []int {
	extra, step := make([]int, len(need)), max(1, sweeps/256)
	gain := func(i int) float64 { return need[i] / float64(len(c.nodes[i].samples)+extra[i]) }
	for range sweeps / step {
		best := 0
		for i := range need {
			if gain(i) > gain(best) {
				best = i
			}
		}
		extra[best] += step
	}
	return extra
}

// visit starts afresh near one node, and adds sweeps to another or the same.
func (j *job) visit(d *dynamics, near, node *measurement, sweeps int) error {
	if err := d.start(near.mean[cavityOverlap]); err != nil {
		return err
	}
	return node.extend(d, j.burnIn(math.Exp(near.mean[logControl])), sweeps)
}

// bisect halves the spacing wherever interpolation is much less accurate than the nodes.
func (j *job) bisect(c *curve, d *dynamics) error {
	misfits := make([]float64, len(c.nodes)-1)
	for i := range misfits {
		middle := (c.nodes[i].logStrength() + c.nodes[i+1].logStrength()) / 2
		if c.value(middle, logControl) < math.Log(c.end)+spacing {
			misfits[i] = c.misfit(func() float64 { return c.value(middle, logControl) })
		}
	}
	for i, misfit := range slices.Backward(misfits) {
		if misfit > slices.Max(misfits)/8 {
			node := &measurement{strength: math.Sqrt(c.nodes[i].strength * c.nodes[i+1].strength)}
			if err := j.visit(d, c.nodes[i], node, j.scanSweeps()); err != nil {
				return err
			}
			c.nodes = slices.Insert(c.nodes, i+1, node)
		}
	}
	return nil
}
