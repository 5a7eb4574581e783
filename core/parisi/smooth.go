package parisi

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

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
	pull   []float64 // the x that each step asks for

	spare []float64
	blend []stencil4
}

// lay builds the staircase from z. Near the top the profile's squared width is
// V − v + T², so steps are nearly even in its logarithm, and wider where it is small.
func (c *smooth) lay(z []float64) {
	st, n := &c.stairs, c.cells
	st.resize(n)
	c.widths = resize(c.widths, n)
	st.Floor = 0
	if c.square > 0 {
		st.Floor = math.Exp(z[n+1])
	}
	const grading = 0.12
	core := c.t * c.t
	span := math.Expm1(grading * math.Log1p(math.Exp(z[n])/core))
	above := 0.0
	for i := n - 1; i >= 0; i-- {
		next := core * math.Expm1(math.Log1p(span*float64(n-i)/float64(n))/grading)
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
		weights[n+1] = spread * math.Pow(st.Floor/top, 2)
	}
	c.newton.weights = weights
}

// spread is how far the results move when the variance changes by its own size.
func spread(v, t float64) float64 { return max(math.Sqrt(v), v) * min(1, math.Sqrt(v)/t) }

// stencil4 interpolates one value from up to four neighbouring ones.
type stencil4 struct {
	from    int
	weights [4]float64
	count   int
}

func (s *stencil4) apply(values []float64) float64 {
	return floats.Dot(s.weights[:s.count], values[s.from:s.from+s.count])
}

// resample appends the stencils that carry values at the middles of some even steps to those of others.
func resample(dst []stencil4, from, to int) []stencil4 {
	for i := range to {
		at := (float64(i)+0.5)*float64(from)/float64(to) - 0.5
		s := stencil4{count: min(4, from)}
		s.from = min(max(int(math.Floor(at))-1, 0), from-s.count)
		for j := range s.count {
			s.weights[j] = 1
			for k := range s.count {
				if k != j {
					s.weights[j] *= (at - float64(s.from+k)) / float64(j-k)
				}
			}
		}
		dst = append(dst, s)
	}
	return dst
}

// refine carries the unknowns and the inverse Jacobian to more steps. What the old
// steps cannot represent is answered locally, where the Jacobian is the identity.
func (c *smooth) refine(cells int) {
	nw, old := &c.newton, c.cells
	ends := len(nw.z) - old
	with := func(list []stencil4, first int) []stencil4 {
		for i := range ends {
			list = append(list, stencil4{first + i, [4]float64{1}, 1})
		}
		return list
	}
	a, b := old+ends, cells+ends
	c.blend = with(resample(with(resample(c.blend[:0], old, cells), old), cells, old), cells)
	up, down := c.blend[:b], c.blend[b:]

	c.spare = resize(c.spare, a+a*b)
	z, half := c.spare[:a], c.spare[a:]
	copy(z, nw.z)
	clear(half)
	for i := range a {
		for j, s := range down {
			h := nw.inverse[i*a+j]
			if i == j && i < old {
				h--
			}
			for k := range s.count {
				half[i*b+s.from+k] += h * s.weights[k]
			}
		}
	}
	nw.z, nw.inverse = resize(nw.z, b), resize(nw.inverse, b*b)
	clear(nw.inverse)
	for i, s := range up {
		nw.z[i] = s.apply(z)
		row := nw.inverse[i*b : (i+1)*b]
		for k := range s.count {
			floats.AddScaled(row, s.weights[k], half[(s.from+k)*b:][:b])
		}
		if i < cells {
			row[i]++
		}
	}
	c.cells = cells
}
