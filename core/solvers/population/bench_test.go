package population

import (
	"math/rand/v2"
	"testing"
)

// planted returns the model of q equal communities with mean degree c and second eigenvalue lambda.
func planted(q int, c, lambda float64) *Model {
	m := &Model{Sides: []Side{{Prior: make([]float64, q)}}, Uninformative: true, KS: c * lambda * lambda}
	fill(m.Sides[0].Prior, 1/float64(q))
	m.Rates, _ = matrix(q, q)
	for a, row := range m.Rates {
		fill(row, c*(1-lambda))
		row[a] += c * lambda * float64(q)
	}
	return m
}

func carryOn() error { return nil }

func BenchmarkUpdate(b *testing.B) {
	for _, c := range []struct {
		name    string
		model   *Model
		members int
	}{
		{"q=2,c=3", planted(2, 3, 0.7), 1e5},
		{"q=2,c=10", planted(2, 10, 0.4), 1e5},
		{"q=2,c=3,members=1e7", planted(2, 3, 0.7), 1e7},
		{"q=5,c=14", planted(5, 14, -0.25), 1e5},
	} {
		b.Run(c.name, func(b *testing.B) {
			d := newDynamics(c.model, c.members, carryOn, new([]float32))
			err := d.start(rand.NewPCG(1, 2), d.size())
			for err == nil && b.Loop() {
				_, err = d.sweep()
			}
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*d.size()*d.q), "ns/update")
		})
	}
}
