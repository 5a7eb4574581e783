package figure_test

import (
	"image/color"
	"math"
	"testing"

	"github.com/phasescan/phasescan/core/kernel"
	rt "github.com/phasescan/phasescan/internal/resulttest"
	"github.com/phasescan/phasescan/results/figure"
)

// band is a kernel whose phase is "in" between two values of x. If stated, its columns give those to the lines.
func band(stated bool, edges func(y float64) (lo, hi float64)) *kernel.Kernel {
	d := kernel.Description{
		Name: "band", Params: []kernel.Param{{Name: "x"}, {Name: "y"}},
		Columns: []kernel.Column{{Name: "lo"}, {Name: "hi"}, {Name: kernel.PhaseColumn, Type: kernel.Category, Levels: []string{"before", "in", "after"}}},
	}
	if stated {
		d.Lines = []kernel.Line{
			{Name: "lo", Column: "lo", At: "x", Between: [][2]string{{"before", "in"}}},
			{Name: "hi", Column: "hi", At: "x", Between: [][2]string{{"in", "after"}}},
		}
	}
	return rt.New(d, func(p kernel.Point, out *kernel.Result) error {
		lo, hi := edges(p[1].Number)
		out.Values[0], out.Values[1], out.Values[2] = lo, hi, 0
		if x := p[0].Number; x > lo && x < hi {
			out.Values[2] = 1
		} else if x >= hi && stated {
			out.Values[2] = 2
		}
		return nil
	})
}

// TestAPhaseThinnerThanTheGridIsFilled counts the pixels of a band that passes between most points of the grid.
func TestAPhaseThinnerThanTheGridIsFilled(t *testing.T) {
	edges := func(y float64) (lo, hi float64) { return 0.11 + 0.6*y, 0.11 + 0.6*y + 0.1 }
	for _, stated := range []bool{false, true} {
		f := draw(t, refined(t, rt.Sweep(t, band(stated, edges), rt.Range("x", 0, 1, 5), rt.Range("y", 0, 1, 5))), figure.Options{})
		drawn := picture(t, f)
		size := drawn.Bounds().Size()
		// The frame of the map is the extent of the pixels that have a point of the grid.
		left, right, top, bottom := size.X, 0, size.Y, 0
		for py := range size.Y {
			for px := range size.X {
				if _, ok := f.Locate((float64(px)+0.5)/float64(size.X), (float64(py)+0.5)/float64(size.Y)); ok {
					left, right, top, bottom = min(left, px), max(right, px), min(top, py), max(bottom, py)
				}
			}
		}
		at := func(x, y float64) color.Color {
			return drawn.At(left+int(math.Round(x*float64(right-left))), bottom-int(math.Round(y*float64(bottom-top))))
		}
		const margin = 0.015
		in := at(0.46, 0.5)
		for y := 0.02; y < 1; y += 0.02 {
			lo, hi := edges(y)
			if at(lo+margin, y) != in || at(hi-margin, y) != in || at(lo-margin, y) == in || at(hi+margin, y) == in {
				t.Errorf("stated %v: the band is not filled from %.3f to %.3f at y = %.2f", stated, lo, hi, y)
			}
		}
	}
}
