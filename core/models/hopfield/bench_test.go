package hopfield

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/phasescan/phasescan/core/solvers/parisi"
)

// BenchmarkBrokenSlice shows how the cost of a cold solve grows as T falls.
func BenchmarkBrokenSlice(b *testing.B) {
	for _, t := range []float64{0.3, 0.1, 1e-2, 1e-3, 1e-4, 0} {
		b.Run(fmt.Sprint("T=", t), func(b *testing.B) {
			d := dice{Rand: rand.New(rand.NewPCG(*seed, 1))}
			for b.Loop() {
				p := parisi.Problem{T: t, M: []float64{d.even(0, 0.6)}, Steps: parisi.Full}
				if _, err := solve(&d.solver, d.even(0.01, 0.2), p, tolerance(1e-9)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkDiagram is the mean cost of a point of the (α, T) phase diagram.
func BenchmarkDiagram(b *testing.B) {
	d := dice{Rand: rand.New(rand.NewPCG(*seed, 1))}
	for b.Loop() {
		if _, err := (landscapeKey{d.even(0, 0.16), d.even(0, 1.5), 1e-9, parisi.Full}).survey(&d.solver, true); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkCapacityAtZero(b *testing.B) {
	bench := newBench()
	for b.Loop() {
		if _, err := bench.try("hopfield-capacity T=0"); err != nil {
			b.Fatal(err)
		}
	}
}
