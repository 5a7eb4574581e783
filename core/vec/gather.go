package vec

//go:generate go run -C gen . gather

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// Sampler draws the rows of a table that consists of groups of one size. It runs Width streams of
// xoshiro128++ (Blackman and Vigna, "Scrambled linear pseudorandom number generators", arXiv:1805.01407).
type Sampler struct{ state [4 * Width]uint32 }

// Seed starts the streams.
func (s *Sampler) Seed(source rand.Source) {
	for i := range s.state {
		s.state[i] = uint32(source.Uint64() >> 32)
	}
}

// Boundary is what Draw needs to know of a cumulative probability.
func Boundary(cumulative float64) int32 {
	return int32(min(max(math.Round(cumulative*(1<<32))-1, 0), math.MaxUint32) + math.MinInt32)
}

// golden is 2³² over the golden ratio. A random number and its product with this fill the square evenly,
// so that one number chooses both the group and the row. The generator repeats it.
const golden = 0x9e3779b9

// Draw sets each of dst to group·size plus a uniform number below size. The boundaries lie between the groups.
func (s *Sampler) Draw(dst []uint32, boundaries []int32, size uint32) {
	if lanes > 1 {
		drawAVX2(dst, s.state[:], boundaries, size)
		return
	}
	for lane := range Width {
		state := s.state[lane:]
		a, b, c, d := state[0], state[Width], state[2*Width], state[3*Width]
		for i := lane; i < len(dst); i += Width {
			random := bits.RotateLeft32(a+d, 7) + a
			c, d = c^a, d^b
			a, b, c, d = a^d, b^c, c^b<<9, bits.RotateLeft32(d, 11)
			passed := int64(0)
			for _, boundary := range boundaries {
				passed -= (int64(boundary) - int64(int32(random))) >> 63
			}
			dst[i] = uint32(passed)*size + uint32(uint64(random*golden)*uint64(size)>>32)
		}
		state[0], state[Width], state[2*Width], state[3*Width] = a, b, c, d
	}
}

// Lookahead is how many picks ahead AddRows asks for a row, which hides a miss in the core's own caches. The generator repeats it.
const Lookahead = 32

// AddRows adds rows of a table to rows of dst. Row r is the Width numbers from table[r·stride], or from dst[r·Width].
// For each i in turn, it takes the next counts[i] of picks, and adds those rows, each plus shift, to row slots[i] of dst.
// Picks must go on, with any numbers, for Lookahead more than are taken. The vector form checks no index.
func AddRows(dst, table []float32, stride int, picks, counts, slots []uint32, shift *[Width]float32) {
	slots = slots[:len(counts)]
	if lanes > 1 {
		addRowsAVX2(dst, table, stride, picks, counts, slots, shift[:])
		return
	}
	for i, count := range counts {
		// Single variables stay in registers, which an array does not.
		n := float32(count)
		s0, s1, s2, s3 := float32(n*shift[0]), float32(n*shift[1]), float32(n*shift[2]), float32(n*shift[3])
		s4, s5, s6, s7 := float32(n*shift[4]), float32(n*shift[5]), float32(n*shift[6]), float32(n*shift[7])
		for _, pick := range picks[:count] {
			r := (*[Width]float32)(table[int(pick)*stride:])
			s0, s1, s2, s3, s4, s5, s6, s7 = s0+r[0], s1+r[1], s2+r[2], s3+r[3], s4+r[4], s5+r[5], s6+r[6], s7+r[7]
		}
		r := (*[Width]float32)(dst[int(slots[i])*Width:])
		r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7] = s0+r[0], s1+r[1], s2+r[2], s3+r[3], s4+r[4], s5+r[5], s6+r[6], s7+r[7]
		picks = picks[count:]
	}
}

// ToBlock transposes width rows of Width numbers into a block of Width rows.
func ToBlock(block, rows []float32, width int) {
	transpose(block[:Width*width], width, Width, rows[:Width*width], Width, Width*Width, width/Width)
}

// FromBlock transposes a block of Width rows into rows of a table that lie stride apart. It writes
// them in order, so that a stride below Width keeps that many numbers of each.
func FromBlock(table []float32, stride int, block []float32, width int) {
	transpose(table[:(width-1)*stride+Width], stride, Width*stride, block[:Width*width], width, Width, width/Width)
}

// transpose copies square tiles. A stride is the distance between the rows of a tile, and a step that between tiles.
func transpose(dst []float32, dstStride, dstStep int, src []float32, srcStride, srcStep, tiles int) {
	if lanes > 1 {
		transposeAVX2(dst, dstStride, dstStep, src, srcStride, srcStep, tiles)
		return
	}
	for tile := range tiles {
		for i := range Width {
			r, c := (*[Width]float32)(dst[tile*dstStep+i*dstStride:]), src[tile*srcStep+i:]
			r[0], r[1], r[2], r[3] = c[0], c[srcStride], c[2*srcStride], c[3*srcStride]
			r[4], r[5], r[6], r[7] = c[4*srcStride], c[5*srcStride], c[6*srcStride], c[7*srcStride]
		}
	}
}
