package figure

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"

	"git.sr.ht/~sbinet/gg"
	"golang.org/x/image/font/sfnt"
)

// density is the pixels in a point of a PNG, and of a picture inside any format: 180 an inch.
const density = 2.5

func pixels(points float64) int { return int(math.Round(points * density)) }

type pngCanvas struct {
	image *image.RGBA
	gg    *gg.Context
}

func newPNG(w, h float64) canvas {
	across, down := pixels(w), pixels(h)
	c := &pngCanvas{image: &image.RGBA{Pix: bytes.Repeat([]byte{0xff}, 4*across*down), Stride: 4 * across, Rect: image.Rect(0, 0, across, down)}}
	c.gg = gg.NewContextForRGBA(c.image)
	c.gg.Scale(density, density)
	c.gg.SetLineCapButt()
	return c
}

func (c *pngCanvas) trace(paths [][]point) {
	for _, path := range paths {
		c.gg.MoveTo(path[0].X, path[0].Y)
		last := path[0]
		for _, p := range path[1:] {
			// The stroker works in 1/64 pixels, and gives a very short step a false direction.
			const minStep = 0.1 // in points
			if p.Distance(last) > minStep {
				c.gg.LineTo(p.X, p.Y)
				last = p
			}
		}
	}
}

func (c *pngCanvas) fill(loops [][]point, with color.NRGBA) {
	c.trace(loops)
	c.gg.SetColor(with)
	c.gg.Fill()
}

func (c *pngCanvas) stroke(paths [][]point, p pen) {
	dashes := make([]float64, len(p.dash))
	for i, d := range p.dash {
		dashes[i] = d * density
	}
	c.gg.SetColor(p.color)
	c.gg.SetLineWidth(p.width * density)
	c.gg.SetDash(dashes...)
	// For each pixel that an outline meets, the rasteriser searches a list of those met before in the same
	// row. Jagged curves and dense bars would take quadratic time, so they are stroked a piece at a time.
	const maxTravel = 2000 // points up and down in one piece: several times a panel's height
	travel := 0.0
	for _, path := range paths {
		first, passed := 0, 0.0
		for i := 1; i < len(path); i++ {
			if travel += math.Abs(path[i].Y - path[i-1].Y); travel < maxTravel || i == len(path)-1 {
				continue
			}
			c.trace([][]point{path[first : i+1]})
			c.gg.Stroke()
			// The next piece starts one step back, so that it has the join between the two.
			for travel = 0; first < i-1; first++ {
				passed += path[first].Distance(path[first+1])
			}
			c.gg.SetDashOffset(passed * density)
		}
		c.trace([][]point{path[first:]})
		if first > 0 || travel >= maxTravel {
			c.gg.Stroke()
			c.gg.SetDashOffset(0)
			travel = 0
		}
	}
	c.gg.Stroke()
}

func (c *pngCanvas) write(r run, at point, upward bool, with color.NRGBA) {
	c.gg.Push()
	defer c.gg.Pop()
	c.gg.Translate(at.X, at.Y)
	if upward {
		c.gg.Rotate(-math.Pi / 2)
	}
	var buffer sfnt.Buffer
	r.glyphs(func(face *sfnt.Font, glyph sfnt.GlyphIndex, offset float64) {
		outline, _ := face.LoadGlyph(&buffer, glyph, em, nil)
		for _, s := range outline {
			var p [3]point
			for i, arg := range s.Args {
				p[i] = point{X: offset + r.size*float64(arg.X)/float64(em), Y: r.size * float64(arg.Y) / float64(em)}
			}
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				c.gg.MoveTo(p[0].X, p[0].Y)
			case sfnt.SegmentOpLineTo:
				c.gg.LineTo(p[0].X, p[0].Y)
			case sfnt.SegmentOpQuadTo:
				c.gg.QuadraticTo(p[0].X, p[0].Y, p[1].X, p[1].Y)
			case sfnt.SegmentOpCubeTo:
				c.gg.CubicTo(p[0].X, p[0].Y, p[1].X, p[1].Y, p[2].X, p[2].Y)
			}
		}
	})
	c.gg.SetColor(with)
	c.gg.Fill()
}

func (c *pngCanvas) place(picture *image.RGBA, in box) {
	draw.Draw(c.image, picture.Rect.Add(image.Pt(pixels(in.x), pixels(in.y))), picture, image.Point{}, draw.Src)
}

func (c *pngCanvas) finish(w io.Writer) error { return encodePNG(w, c.image) }

func encodePNG(w io.Writer, picture image.Image) error {
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, picture)
}
