package population

import (
	"math"

	"github.com/phasescan/phasescan/core/vec"
)

// sample is what one sweep measures.
type sample struct {
	information, accuracy float64
	overlaps              [2]float64
	ties                  float64 // the share of nodes whose best guess the population's noise could change
}

// weight is the share of a side's nodes that one member of g stands for.
func (d *dynamics) weight(g *group) float64 { return g.share / float64(d.size()) }

// noise is the relative size of a group's fluctuations.
func (d *dynamics) noise() float64 { return 1 / math.Sqrt(float64(d.size())) }

// tied returns the share of the batch in which a second label is within the noise of the best, whose log-weight is 0.
func (d *dynamics) tied() float64 {
	tied, near := 0, -4*d.noise()
	for i := range d.width {
		rivals := 0
		for _, row := range d.logs {
			if row[i] > near {
				rivals++
			}
		}
		tied += min(rivals/2, 1)
	}
	return float64(tied) / float64(d.width)
}

// measure adds the batch to the overlap: the variance of the posterior mean over that of the label.
func (d *dynamics) measure(g *group) {
	s, squares, variance := &d.Sides[g.side], 0.0, 0.0
	if s.Values == nil {
		for label, p := range s.Prior {
			vec.AddScaled(vec.ScaleTo(d.row, -p, d.ones), 1, g.belief[label])
			squares, variance = squares+vec.Dot(d.row, d.row), variance+p*(1-p)
		}
		d.histogram.add(g.side, g.belief[0], 0, d.weight(g))
	} else {
		mean := vec.Dot(s.Prior, s.Values)
		clear(d.row)
		for label, value := range s.Values {
			vec.AddScaled(d.row, value-mean, g.belief[label])
			variance += s.Prior[label] * (value - mean) * (value - mean)
		}
		squares = vec.Dot(d.row, d.row)
		d.histogram.add(g.side, d.row, mean, d.weight(g))
	}
	d.now.overlaps[g.side] += d.weight(g) * squares / variance
}

// divergence sets logs to the logarithms of these relative rates, and returns their sum and summed divergence.
func (d *dynamics) divergence(logs, rates []float64) (total, divergence float64) {
	vec.Log(logs, rates)
	total = vec.Dot(rates, d.ones)
	return total, d.reference * (vec.Dot(rates, logs) - total + float64(len(rates)))
}

// pair measures the rate between two independent posteriors, in the batches in hand.
func (d *dynamics) pair(round int) {
	n := d.width - 1
	for _, g := range d.groups {
		partner := &d.groups[d.listener(g.side)*d.q+(g.label+round)%d.q]
		rates, term := d.sum[:n], d.row[:n]
		clear(rates)
		for label, belief := range g.belief {
			vec.Product(term, belief, partner.message[label][1:])
			vec.AddScaled(rates, 1, term)
		}
		_, divergence := d.divergence(term, rates)
		d.edges += g.share * partner.share * float64(d.q) / float64(d.rounds*n) * divergence / 2
	}
}
