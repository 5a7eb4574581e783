package figure

import (
	"image/color"

	"github.com/phasescan/phasescan/core/table"
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

func translucent(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(0xff * opacity)
	return c
}

func mix(a, b color.NRGBA, t float64) color.NRGBA {
	part := func(a, b uint8) uint8 { return uint8(float64(a) + t*(float64(b)-float64(a)) + 0.5) }
	return color.NRGBA{part(a.R, b.R), part(a.G, b.G), part(a.B, b.B), 0xff}
}

var (
	white = rgb(0xffffff)
	ink   = rgb(0x1a1a1a)
	muted = rgb(0x5c5c5c)
	// unresolvedColor is a grey between those of outside and failed points.
	unresolvedColor = rgb(0x9a9a9a)

	// The palettes are safe for colour-blind readers. Regions follow Paul Tol's light
	// scheme, curves that of Okabe and Ito, and the ramp is viridis.
	regionColors = []uint32{0xfaf3cb, 0xf4b296, 0xbfe5f8, 0x6fa5db, 0x44bb99, 0xffaabb, 0xbbcc33, 0xaa77bb, 0x888800}
	curveColors  = []uint32{0x0072b2, 0x009e73, 0xe69f00, 0xd55e00, 0xcc79a7, 0x1a1a1a}
	rampColors   = []uint32{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725}

	// dashes tell a kernel's lines apart in print.
	dashes = [][]float64{nil, {6, 2.5}, {1.5, 2}, {7, 2, 1.5, 2}, {3, 2}, {7, 2, 1.5, 2, 1.5, 2}}
	// otherLineColor is for lines that change no phase.
	otherLineColor = rgb(0x7a1048)
)

// gaps are the ways in which a point has no value, by status.
var gaps = [...]struct {
	name  string
	color color.NRGBA
}{
	table.OK:      {"no value", rgb(0xf3eee8)},
	table.Outside: {"outside the domain", rgb(0xd9d9d9)},
	table.Failed:  {"failed", rgb(0xb00020)},
	table.Pending: {"pending", white},
}

// ramp maps 0 to 1 onto the colours of a heat map.
func ramp(t float64) color.NRGBA {
	t = min(max(t, 0), 1) * float64(len(rampColors)-1)
	i := min(int(t), len(rampColors)-2)
	return mix(rgb(rampColors[i]), rgb(rampColors[i+1]), t-float64(i))
}

// regionColor darkens the palette each time that it is used up.
func regionColor(level int) color.NRGBA {
	round := float64(level / len(regionColors))
	return mix(rgb(regionColors[level%len(regionColors)]), ink, round/(round+2))
}

// curvePen is for curve i of n.
func curvePen(i, n int) pen {
	if n > len(curveColors) {
		const lightest = 0.88 // the yellow end of the ramp is too faint for a line on white
		return pen{color: ramp(lightest * float64(i) / float64(n-1)), width: 1.4}
	}
	return pen{color: rgb(curveColors[i]), width: 1.5}
}
