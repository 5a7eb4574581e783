package population

import (
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/scalar"
)

// foldSigmas is the number of errors by which u must fall along the curve to make a fold. Many pairs of nodes are compared.
const foldSigmas = 4

// fold is a stretch of the curve along which u falls, so that its fixed points are unstable.
type fold struct {
	// peak and trough are the nodes nearest to its ends. A peak of −1 is the prior, at the Kesten–Stigum point.
	peak, trough int
	// These are values of u, which may lie past the end of the path.
	algorithmic, spinodal, firstOrder Estimate
}

// nodeControl is log u at a node, or at the prior for −1.
func (c *curve) nodeControl(i int) Estimate {
	if i < 0 {
		return Estimate{Value: c.logControlAt(1)}
	}
	return c.nodes[i].estimate(logControl)
}

// firstNode is −1 if the curve starts at the prior.
func (c *curve) firstNode() int {
	if c.priorFixed {
		return -1
	}
	return 0
}

// findFolds finds each significant fall of u that ends before the curve does.
func (c *curve) findFolds() {
	c.folds, c.integrable = nil, true
	apart := func(high, low int) bool {
		change := difference(c.nodeControl(high), c.nodeControl(low))
		return change.Value > foldSigmas*change.Error
	}
	peak, trough, falling := c.firstNode(), 0, false
	for i := peak + 1; i < len(c.nodes); i++ {
		switch here := c.nodeControl(i).Value; {
		// The exact Kesten–Stigum point gives way only to a node that is surely higher.
		case !falling && here > c.nodeControl(peak).Value && (peak >= 0 || apart(i, peak)):
			peak = i
		case !falling && apart(peak, i), falling && here < c.nodeControl(trough).Value:
			trough, falling = i, true
		case falling && (apart(i, trough) || i == len(c.nodes)-1):
			c.folds, peak, falling = append(c.folds, fold{peak: peak, trough: trough}), i, false
		}
	}
	if len(c.folds) > 0 {
		for _, node := range c.nodes[:c.folds[len(c.folds)-1].trough] {
			c.integrable = c.integrable && c.onPath(node)
		}
	}
}

// flatNodes marks the nodes between which u does not surely rise, so that more sweeps may show a fold.
func (c *curve) flatNodes() []float64 {
	const apart = 2 // nodes, since a fold spans several
	flat := make([]float64, len(c.nodes))
	for i := apart; i < len(c.nodes); i++ {
		if change := difference(c.nodeControl(i), c.nodeControl(i-apart)); change.Value < foldSigmas*change.Error && c.onPath(c.nodes[i]) {
			flat[i], flat[i-apart] = 1, 1
		}
	}
	return flat
}

// likeliestFall marks the two nodes between which u may fall the furthest, of those between which it falls by half an error.
func (c *curve) likeliestFall() []float64 {
	most, marks := 0.0, make([]float64, len(c.nodes))
	for later, node := range c.nodes {
		for earlier := c.firstNode(); earlier < later && c.onPath(node); earlier++ {
			if fall := difference(c.nodeControl(earlier), c.nodeControl(later)); fall.Value > fall.Error/2 && fall.Value+fall.Error > most {
				clear(marks)
				if most, marks[later] = fall.Value+fall.Error, 1; earlier >= 0 {
					marks[earlier] = 1
				}
			}
		}
	}
	return marks
}

func (c *curve) mayHideFold() bool { return len(c.folds) == 0 && slices.Contains(c.flatNodes(), 1) }

// turn returns the position of the greatest sign·u near a node.
func (c *curve) turn(node int, sign float64) float64 {
	if node < 0 {
		return c.bottom()
	}
	height := func(i int) scalar.Sample {
		return scalar.Sample{X: c.nodes[i].logStrength(), Y: sign * c.nodes[i].mean[logControl]}
	}
	// Moving a node by its error, as estimate does, may make a neighbour the highest.
	for node > 0 && height(node-1).Y > height(node).Y {
		node--
	}
	for node < len(c.nodes)-1 && height(node+1).Y > height(node).Y {
		node++
	}
	if node == 0 || node == len(c.nodes)-1 {
		return height(node).X
	}
	// The best sample so far serves even if the search runs out of steps.
	best, _ := scalar.Maximum(func(t float64) (float64, error) { return sign * c.value(t, logControl), nil },
		height(node-1), height(node), height(node+1), func(_ scalar.Sample, rise float64) bool { return rise < positionTolerance })
	return best.X
}

func (c *curve) peak(fold int) float64   { return c.turn(c.folds[fold].peak, 1) }
func (c *curve) trough(fold int) float64 { return c.turn(c.folds[fold].trough, -1) }

// span returns the ends of a stable branch. Branch i lies before fold i, and the last after all folds.
func (c *curve) span(branch int) (from, to float64) {
	from, to = c.bottom(), c.top()
	if branch > 0 {
		from = c.trough(branch - 1)
	}
	if branch < len(c.folds) {
		to = c.peak(branch)
	}
	return from, to
}

// position returns where a stable branch has this log u, or else its nearer end.
func (c *curve) position(branch int, logU float64) float64 {
	from, to := c.span(branch)
	return rise(func(t float64) float64 { return c.value(t, logControl) - logU }, from, to)
}

// maxwell returns log u at which the branches on either side of a fold have equal free energies.
func (c *curve) maxwell(fold int) float64 {
	gap := func(t float64) float64 { return c.gain(c.position(fold, c.value(t, logControl)), t) }
	t := rise(gap, c.trough(fold), c.position(fold+1, math.Log(c.end)))
	// One step of Newton's method extrapolates to a transition that lies just past the branch's end.
	logU := c.value(t, logControl)
	lower := c.position(fold, logU)
	return logU - gap(t)/(math.Exp(c.value(t, logSlope))-math.Exp(c.value(lower, logSlope)))
}

var readsFreeEnergy = []quantity{logControl, logSlope, freeEnergy}

// placeThresholds sets the thresholds of each fold. Of those on the path, it returns the
// error that one sweep of each node gives them, and the largest budget.
func (c *curve) placeThresholds() (need []float64, worst errorBudget) {
	need = make([]float64, len(c.nodes))
	place := func(logU func() float64, reads ...quantity) Estimate {
		u, budget := c.estimate(func() float64 { return math.Exp(logU()) }, reads)
		// Noise deepens a shallow extremum, whatever its sign. The correction is about as uncertain as it is large.
		u = Estimate{u.Value - budget.noiseShift, math.Hypot(u.Error, budget.noiseShift)}
		budget.sampling = math.Hypot(budget.sampling, budget.noiseShift)
		if u.Value-decisiveSigmas*u.Error > c.end {
			return u
		}
		for i, share := range budget.byNode {
			need[i] = math.Hypot(need[i], share*math.Sqrt(float64(len(c.nodes[i].samples))))
		}
		if u.Error > worst.total() {
			worst = budget
		}
		return u
	}
	c.checkIntegral()
	for i := range c.folds {
		f := &c.folds[i]
		f.algorithmic = place(func() float64 { return c.value(c.peak(i), logControl) }, logControl)
		f.spinodal = place(func() float64 { return c.value(c.trough(i), logControl) }, logControl)
		f.spinodal.Value = min(f.spinodal.Value, f.algorithmic.Value)
		if f.firstOrder = (Estimate{Value: math.Inf(1)}); f.spinodal.Value < c.end {
			f.firstOrder = place(func() float64 { return c.maxwell(i) }, readsFreeEnergy...)
			// In a shallow fold, noise could put the two in an impossible order.
			f.firstOrder.Value = max(f.firstOrder.Value, f.spinodal.Value)
		}
		c.addRivals(need, f.peak)
		c.addRivals(need, f.trough)
	}
	return need, worst
}

// addRivals gives sweeps to the nodes that only chance may keep from being a turning point, which derivatives do not show.
func (c *curve) addRivals(need []float64, turn int) {
	const (
		reach, sigmas = 3, 2.5
		share         = 0.4 // of the turning point's own need
	)
	for i := max(turn-reach, 0); turn >= 0 && i <= min(turn+reach, len(need)-1); i++ {
		if !difference(c.nodeControl(i), c.nodeControl(turn)).beyond(sigmas) {
			need[i] = max(need[i], share*need[turn])
		}
	}
}

// checkIntegral compares the integral across each fold with the free energies that were measured on either side.
func (c *curve) checkIntegral() {
	for i := 0; i < len(c.folds) && c.integrable; i++ {
		from, to := c.peak(i), c.trough(i)
		excess, _ := c.estimate(func() float64 {
			return c.measuredFreeEnergy(to) - c.measuredFreeEnergy(from) - c.integral(from, to)
		}, readsFreeEnergy)
		c.integrable = !excess.beyond(distinctSigmas)
	}
}
