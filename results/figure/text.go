package figure

import (
	"image/color"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansitalic"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// Sizes of type, in points.
const (
	labelSize  = 12
	legendSize = 10.5
	tickSize   = 10
	// capHeight is the height of a digit, as a fraction of the size.
	capHeight = 0.7
	// em is the size at which glyphs are measured and outlined.
	em = fixed.Int26_6(2048 << 6)
)

// faces are parsed on first use, so that commands which draw nothing do not pay.
var faces = sync.OnceValue(func() map[bool]*sfnt.Font {
	all := map[bool]*sfnt.Font{}
	for _, italic := range []bool{false, true} {
		face, err := sfnt.Parse(fontFile(italic))
		if err != nil {
			panic(err) // The font is part of the binary.
		}
		all[italic] = face
	}
	return all
})

func fontFile(italic bool) []byte {
	if italic {
		return liberationsansitalic.TTF
	}
	return liberationsansregular.TTF
}

// run is text in one face and size. Rise lifts its baseline.
type run struct {
	text       string
	italic     bool
	size, rise float64
}

// glyphs calls visit with each glyph and its distance from the start, and returns the width. A missing glyph is a box.
func (r run) glyphs(visit func(face *sfnt.Font, glyph sfnt.GlyphIndex, x float64)) float64 {
	var buffer sfnt.Buffer
	face, x := faces()[r.italic], 0.0
	for _, c := range r.text {
		glyph, _ := face.GlyphIndex(&buffer, c)
		advance, _ := face.GlyphAdvance(&buffer, glyph, em, font.HintingNone)
		if visit != nil {
			visit(face, glyph, x)
		}
		x += r.size * float64(advance) / float64(em)
	}
	return x
}

// text is one line.
type text []run

var (
	// token is a script, a word, or any other character.
	token = regexp.MustCompile(`[_^]\{[^}]*\}|[_^]−?[\pL\pN]+|\p{Latin}+|.`)
	// scriptBase matches what a script may follow: a one-letter symbol or a power of ten. Other underscores belong to names.
	scriptBase = regexp.MustCompile(`(^|\P{Latin})\pL$|[)\d]$`)
)

// typeset follows the habits of print: one-letter symbols are italic, and α_c, q_{max} and 10^−3 have scripts.
func typeset(s string, size float64) text {
	const longest = 120 // characters, about the width of the widest figure
	if runes := []rune(s); len(runes) > longest {
		s = string(runes[:longest]) + "…"
	}
	// Scripts have about the size and the shifts that TeX gives them, as fractions of the size of the text.
	const scriptSize, subscriptDrop, superscriptRise = 0.72, 0.2, 0.38
	s = strings.Map(func(c rune) rune {
		if !unicode.IsPrint(c) || c > 0xffff {
			return ' '
		}
		return c
	}, s)
	var line text
	for _, span := range token.FindAllStringIndex(s, -1) {
		r := run{text: s[span[0]:span[1]], size: size}
		if mark := r.text[0]; len(r.text) > 1 && (mark == '_' || mark == '^') && scriptBase.MatchString(s[:span[0]]) {
			r.text, r.size, r.rise = strings.Trim(r.text[1:], "{}"), scriptSize*size, -subscriptDrop*size
			if mark == '^' {
				r.rise = superscriptRise * size
			}
		} else if letters := []rune(r.text); len(letters) == 1 {
			r.italic = unicode.Is(unicode.Latin, letters[0]) || unicode.IsLower(letters[0])
		}
		if n := len(line) - 1; n >= 0 && line[n].italic == r.italic && line[n].rise == r.rise {
			line[n].text += r.text
		} else {
			line = append(line, r)
		}
	}
	return line
}

func (t text) width() float64 {
	w := 0.0
	for _, r := range t {
		w += r.glyphs(nil)
	}
	return w
}

// Anchors of a line of text, as fractions of its width.
const (
	fromStart  = 0
	fromMiddle = 0.5
	fromEnd    = 1
)

// write puts the anchor of t, on its baseline, at a point.
func (f *Figure) write(t text, at point, anchor float64, upward bool, c color.NRGBA) {
	along := -anchor * t.width()
	for _, r := range t {
		start := point{X: at.X + along, Y: at.Y - r.rise}
		if upward {
			start = point{X: at.X - r.rise, Y: at.Y - along}
		}
		f.shapes = append(f.shapes, func(on canvas) { on.write(r, start, upward, c) })
		along += r.glyphs(nil)
	}
}

// caption returns the label of something with a name, and perhaps a symbol.
func caption(symbol, name string) string {
	if symbol != "" {
		return symbol
	}
	return strings.ReplaceAll(name, "_", " ")
}
