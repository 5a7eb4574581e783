package population

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func BenchmarkUpdate(b *testing.B) {
	for _, c := range []struct {
		q              int
		degree, lambda float64
		members        int
	}{
		{2, 3, 0.7, 1e5}, {2, 10, 0.4, 1e5}, {2, 100, 0.15, 1e5}, {2, 3, 0.7, 1e7},
		{5, 13, -0.25, DefaultMembers}, {5, 13, -0.25, 1e5}, {10, 40, -0.11, 1e5}, {32, 10, 0.5, 1e5},
	} {
		b.Run(fmt.Sprintf("q=%d,c=%g,members=%d", c.q, c.degree, c.members), func(b *testing.B) {
			d := newDynamics(newPath(potts(c.q, c.lambda)), c.members, rand.NewPCG(1, 2), nil, new([]float32))
			err := d.start(1)
			for err == nil && b.Loop() {
				_, err = d.sweep(c.degree)
			}
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*d.members()), "ns/update")
		})
	}
}
