package parisi

import "math"

// Coupling is the quadratic side of a model.
type Coupling interface {
	// kappa is κ in w′ = −κx.
	kappa() float64
	// ceiling bounds the replica-symmetric variance.
	ceiling() float64
	// stiffness is w² at the top of the support when T = 0, or 0 if there is no such limit.
	stiffness() float64
	// closure fixes gain = 1/w(v₀) by a·gain + b = 1, given the susceptibility and the mean variance.
	closure(chi, mean float64) (a, b float64)
	// value is this side's share of TΦ, and the model's energy. The share is
	// stationary in what the Ising side reports, so those errors enter squared.
	value(t float64, s *Staircase, r response) (share, energy float64)
}

// response is what a Coupling needs of the Ising side.
type response struct {
	gain        float64 // 1/w(v₀)
	chi, topChi float64 // E f″ at both ends of the support
}

// excess is zero where gain meets the closure, and grows with it.
func excess(c Coupling, gain, chi, mean float64) float64 {
	a, b := c.closure(chi, mean)
	return math.Log(a*gain + b)
}

// Hopfield is αN Gaussian patterns, at the optimal radius.
type Hopfield struct{ Alpha float64 }

func (h Hopfield) kappa() float64     { return 1 / math.Sqrt(h.Alpha) }
func (h Hopfield) ceiling() float64   { return math.Pow(math.Sqrt(h.Alpha)+1, 2) }
func (h Hopfield) stiffness() float64 { return h.Alpha }

func (h Hopfield) closure(chi, _ float64) (a, b float64) { return math.Sqrt(h.Alpha), chi }

func (h Hopfield) value(t float64, s *Staircase, r response) (share, energy float64) {
	root, w := math.Sqrt(h.Alpha), 1/r.gain
	area, top := inverseArea(s, w, h.kappa())
	share = root/2*(area+(1-t)*top) - s.Top()/2 + h.Alpha*t/2*(1+math.Log(top/root))
	return share, s.mean(t)/2 + t*(root*w-h.Alpha)/2
}

// Mixed is αN Gaussian patterns at the fixed radius γ. It takes T = 1, and has no energy.
type Mixed struct{ Alpha, Gamma float64 }

func (m Mixed) kappa() float64     { return 1 / math.Sqrt(m.Alpha) }
func (m Mixed) ceiling() float64   { return m.Alpha * m.Gamma }
func (m Mixed) stiffness() float64 { return 0 }

func (m Mixed) closure(_, mean float64) (a, b float64) { return m.kappa() * (m.ceiling() - mean), 0 }

func (m Mixed) value(_ float64, s *Staircase, _ response) (share, energy float64) {
	area, _ := inverseArea(s, m.kappa()*(m.ceiling()-s.mean(1)), m.kappa())
	top := s.Top()
	return math.Sqrt(m.Alpha)/2*area + (m.ceiling()-top)/2 + m.Alpha/2*math.Log1p(-top/m.ceiling()), 0
}

// inverseArea returns the integral of 1/w over [0, V], and w(V), given w(v₀).
func inverseArea(s *Staircase, w, kappa float64) (area, top float64) {
	area = s.Floor / w
	for i, gap := range s.Gap {
		fall := kappa * s.X[i] * gap / w
		area += gap / w * (1 + fall*logRemainder(fall))
		w *= 1 - fall
	}
	return area, w
}

// SK is the Sherrington–Kirkpatrick model, for which TΦ = −f − T log 2.
type SK struct{}

func (SK) kappa() float64                      { return 0 }
func (SK) ceiling() float64                    { return 2 }
func (SK) stiffness() float64                  { return 1 }
func (SK) closure(_, _ float64) (a, b float64) { return 1, 0 }

func (SK) value(t float64, s *Staircase, r response) (share, energy float64) {
	v, moment := s.Floor, 0.0
	for i, gap := range s.Gap {
		moment += s.X[i] * gap * (v + gap/2)
		v += gap
	}
	c := r.topChi
	return c*(1-v)/2 - t*c*c/4 - moment/2, moment + c*(1+v)/2
}
