package vec

//go:generate go run -C gen . spin

import "math"

// Tilt prepares a Cole–Hopf step of slope x ≠ 0 for a function phi with phi′ = −r
// and phi″ = chi. It sets weight = exp(x·phi), and in place phi = (weight − 1)/x,
// r = −phi′ and chi = phi″ of that new phi.
func Tilt(weight, phi, r, chi []float64, x float64) {
	n, done := len(weight), 0
	phi, r, chi = phi[:n], r[:n], chi[:n]
	if lanes > 1 {
		done = whole(n)
		pick(tiltAVX2, tiltAVX512)(weight, phi, r, chi, x, 1/x)
	}
	for i := done; i < n; i++ {
		excess := math.Expm1(x * phi[i])
		w := 1 + excess
		weight[i], phi[i], r[i], chi[i] = w, excess/x, w*r[i], w*(chi[i]+x*r[i]*r[i])
	}
}

// Untilt undoes Tilt in place, and sets weight = exp(−x·phi) for the restored phi.
func Untilt(weight, phi, r, chi []float64, x float64) {
	n, done := len(weight), 0
	phi, r, chi = phi[:n], r[:n], chi[:n]
	if lanes > 1 {
		done = whole(n)
		pick(untiltAVX2, untiltAVX512)(weight, phi, r, chi, x, 1/x)
	}
	for i := done; i < n; i++ {
		w := 1 / (1 + x*phi[i])
		slope := w * r[i]
		weight[i], phi[i], r[i], chi[i] = w, math.Log1p(x*phi[i])/x, slope, w*chi[i]-x*slope*slope
	}
}

// SpinMoments returns the sums of mass·r·(2 − r), mass·chi² and mass·chi³.
func SpinMoments(mass, r, chi []float64) (spare, chi2, chi3 float64) {
	n, done := len(mass), 0
	r, chi = r[:n], chi[:n]
	if lanes > 1 {
		done = whole(n)
		spare, chi2, chi3 = pick(spinMomentsAVX2, spinMomentsAVX512)(mass, r, chi)
	}
	for i := done; i < n; i++ {
		square := mass[i] * chi[i] * chi[i]
		spare, chi2, chi3 = spare+mass[i]*r[i]*(2-r[i]), chi2+square, chi3+square*chi[i]
	}
	return spare, chi2, chi3
}
