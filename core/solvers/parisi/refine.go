package parisi

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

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
