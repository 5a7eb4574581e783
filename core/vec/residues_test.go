package vec

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"
)

func TestResiduesMatchTheirDefinition(t *testing.T) {
	eachWidth(t, func(t *testing.T, random *rand.Rand) {
		for n := range 70 {
			src := guarded(t, n, func() float64 { return math.Float64frombits(random.Uint64()) })
			dst, want := make([]uint64, n+Width), make([]int64, n+Width)
			Residues(dst[:n], src)
			for i, x := range src {
				want[i] = int64(math.Float64bits(x))
			}
			for range 3 {
				for i := n - 1; i > 0; i-- {
					want[i] -= want[i-1]
				}
			}
			for i, r := range dst {
				if got, _ := binary.Varint(binary.AppendUvarint(nil, r)); got != want[i] {
					t.Fatalf("residue %d of %d is %d, want %d", i, n, got, want[i])
				}
			}
		}
	})
}
