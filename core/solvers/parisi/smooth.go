package parisi

import "math"

// smooth is the continuous problem on one staircase, whose steps are even in a
// smooth function of the variance. The unknowns are each step's x, scaled, then
// log(V − v₀) and, unless m = 0 holds it at zero, log v₀.
type smooth struct {
	*Solver
	Problem
	t      float64 // the temperature solved at
	square float64 // the mean of m²
	scale  float64 // of x times the profile's width
	cells  int
	widths []float64 // of the profile, in the middle of each step

	spare []float64
	blend []stencil4
}

// lay builds the staircase from z. Near the top the profile's squared width is
// V − v + T², so steps are nearly even in its logarithm, and wider where it is small.
// They are narrower again near v = 0, where the law of the field is narrow.
func (c *smooth) lay(z []float64) {
	st, n := &c.stairs, c.cells
	st.resize(n)
	c.widths = resize(c.widths, n)
	st.Floor = 0
	if c.square > 0 {
		st.Floor = math.Exp(z[n+1])
	}
	const grading = 0.09
	core := c.t * c.t
	span := math.Expm1(grading * math.Log1p(math.Exp(z[n])/core))
	above, bend := 0.0, 0.55/(1+st.Floor/math.Exp(z[n]))
	for i := n - 1; i >= 0; i-- {
		down := float64(n-i) / float64(n)
		down += bend * down * down * (1 - down)
		next := core * math.Expm1(math.Log1p(span*down)/grading)
		c.widths[i] = math.Sqrt(math.Sqrt((core + above) * (core + next)))
		st.Gap[i], st.X[i], above = next-above, z[i]*c.scale/c.widths[i], next
	}
}

func (c *smooth) residual(z, r []float64) error {
	c.lay(z)
	st, g, n := &c.stairs, &c.ising, c.cells
	if err := g.evaluate(st, c.t, c.M, plain); err != nil {
		return err
	}
	// Marginality asks that w = K^(−½) fall by κx a unit of variance, and dK/dv is
	// E f‴² − 2x·E f″³. Each step's miss is scaled to the change of x that would mend it.
	kappa := c.Coupling.kappa()
	w, drag := g.atoms[0].marginal()
	gain := 1 / w
	for i, gap := range st.Gap {
		next, nextDrag := g.atoms[i+1].marginal()
		miss := ((w-next)/gap - kappa*st.X[i]) / (math.Sqrt(drag*nextDrag) + kappa)
		r[i] = -miss * c.widths[i] / c.scale
		w, drag = next, nextDrag
	}
	r[n] = excess(c.Coupling, gain, g.chi, st.mean(c.t))
	if c.square > 0 {
		r[n+1] = c.foot()
	}
	return nil
}

// marginal returns w = K^(−½), and the rate at which x alone raises it.
func (m moments) marginal() (w, drag float64) {
	w = 1 / math.Sqrt(m.chi2)
	return w, m.chi3 * w * w * w
}

// foot is zero where v₀·K = z, and grows with v₀. As m → 0 it stays linear in log v₀.
func (c *smooth) foot() float64 {
	g, v := &c.ising, c.stairs.Floor
	if c.square > 1e-11 {
		return math.Asinh((v*g.atoms[0].chi2 - g.bottom) / c.square / 2)
	}
	// That difference would be all rounding. It is the integral of v·E f‴², less m², and f‴ is linear this close to 0.
	p := &g.layers[g.depth-1].profile
	fourth := (32*p.chi[1] - 30*p.chi[0] - 2*p.chi[2]) / (12 * p.h * p.h * c.t * c.t * c.t)
	return math.Log(fourth*fourth*v*v*(v/3+c.square/(2*g.chi*g.chi))/c.square) / 2
}

// weigh says how far each unknown moves the slopes. The value moves by the square
// of the relative error in K, which counts for this much against them.
func (c *smooth) weigh(valueShare float64) {
	st, n := &c.stairs, c.cells
	weights := resize(c.newton.weights, len(c.newton.z))
	top := st.Top()
	spread := spread(top, c.t)
	width := math.Exp(c.newton.z[n])
	support := max(spread*width/top, valueShare*min(1, width/(c.t*c.t)))
	for i := range n {
		weights[i] = support * c.widths[i] / c.widths[0]
	}
	weights[n] = support
	if c.square > 0 {
		weights[n+1] = spread * st.Floor * st.Floor / (top * top)
	}
	c.newton.weights = weights
}

// watchEnergy has Newton's method also watch half the mean variance, times scale. Where the
// variance is small, so is the energy, and the weights alone would leave it too few digits.
func (c *smooth) watchEnergy(scale float64) {
	st, n := &c.stairs, c.cells
	gradient := resize(c.newton.watched, len(c.newton.z))
	for i, gap := range st.Gap {
		gradient[i] = -scale / 2 * gap * c.t * c.scale / c.widths[i]
	}
	gradient[n] = scale / 2 * (st.mean(c.t) - st.Floor)
	if c.square > 0 {
		gradient[n+1] = scale / 2 * st.Floor
	}
	c.newton.watched = gradient
}

// spread is how far the results move when the variance changes by its own size.
func spread(v, t float64) float64 { return max(math.Sqrt(v), v) * min(1, math.Sqrt(v)/t) }
