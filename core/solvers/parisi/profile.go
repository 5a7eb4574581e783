package parisi

import (
	"math"
	"sync"
)

// profile is the PDE's solution at one variance, in units of T, on the nodes
// 0, h, 2h, …. It is even, and held as parts that vanish beyond the last node.
type profile struct {
	h   float64
	phi []float64 // f − y − a constant
	r   []float64 // 1 − f′
	chi []float64 // f″
}

func (p *profile) resize(h float64, n int) {
	p.h, p.phi, p.r, p.chi = h, resize(p.phi, n), resize(p.r, n), resize(p.chi, n)
}

const (
	// widest is where the terminal profile is cut: 1 − tanh is 1e-27 there.
	widest = 32
	// finest counts the halvings of the spacing ¼ after which interpolation is exact to rounding.
	finest = 2
)

// terminal holds log 2cosh y at each halving of the spacing.
var terminal = sync.OnceValue(func() *[finest + 1]profile {
	var all [finest + 1]profile
	for halvings := range all {
		p, density := &all[halvings], 4<<halvings
		p.resize(1/float64(density), widest*density)
		for j := range p.phi {
			e := math.Exp(-2 * float64(j) * p.h)
			p.phi[j], p.r[j], p.chi[j] = math.Log1p(e), 2*e/(1+e), 4*e/((1+e)*(1+e))
		}
	}
	return &all
})

// terminalWithin returns the coarsest terminal profile whose spacing is at most h, or the finest.
func terminalWithin(h float64) *profile {
	all, halvings := terminal(), 0
	for halvings < finest && all[halvings].h > h {
		halvings++
	}
	return &all[halvings]
}
