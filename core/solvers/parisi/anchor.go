package parisi

import (
	"errors"
	"math"
	"sync"

	"github.com/phasescan/phasescan/core/vec"
)

// anchor averages a profile over the Gaussian field at the foot of the support, in units of T.
type anchor struct {
	// even and odd are the sum and the difference of the weights at ±y, on the nodes from onward.
	even, odd []float64
	from      int
	// phi, r and chi are the means of f − y − constant, 1 − f′ and f″.
	phi, r, chi float64
	// outside is the weight beyond the last node.
	outside float64

	mirror []float64
}

// place centres the Gaussian on field.
func (a *anchor) place(p *profile, field, sigma float64) {
	n := len(p.phi)
	centre, width := min(field/p.h, 1e15), sigma/p.h
	// The far tail toward zero is kept, since it carries 1 − m when that is tiny.
	below, above := min((tail+5)*width, math.Hypot(centre, tail*width)+1), tail*width
	if width < resolved {
		below, above = reach+1, reach+1
	}
	a.from = int(min(max(0, centre-below), float64(n)))
	count := min(vec.Pad(int(min(centre+above+1, float64(n)))-a.from), n-a.from)
	a.even, a.odd = resize(a.even, count), resize(a.odd, count)
	a.mirror = resize(a.mirror, min(count, vec.Pad(int(min(max(0, below-centre+1), float64(n))))))
	a.weigh(centre, width)

	copy(a.odd, a.even)
	var r, phi float64 // what the negative half-line adds
	for j, w := range a.mirror {
		if j == 0 {
			a.odd[0], r = 0, a.even[0]
			continue
		}
		a.even[j] += w
		a.odd[j] -= w
		r += 2 * w
		phi += 2 * w * float64(j)
	}
	if below-centre > float64(n) {
		r, phi = a.beyond(centre, width)
	}
	a.phi = vec.Dot(a.even, p.phi[a.from:]) + phi*p.h
	a.r = vec.Dot(a.odd, p.r[a.from:]) + r
	a.chi = vec.Dot(a.even, p.chi[a.from:])
	a.outside = 0
	if centre+above >= float64(n) {
		a.outside = 1
		for _, w := range a.even {
			a.outside -= w
		}
	}
}

// weigh sets even to the weights at +y and mirror to those at −y.
func (a *anchor) weigh(centre, width float64) {
	if width >= resolved {
		gaussian(a.even, centre-float64(a.from), width)
		gaussian(a.mirror, -centre, width)
		return
	}
	var weights [stencil]float64
	nearest := math.Round(centre)
	narrow(weights[:], centre-nearest, width)
	clear(a.even)
	clear(a.mirror)
	for i, w := range weights {
		switch j := int(nearest) + i - reach; {
		case j < 0:
			a.mirror[-j] = w
		case j-a.from < len(a.even):
			a.even[j-a.from] = w
		}
	}
}

// blur, in nodes, smooths the kink of |y| enough for the trapezoid rule.
const blur = 2

// kink holds the parts of a blurred |y| that correspond to a profile's phi and r.
var kink = sync.OnceValue(func() *profile {
	var p profile
	p.resize(1, 3*vec.Width)
	for j := range p.phi {
		p.r[j], p.phi[j] = negativePart(float64(j), blur)
	}
	return &p
})

// negativePart returns the means of 1 − sign y and |y| − y under N(centre, sigma²).
func negativePart(centre, sigma float64) (r, phi float64) {
	z := centre / sigma / math.Sqrt2
	r = math.Erfc(z)
	return r, sigma*math.Sqrt2/math.SqrtPi*math.Exp(-z*z) - centre*r
}

// beyond gives the negative half-line's share for a Gaussian that outruns the
// nodes: in closed form for a blurred |y|, less the nodes' own sum for that.
func (a *anchor) beyond(centre, width float64) (r, phi float64) {
	r, phi = negativePart(centre, math.Hypot(width, blur))
	k := kink()
	return r - vec.Dot(k.r, a.odd), phi - vec.Dot(k.phi, a.even)
}

var errField = errors.New("no field gives this magnetisation")

// tune moves field until the magnetisation is m < 1. No step exceeds stride.
func (a *anchor) tune(p *profile, field, sigma, m, stride float64) (float64, error) {
	if m == 0 {
		a.place(p, 0, sigma)
		return 0, nil
	}
	last := math.Inf(1)
	for range 80 {
		a.place(p, field, sigma)
		step := -stride
		if a.r > 0 && a.chi > 0 {
			// log(1 − m) is concave in the field, so Newton's method cannot cycle.
			miss := math.Log(a.r / (1 - m))
			if size := math.Abs(miss); size < 1e-15 || size < 1e-11 && size > last/4 {
				return field, nil
			}
			last, step = math.Abs(miss), min(max(miss*a.r/a.chi, -stride), stride)
		}
		field = max(field+step, field/8)
	}
	return 0, errField
}
