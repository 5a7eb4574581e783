package spectral

import (
	"math"

	"github.com/phasescan/phasescan/core/vec"
)

// size is the resolution of a mesh: 2n nodes across one period of h, and n frequencies.
type size struct {
	n      int
	period float64
	// soft widens the band's edge. A sharp edge scatters τ along h, and
	// the large rates of a rare label can then make a mode there grow.
	soft bool
}

// step is the spacing of the frequencies.
func (s size) step() float64 { return 2 * math.Pi / s.period }

// taper gives the centre and width of the band's soft edge, in frequency steps. It is soft
// enough that the ripples of τ die out within the period, as they must if a rate is near zero.
func (s size) taper() (fromEnd, width float64) {
	decay := math.Sqrt(0.8 * s.period)
	if width = 2 * decay / math.Pi; s.soft {
		width = softEdge / s.step()
	}
	return width * decay, width
}

// softEdge is the width of a soft edge, in k. Its ripples then fall as exp(−(softEdge·h/2)²), faster than any rate grows.
const softEdge = 2.5

// band is the frequency of a sharp edge that would lose as much of χ as the mesh does.
func (s size) band() float64 {
	fromEnd, width := s.taper()
	return (float64(s.n)-fromEnd)*s.step() - math.Pi/8*max(0, math.Pow(width*s.step(), 2)-1)
}

// The constants of the two bounds below are several times the largest that random models
// need against much finer meshes. TestErrorsCoverTighterSolves checks them.

// bandError bounds the relative error in the gain from the finite band.
func bandError(band, rarest float64) float64 {
	return 4 * (1 + band*band) * math.Exp(-math.Pi/2*band) / math.Sqrt(rarest)
}

// wrapError bounds the relative error in the gain from the finite period.
func wrapError(period, rarest float64) float64 { return period * math.Exp(-period) / rarest }

// sizeFor returns the smallest size whose period errs by less than wrap, and whose band by less than band.
func sizeFor(band, wrap, rarest float64, soft bool) size {
	s := size{16, 10, soft}
	for wrapError(s.period, rarest) > wrap {
		s.period++
	}
	for s.band() < 2 || bandError(s.band(), rarest) > band {
		s.n += 8
	}
	return s
}

// mesh is everything about a size that no model changes. Node j lies at
// h = ±(j+½)·period/2n, except that the last of each sign stands for certainty.
type mesh struct {
	size
	cos, sin   []float64 // from tapered χ to the even and odd parts of τ, a row for each node
	cosT, sinT []float64 // their transposes, without the last node
	window     []float64 // the taper
	growth     []float64 // eʰ at the positive nodes
	// A state holds x(k)·weight, so that its length counts each frequency as it matters.
	weight, unweight []float64
	// smoothing turns a state into x(k)/(1 + k²), under a Gaussian that ends within the band.
	smoothing []float64
}

const (
	// weightDecay is the rate at which the weight falls with k. It is below π/2, the rate of a frequency's effect on a result.
	weightDecay = 1.1
	// weightRange is the most that the logarithm of the weight falls, so that the linear solves see every frequency.
	weightRange = 24
)

func newMesh(s size) *mesh {
	n := s.n
	m := &mesh{
		size: s, cos: make([]float64, n*n), sin: make([]float64, n*n),
		cosT: make([]float64, n*n), sinT: make([]float64, n*n),
		window: make([]float64, n), growth: make([]float64, n),
		weight: make([]float64, n), unweight: make([]float64, n),
	}
	circle := make([][2]float64, 4*n)
	for i := range circle {
		circle[i][0], circle[i][1] = math.Sincos(math.Pi * float64(i) / float64(2*n))
	}
	fromEnd, width := s.taper()
	for i := range n {
		m.window[i] = math.Erfc((float64(i-n)+fromEnd)/width) / 2
		m.growth[i] = math.Exp(m.node(i))
		k := float64(i) * s.step()
		m.unweight[i] = -math.Cosh(min(weightDecay*k, weightRange*float64(i)/float64(n)))
		m.smoothing = append(m.smoothing, -m.unweight[i]*math.Exp(-math.Pi*k*k/(2*s.band()))/(1+k*k))
		m.weight[i] = 1 / m.unweight[i]
	}
	// The map only transforms functions that vanish at k = 0, so the first column stays zero.
	for j := range n {
		for i, turn := 1, 0; i < n; i++ {
			if turn += 2*j + 1; turn >= len(circle) {
				turn -= len(circle)
			}
			scale := m.window[i] / float64(n)
			m.sin[j*n+i], m.cos[j*n+i] = scale*circle[turn][0], scale*circle[turn][1]
		}
	}
	// The last node hands its share of τ to its neighbour.
	for _, rows := range [][]float64{m.cos, m.sin} {
		vec.AddScaled(rows[(n-2)*n:][:n], 1, rows[(n-1)*n:])
	}
	for j := range n - 1 {
		for i := range n {
			m.cosT[i*n+j], m.sinT[i*n+j] = m.cos[j*n+i], m.sin[j*n+i]
		}
	}
	return m
}

// node is the position of the j-th positive node.
func (s size) node(j int) float64 { return (float64(j) + 0.5) * s.period / float64(2*s.n) }

// meshes keeps the meshes in recent use.
type meshes struct {
	known map[size]*mesh
	cells int
}

func (c *meshes) get(s size) *mesh {
	const mostCells = 1 << 19 // 16 MB
	if m := c.known[s]; m != nil {
		return m
	}
	if c.cells += s.n * s.n; c.known == nil || c.cells > mostCells {
		c.known, c.cells = map[size]*mesh{}, s.n*s.n
	}
	c.known[s] = newMesh(s)
	return c.known[s]
}

// arena hands out scratch vectors that all die together.
type arena struct {
	store []float64
	used  int
}

func (a *arena) reset() { a.used = 0 }

// take returns n numbers of any value.
func (a *arena) take(n int) []float64 {
	if a.used+n > len(a.store) {
		a.store, a.used = make([]float64, len(a.store)+max(n, len(a.store)/2, 1<<12)), 0
	}
	a.used += n
	return a.store[a.used-n : a.used : a.used]
}

func (a *arena) zeros(n int) []float64 {
	v := a.take(n)
	clear(v)
	return v
}

func (a *arena) clone(v []float64) []float64 { return append(a.take(len(v))[:0], v...) }
