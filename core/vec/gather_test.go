package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSamplerDrawsEachRowAtItsRate(t *testing.T) {
	sameBits(t, func(t *testing.T, random *rand.Rand) []uint32 {
		const size, draws = 7, 1 << 18
		var s Sampler
		s.Seed(random)
		chances, picks := []float64{0, 0.25, 0.01, 0.74, 0}, make([]uint32, draws)
		for part := range slices.Chunk(picks, 1<<10) {
			s.Draw(part, []int32{Boundary(0), Boundary(0.25), Boundary(0.26), Boundary(1)}, size)
		}
		counts := make([]float64, len(chances)*size)
		for _, pick := range picks {
			counts[pick]++
		}
		for row, count := range counts {
			want := draws * chances[row/size] / size
			near(t, "count", count, want, 4*math.Sqrt(want))
		}
		return picks
	})
}

func TestAddRows(t *testing.T) {
	sameBits(t, func(t *testing.T, random *rand.Rand) []float32 {
		const stride = 3
		table, before := singles(4*stride+Width, random.Float64), singles(3*Width, random.Float64)
		dst, shift := slices.Clone(before), [Width]float32(singles(Width, random.Float64))
		AddRows(dst, table, stride, append([]uint32{4, 0, 4, 2}, make([]uint32, Lookahead)...), []uint32{3, 0, 1}, []uint32{2, 1, 0}, &shift)
		for i := range Width {
			for row, want := range []float32{table[2*stride+i] + shift[i], 0, 2*table[4*stride+i] + table[i] + 3*shift[i]} {
				near(t, "sum", float64(dst[row*Width+i]), float64(before[row*Width+i]+want), 2e-6)
			}
		}
		return dst
	})
}

func TestTransposing(t *testing.T) {
	eachWidth(t, func(t *testing.T, random *rand.Rand) {
		const width = 3 * Width
		rows, block := singles(width*Width, random.Float64), make([]float32, Width*width)
		ToBlock(block, rows, width)
		for _, stride := range []int{2, 5, 8, 11} {
			table := make([]float32, width*stride+Width)
			FromBlock(table, stride, block, width)
			for i := range width {
				for j := range min(stride, Width) {
					if want := rows[i*Width+j]; block[j*width+i] != want || table[i*stride+j] != want {
						t.Fatalf("stride %d: entry %d of row %d is misplaced", stride, j, i)
					}
				}
			}
		}
	})
}
