package figure

import (
	"bytes"
	"image"
	"image/color"
	"io"
	"strconv"
	"time"

	"codeberg.org/go-pdf/fpdf"
)

type pdfCanvas struct {
	doc      *fpdf.Fpdf
	pictures int
}

const pdfFont = "LiberationSans"

var pdfStyles = map[bool]string{false: "", true: "I"}

func newPDF(w, h float64) canvas {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: w, Ht: h}})
	for _, italic := range []bool{false, true} {
		// The library writes into the font's bytes.
		doc.AddUTF8FontFromBytes(pdfFont, pdfStyles[italic], bytes.Clone(fontFile(italic)))
	}
	doc.SetCreator("phasescan", false)
	// Otherwise the order of the fonts and the dates would differ each time that a figure is drawn.
	doc.SetCatalogSort(true)
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.AddPage()
	doc.SetLineJoinStyle("round")
	return &pdfCanvas{doc: doc}
}

func (c *pdfCanvas) draw(paths [][]point, with color.NRGBA, style string) {
	c.doc.SetFillColor(int(with.R), int(with.G), int(with.B))
	c.doc.SetDrawColor(int(with.R), int(with.G), int(with.B))
	if with.A < 0xff {
		c.doc.SetAlpha(float64(with.A)/0xff, "Normal")
		defer c.doc.SetAlpha(1, "Normal")
	}
	for _, path := range paths {
		c.doc.MoveTo(path[0].X, path[0].Y)
		for _, p := range path[1:] {
			c.doc.LineTo(p.X, p.Y)
		}
	}
	c.doc.DrawPath(style)
}

func (c *pdfCanvas) fill(loops [][]point, with color.NRGBA) { c.draw(loops, with, "F") }

func (c *pdfCanvas) stroke(paths [][]point, p pen) {
	c.doc.SetLineWidth(p.width)
	c.doc.SetDashPattern(p.dash, 0)
	c.draw(paths, p.color, "D")
}

func (c *pdfCanvas) write(r run, at point, upward bool, with color.NRGBA) {
	c.doc.SetFont(pdfFont, pdfStyles[r.italic], r.size)
	c.doc.SetTextColor(int(with.R), int(with.G), int(with.B))
	if upward {
		c.doc.TransformBegin()
		defer c.doc.TransformEnd()
		c.doc.TransformRotate(90, at.X, at.Y)
	}
	c.doc.Text(at.X, at.Y, r.text)
}

func (c *pdfCanvas) place(picture *image.RGBA, in box) {
	var encoded bytes.Buffer
	c.doc.SetError(encodePNG(&encoded, picture))
	c.pictures++
	name, options := strconv.Itoa(c.pictures), fpdf.ImageOptions{ImageType: "png"}
	c.doc.RegisterImageOptionsReader(name, options, &encoded)
	c.doc.ImageOptions(name, in.x, in.y, in.w, in.h, false, options, 0, "")
}

func (c *pdfCanvas) finish(w io.Writer) error { return c.doc.Output(w) }
