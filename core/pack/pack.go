// Package pack compresses a column of results without losing a bit. Along a sweep,
// a column is mostly smooth or constant, so the three values before each one predict
// its leading bytes. Packed columns are stored, so the format never changes:
//
//   - Take each value's 64 bits as an integer, and those before each frame of 1,024
//     values as 0. A value's residual is the third difference b[i] − 3b[i−1] + 3b[i−2] − b[i−3]
//     modulo 2⁶⁴, in the zigzag code of protocol buffers.
//   - A group is 8 values, or what is left at the end. Its width is the number of
//     half bytes, from 0 to 16, that its largest residual needs.
//   - A column is one byte for each group's width, and then each residual in that many
//     half bytes, the lowest first. Zeros fill the last byte.
package pack

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"
)

// The constants of the format.
const (
	group    = 8
	frame    = 1024
	maxWidth = 16
)

// Column is packed values. Their number is kept elsewhere.
type Column []byte

// groupBytes holds a group's residuals, with room to load or store 64 bits at the start of each.
// A residual that starts in the middle of a byte has an odd width, so it too fits in 64 bits.
type groupBytes [group * maxWidth / 2]byte

func groups(n int) int { return (n + group - 1) / group }

// size returns the bytes that n residuals of this width take.
func size(n int, width byte) int { return (n*int(width) + 1) / 2 }

// Encode packs values.
func Encode(values []float64) Column {
	out := make(Column, groups(len(values)), groups(len(values))+size(len(values), maxWidth))
	var b1, b2, b3 uint64
	for g := range groups(len(values)) {
		if g*group%frame == 0 {
			b1, b2, b3 = 0, 0, 0
		}
		part := values[g*group : min((g+1)*group, len(values))]
		var residuals [group]uint64
		var union uint64
		for i, x := range part {
			b := math.Float64bits(x)
			d := b - 3*b1 + 3*b2 - b3
			residuals[i] = d<<1 ^ -(d >> 63)
			union |= residuals[i]
			b1, b2, b3 = b, b1, b2
		}
		width := uint(bits.Len64(union)+3) / 4
		var packed groupBytes
		for i, r := range residuals {
			at := uint(i) * width
			binary.LittleEndian.PutUint64(packed[at/2:], uint64(packed[at/2])|r<<(at%2*4))
		}
		out[g] = byte(width)
		out = append(out, packed[:size(len(part), byte(width))]...)
	}
	return slices.Clone(out) // without the spare room
}

// Holds reports whether c is n values.
func (c Column) Holds(n int) bool {
	if n <= 0 || (n-1)/group >= len(c) {
		return n == 0 && len(c) == 0
	}
	widths := c[:groups(n)]
	total := len(widths)
	for g, width := range widths {
		total += size(min(group, n-g*group), width)
	}
	return len(c) == total && slices.Max(widths) <= maxWidth
}

// Decode fills dst with the values from first on. The column holds n values.
func (c Column) Decode(dst []float64, first, n int) {
	for start, values := range c.frames(first, first+len(dst), n) {
		dst = dst[copy(dst, values[max(first-start, 0):]):]
	}
}

// Changes yields those of the column's n values that differ from the one before, and the first.
func (c Column) Changes(n int) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		var last uint64
		for start, values := range c.frames(0, n, n) {
			for i, x := range values {
				if b := math.Float64bits(x); b != last || start+i == 0 {
					if last = b; !yield(x) {
						return
					}
				}
			}
		}
	}
}

// frames yields the position and the values of each frame that holds any from first up to end, and none after end.
func (c Column) frames(first, end, n int) iter.Seq2[int, []float64] {
	return func(yield func(int, []float64) bool) {
		start := first - first%frame
		widths, in := c[:groups(n)], c[groups(n):]
		for _, width := range widths[:start/group] {
			in = in[size(group, width):]
		}
		var values [frame]float64
		for ; start < end; start += frame {
			count := min(frame, end-start)
			in = decodeFrame(&values, widths[start/group:][:groups(count)], in)
			if !yield(start, values[:count]) {
				return
			}
		}
	}
}

// decodeFrame decodes a group for each width, and returns the residuals that follow them.
func decodeFrame(values *[frame]float64, widths, in []byte) []byte {
	var d0, d1, d2 uint64 // the last value, and its first and second differences
	var packed groupBytes
	for g, width := range widths {
		in = in[copy(packed[:size(group, width)], in):]
		mask := uint64(1)<<(4*width) - 1
		for i := range group {
			at := uint(i) * uint(width)
			r := binary.LittleEndian.Uint64(packed[at/2:]) >> (at % 2 * 4) & mask
			d2 += r>>1 ^ -(r & 1)
			d1 += d2
			d0 += d1
			values[g*group+i] = math.Float64frombits(d0)
		}
	}
	return in
}
