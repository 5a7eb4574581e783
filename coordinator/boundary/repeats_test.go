package boundary_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
	rt "github.com/phasescan/phasescan/internal/resulttest"
)

const (
	sampleNoise   = 0.1
	meanThreshold = 1.037
)

// sampled has a signal that crosses zero at meanThreshold. Its noise is new at each point, or else quenched: the same all along x.
func sampled(quenched bool, phase kernel.Column, lines ...kernel.Line) *kernel.Kernel {
	return rt.New(kernel.Description{
		Name: "sampled", Params: []kernel.Param{{Name: "x"}, {Name: "seed", Shape: kernel.Integer}},
		Columns: []kernel.Column{{Name: "signal"}, phase}, Lines: lines,
	}, func(p kernel.Point, out *kernel.Result) error {
		stream := math.Float64bits(p[0].Number)
		if quenched {
			stream = 1
		}
		out.Values[0] = p[0].Number - meanThreshold + sampleNoise*rand.New(rand.NewPCG(uint64(p[1].Number), stream)).NormFloat64()
		if out.Values[1] = 0; out.Values[0] > 0 {
			out.Values[1] = 1
		}
		return nil
	})
}

func TestRepeatsGiveOneThresholdThatCoversTheTruth(t *testing.T) {
	const runs = 200
	words := kernel.Column{Name: kernel.PhaseColumn, Type: kernel.Category, Levels: []string{"low", "high"}}
	onset := kernel.Line{Name: "onset", Column: "signal", Between: [][2]string{{"low", "high"}}}
	for _, c := range []struct {
		name    string
		kernel  *kernel.Kernel
		repeats []int64
	}{
		{"words", sampled(false, words), []int64{1, 2, 3, 4, 5, 8, 20, 60}},
		{"indicator", sampled(false, words, onset), []int64{2, 4, 8, 20}},
		{"numbered", sampled(false, kernel.Column{Name: kernel.PhaseColumn}), []int64{4, 20}},
		{"quenched words", sampled(true, words), []int64{3, 4, 5, 8, 20}},
		{"quenched indicator", sampled(true, words, onset), []int64{3, 4, 8, 20}},
	} {
		for _, repeat := range c.repeats {
			covered, single, width, points := 0, 0, 0.0, 0
			for seed := range runs {
				spec := grid.Spec{Fixed: []grid.Setting{{Name: "seed", Value: kernel.Num(float64(seed))}}, Axes: []grid.Axis{rt.Range("x", 0, 2, 11)}, Repeat: repeat}
				r := rt.Start(t, c.kernel, spec).Finish(t)
				if curves := r.Refine(t); len(curves) == 1 {
					v := curves[0].Vertices[0]
					if single, width, points = single+1, width+v.Error, points+r.Extra; math.Abs(v.Point[0].Number-meanThreshold) <= v.Error {
						covered++
					}
				}
			}
			report := fmt.Sprintf("%s, %d repeats: %d covered and %d single of %d, mean error %.2g, mean points %d", c.name, repeat, covered, single, runs, width/runs, points/runs)
			if t.Log(report); covered < runs*96/100 || single < runs || width/runs > 9*sampleNoise/math.Sqrt(float64(repeat)) {
				t.Error("that is not good enough")
			}
		}
	}
}
