package parisi

import (
	"math"
	"sort"
)

// quantiser turns a smooth solution into nearly the best staircase of a few steps.
//
// A step of width h costs B·x′²·h⁵/2880, where B = −∂(z − q)″/∂x, so the best
// steps hold equal shares of the integral of (B·x′²)^⅕.
type quantiser struct {
	// These integrate 1, x and that density, down from the top.
	depth, area, share []float64
	// These are the jumps of x at each end, divided by x′ there.
	foot, head float64
	top, t     float64
}

// quantiser tabulates the solution that c holds, finely enough for k steps.
func (c *smooth) quantiser(k int) (*quantiser, error) {
	n := 4*k + 2*c.cells
	z := make([]float64, n, n+2)
	for i, s := range resample(nil, c.cells, n) {
		z[i] = s.apply(c.newton.z)
	}
	z, c.cells = append(z, c.newton.z[c.cells:]...), n
	c.lay(z)
	st, g := &c.stairs, &c.ising
	if err := g.evaluate(st, c.t, c.M, plain); err != nil {
		return nil, err
	}
	rise := func(i int) float64 {
		i = min(max(i, 1), n-2)
		return max(1e-100, (st.X[i+1]-st.X[i-1])/(st.Gap[i-1]/2+st.Gap[i]+st.Gap[i+1]/2))
	}
	q := &quantiser{
		depth: make([]float64, n+1), area: make([]float64, n+1), share: make([]float64, n+1),
		foot: st.X[0]/rise(0) - st.Gap[0]/2, head: (1/c.t - st.X[n-1]) / rise(n-1), top: st.Top(), t: c.t,
	}
	for j := range n {
		i := n - 1 - j
		b := 2 * (g.atoms[i].chi3 + c.Coupling.kappa()*math.Pow(g.atoms[i].chi2, 1.5))
		q.depth[j+1] = q.depth[j] + st.Gap[i]
		q.area[j+1] = q.area[j] + st.Gap[i]*max(st.X[i], 0)
		q.share[j+1] = q.share[j] + st.Gap[i]*math.Pow(b*rise(i)*rise(i), 0.2)
	}
	return q, nil
}

// at reads a column where the share is s.
func (q *quantiser) at(column []float64, s float64) float64 {
	j := min(max(sort.SearchFloat64s(q.share, s), 1), len(column)-1)
	return column[j-1] + (column[j]-column[j-1])*(s-q.share[j-1])/(q.share[j]-q.share[j-1])
}

// lay makes st a staircase of k steps. When T is small, x is singular at the top, and the top step takes an extra share.
func (q *quantiser) lay(st *Staircase, k int, extra float64) {
	n, unit := len(q.share)-1, q.t*q.t
	var foot, head, wider, each float64
	for range 4 {
		each = q.share[n] / (float64(k) + foot + head + wider)
		low, high := q.depth[n]-q.at(q.depth, q.share[n]-each), q.at(q.depth, each)
		foot, head = inset(q.foot/low), inset(q.head/high)*unit/(unit+high)
		wider = extra * high / (high + 10*unit)
	}
	st.resize(k)
	from := head * each
	for i := k - 1; i >= 0; i-- {
		to := (head + wider + float64(k-i)) * each
		st.Gap[i] = q.at(q.depth, to) - q.at(q.depth, from)
		st.X[i] = (q.at(q.area, to) - q.at(q.area, from)) / st.Gap[i]
		from = to
	}
	st.Floor = q.top - q.at(q.depth, from)
}

// inset is the part of a step by which an end atom moves in, if x jumps there by this many steps' rise.
func inset(jump float64) float64 {
	b := max(jump, 0) - 1.0/12
	return 1 / (6 * (math.Sqrt(b*b+1.0/6) + b))
}
