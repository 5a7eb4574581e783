package parisi

import (
	"math"
	"slices"

	"github.com/phasescan/phasescan/core/vec"
)

// layer is a profile, and the Cole–Hopf step that made it from the layer above.
//
// The step is f = (1/x) log E exp(x·f_above). The factor exp(xy) only shifts the
// Gaussian, so what is summed is exp(x·phi), which is 1 beyond the nodes.
type layer struct {
	profile
	atom int // of the staircase, or −1 between atoms

	x, variance float64
	stride      int       // nodes above for each node here
	half        int       // taps on either side
	taps        []float64 // the shifted Gaussian
	tilt        []float64 // exp(x·phi) above, from node −half
	inverse     []float64 // exp(−x·phi) here
}

// scratch holds what no layer keeps.
type scratch struct {
	mass, padded, landed, taps []float64
	in, out                    profile
}

// start makes l the terminal profile.
func (l *layer) start(top *profile, n int) {
	l.resize(top.h, n)
	l.extend(top, 0)
}

// extend fills p from node −half of src on, by symmetry and with zeros.
func (p *profile) extend(src *profile, half int) {
	n := copy(p.phi[half:], src.phi)
	copy(p.r[half:], src.r)
	copy(p.chi[half:], src.chi)
	clear(p.phi[half+n:])
	clear(p.r[half+n:])
	clear(p.chi[half+n:])
	phi, r, chi := p.phi[:2*half+1], p.r[:2*half+1], p.chi[:2*half+1]
	for j := 1; j <= half; j++ {
		phi[half-j], r[half-j], chi[half-j] = phi[half+j]+2*src.h*float64(j), 2-r[half+j], chi[half+j]
	}
}

// descend makes l from the layer above, on n nodes of spacing h.
func (l *layer) descend(above *layer, x, variance, h, tail float64, n int, w *scratch) {
	if math.Abs(x) < 1e-200 {
		x = 1e-200
	}
	l.x, l.variance, l.stride = x, variance, int(h/above.h)
	shift, width := x*variance/above.h, math.Sqrt(variance)/above.h
	if width < resolved {
		l.half, l.taps = reach, resize(l.taps, stencil)
		narrow(l.taps, shift, width)
	} else {
		l.half = int(tail*width + math.Abs(shift) + 1)
		l.taps = resize(l.taps, vec.Pad(2*l.half+1))
		gaussian(l.taps, float64(l.half)+shift, width)
		l.taps = l.taps[:2*l.half+1]
	}
	count := n * l.stride
	in := &w.in
	in.resize(above.h, vec.Pad(max(count, len(above.phi))+2*l.half))
	in.extend(&above.profile, l.half)
	l.tilt = resize(l.tilt, len(in.phi))
	vec.Tilt(l.tilt, in.phi, in.r, in.chi, x)

	l.resize(h, n)
	out := &l.profile
	if l.stride > 1 {
		out = &w.out
		out.resize(above.h, count)
	}
	vec.Correlate(out.phi, in.phi, l.taps)
	vec.Correlate(out.r, in.r, l.taps)
	vec.Correlate(out.chi, in.chi, l.taps)
	if l.stride > 1 {
		for j := range n {
			l.phi[j], l.r[j], l.chi[j] = out.phi[2*j], out.r[2*j], out.chi[2*j]
		}
	}
	l.inverse = resize(l.inverse, n)
	vec.Untilt(l.inverse, l.phi, l.r, l.chi, x)
}

// ascend takes w.mass through the step, and returns it on the nodes above, from
// node −half on and still without the tilt.
func (l *layer) ascend(above *layer, w *scratch) []float64 {
	count := vec.Pad(len(above.phi) + l.half)
	w.padded = resize(w.padded, 2*l.half+max(count, len(l.phi)*l.stride))
	clear(w.padded)
	for j, p := range w.mass {
		w.padded[2*l.half+j*l.stride] = p * l.inverse[j]
	}
	w.taps = append(w.taps[:0], l.taps...)
	slices.Reverse(w.taps)
	w.landed = resize(w.landed, count)
	vec.Correlate(w.landed, w.padded, w.taps)
	return w.landed[:len(above.phi)+l.half]
}

// fold tilts what landed, and turns the negative half-line onto the positive one.
func (l *layer) fold(landed []float64, parity float64, w *scratch) {
	w.mass = resize(w.mass, len(landed)-l.half)
	tilt, ahead := l.tilt[l.half:len(landed)], landed[l.half:]
	for j := range w.mass {
		w.mass[j] = ahead[j] * tilt[j]
	}
	for j := 1; j <= min(l.half, len(w.mass)-1); j++ {
		w.mass[j] += parity * landed[l.half-j] * l.tilt[l.half-j]
	}
	w.mass[0] *= (1 + parity) / 2
}

// before less after is −∂E phi/∂x for this step: half the integral of 1 − z over it.
func (l *layer) before(mass []float64) float64 {
	sum := l.variance * vec.Dot(mass, l.r)
	for j, p := range mass {
		sum += p * expRemainder(l.x, l.phi[j], l.inverse[j])
	}
	return sum
}

func (l *layer) after(above *layer, landed []float64) float64 {
	sum := 0.0
	for i, p := range landed {
		j, phi := i-l.half, 0.0
		if j < 0 {
			j = -j
			phi = 2 * above.h * float64(j)
		}
		if j < len(above.phi) {
			phi += above.phi[j]
		}
		sum += p * l.tilt[i] * expRemainder(l.x, phi, 1/l.tilt[i])
	}
	return sum
}

// expRemainder is (decay − 1 + x·phi)/x², where decay = exp(−x·phi).
func expRemainder(x, phi, decay float64) float64 {
	u := x * phi
	if math.Abs(u) > 0.25 {
		return (decay - 1 + u) / (x * x)
	}
	sum, term := 0.0, 0.5
	for n := 3.0; math.Abs(term) > 1e-17; n++ {
		sum += term
		term *= -u / n
	}
	return sum * phi * phi
}
