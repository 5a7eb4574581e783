package figure

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/color"
	"io"
	"math"
	"strconv"
	"strings"
)

type svgCanvas struct {
	out []byte
	err error
}

func newSVG(w, h float64) canvas {
	return &svgCanvas{out: fmt.Appendf(nil, `<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="%gpt" height="%gpt" viewBox="0 0 %[1]g %[2]g" `+
		`font-family="Liberation Sans, Arial, Helvetica, sans-serif" stroke-linejoin="round" xml:space="preserve">
<rect width="100%%" height="100%%" fill="#ffffff"/>`+"\n", w, h)}
}

func (c *svgCanvas) path(paths [][]point) {
	c.out = append(c.out, `<path d="`...)
	for _, path := range paths {
		command := byte('M')
		for _, p := range path {
			c.out = strconv.AppendFloat(append(c.out, command), math.Round(100*p.X)/100, 'f', -1, 64)
			c.out = strconv.AppendFloat(append(c.out, ','), math.Round(100*p.Y)/100, 'f', -1, 64)
			command = ' '
		}
	}
	c.out = append(c.out, '"')
}

func (c *svgCanvas) paint(attribute string, with color.NRGBA) {
	c.out = fmt.Appendf(c.out, ` %s="#%02x%02x%02x"`, attribute, with.R, with.G, with.B)
	if with.A < 0xff {
		c.out = fmt.Appendf(c.out, ` %s-opacity="%.2f"`, attribute, float64(with.A)/0xff)
	}
}

func (c *svgCanvas) fill(loops [][]point, with color.NRGBA) {
	c.path(loops)
	c.paint("fill", with)
	c.out = append(c.out, "/>\n"...)
}

func (c *svgCanvas) stroke(paths [][]point, p pen) {
	c.path(paths)
	c.paint("stroke", p.color)
	if len(p.dash) > 0 {
		c.out = fmt.Appendf(c.out, ` stroke-dasharray="%s"`, strings.Trim(fmt.Sprint(p.dash), "[]"))
	}
	c.out = fmt.Appendf(c.out, ` stroke-width="%g" fill="none"/>`+"\n", p.width)
}

func (c *svgCanvas) write(r run, at point, upward bool, with color.NRGBA) {
	c.out = fmt.Appendf(c.out, `<text x="%.2f" y="%.2f" font-size="%.4g"`, at.X, at.Y, r.size)
	if upward {
		c.out = fmt.Appendf(c.out, ` transform="rotate(-90 %.2f %.2f)"`, at.X, at.Y)
	}
	if r.italic {
		c.out = append(c.out, ` font-style="italic"`...)
	}
	c.paint("fill", with)
	c.out = fmt.Appendf(c.out, ">%s</text>\n", html.EscapeString(r.text))
}

func (c *svgCanvas) place(picture *image.RGBA, in box) {
	var encoded bytes.Buffer
	if err := encodePNG(&encoded, picture); err != nil {
		c.err = err
	}
	c.out = fmt.Appendf(c.out, `<image x="%g" y="%g" width="%g" height="%g" preserveAspectRatio="none" xlink:href="data:image/png;base64,`, in.x, in.y, in.w, in.h)
	c.out = append(base64.StdEncoding.AppendEncode(c.out, encoded.Bytes()), "\"/>\n"...)
}

func (c *svgCanvas) finish(w io.Writer) error {
	if c.err == nil {
		_, c.err = w.Write(append(c.out, "</svg>\n"...))
	}
	return c.err
}
