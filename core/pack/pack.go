// Package pack compresses a column of results without losing a bit. Along a sweep,
// a column is mostly smooth or constant, so the three values before each one predict
// its leading bytes. Packed columns are stored, so the format never changes:
//
//   - Take each value's 64 bits as an integer, and those before each frame of 1,024
//     values as 0. A value's residue is the third difference b[i] − 3b[i−1] + 3b[i−2] − b[i−3]
//     modulo 2⁶⁴, in the zigzag code of protocol buffers.
//   - A group is 8 values, or what is left at the end. Its width is the number of
//     half bytes, from 0 to 16, that its largest residue needs.
//   - A column is one byte for each group's width, and then each residue in that many
//     half bytes, the lowest first. Zeros fill the last byte.
package pack

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/phasescan/phasescan/core/vec"
)

const (
	group = 8
	frame = 1024
	// widest is the greatest width.
	widest = 16
	// reach is room for a word at any offset that a byte can hold, which spares the checks of bounds.
	reach = 256 + 16
)

// Column is packed values. Their number is kept elsewhere.
type Column []byte

func groups(n int) int { return (n + group - 1) / group }

// scratch holds buffers with room for values that do not compress.
var scratch = sync.Pool{New: func() any { return new(Column) }}

// Encode packs values.
func Encode(values []float64) Column {
	buffer := scratch.Get().(*Column)
	defer scratch.Put(buffer)
	end := groups(len(values))
	*buffer = slices.Grow((*buffer)[:0], end+end*8*group+reach)
	out := (*buffer)[:cap(*buffer)]
	var residues [frame]uint64
	for first := 0; first < len(values); first += frame {
		part := values[first:min(first+frame, len(values))]
		vec.Residues(residues[:len(part)], part)
		padded := residues[:group*groups(len(part))]
		clear(padded[len(part):])
		widths := out[first/group:][:groups(len(part))]
		end += trim(widths, out[end:], padded)
		end -= padding(widths, len(part))
	}
	return slices.Clone(out[:end])
}

// padding returns the bytes that the last group of n values lacks of a whole one.
func padding(widths []byte, n int) int {
	return (group*len(widths) - n) * int(widths[len(widths)-1]) / 2
}

// trim writes whole groups, and returns how much of out they take. A pair of residues fills
// whole bytes. The loops over pairs are written out, here and in decodeFrame, since the compiler does not unroll them.
func trim(widths, out []byte, residues []uint64) (size int) {
	for g := range widths {
		r, to := (*[group]uint64)(residues[g*group:]), (*[reach]byte)(out[size:])
		w := uint(bits.Len64(r[0]|r[1]|r[2]|r[3]|r[4]|r[5]|r[6]|r[7])+3) / 4
		shifted := uint64(1) << (4 * w)
		put := func(pair uint) {
			at := uint(uint8(pair * w))
			binary.LittleEndian.PutUint64(to[at:], r[2*pair]|r[2*pair+1]*shifted)
			if w > 8 {
				binary.LittleEndian.PutUint64(to[at+8:], r[2*pair+1]>>((64-4*w)%64))
			}
		}
		put(0)
		put(1)
		put(2)
		put(3)
		widths[g], size = byte(w), size+group/2*int(w)
	}
	return size
}

// Holds reports whether c is n values.
func (c Column) Holds(n int) bool {
	if n <= 0 || (n-1)/group >= len(c) {
		return n == 0 && len(c) == 0
	}
	widths := c[:groups(n)]
	size, valid := measure(widths)
	return valid && len(c) == len(widths)+size-padding(widths, n)
}

// measure returns the bytes that whole groups of these widths take, if all are valid. It reads eight at a time.
func measure(widths []byte) (size int, valid bool) {
	const ones = 0x0101010101010101
	var over uint64 // has a byte's top bit set by a width that is too great
	add := func(eight uint64) {
		over |= eight | (eight + (127-widest)*ones)
		size += group / 2 * int(eight*ones>>56)
	}
	for ; len(widths) >= 8; widths = widths[8:] {
		add(binary.LittleEndian.Uint64(widths))
	}
	for _, w := range widths {
		add(uint64(w))
	}
	return size, over&(128*ones) == 0
}

// Decode fills dst with the values from first on. The column holds n values.
// Each value before first costs about a fiftieth of one that is decoded.
func (c Column) Decode(dst []float64, first, n int) {
	start := first - first%frame
	widths := c[:groups(n)]
	skipped, _ := measure(widths[:start/group])
	in := c[len(widths)+skipped:]
	for ; len(dst) > 0; start += frame {
		if first == start && len(dst) >= frame {
			in = decodeFrame(dst[:frame], widths[start/group:], in)
			dst = dst[frame:]
		} else {
			part := make([]float64, frame)[:group*groups(min(frame, first-start+len(dst)))]
			in = decodeFrame(part, widths[start/group:], in)
			dst = dst[copy(dst, part[first-start:]):]
		}
		first = start + frame
	}
}

// Changes yields those of the column's n values that differ from the one before, and the first.
func (c Column) Changes(n int) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		widths, in := c[:groups(n)], c[groups(n):]
		var values [frame]float64
		var last uint64
		for start := 0; start < n; start += frame {
			count := min(frame, n-start)
			in = decodeFrame(values[:group*groups(count)], widths[start/group:], in)
			for i, x := range values[:count] {
				if b := math.Float64bits(x); b != last || start+i == 0 {
					if last = b; !yield(x) {
						return
					}
				}
			}
		}
	}
}

// decodeFrame fills whole groups, and returns the residues that follow them.
func decodeFrame(dst []float64, widths, in []byte) []byte {
	var d0, d1, d2 uint64 // the last value, and its first and second differences
	var padded [reach]byte
	for g, width := range widths[:len(dst)/group] {
		from, to, w := &padded, (*[group]float64)(dst[g*group:]), uint(width)
		if len(in) >= reach {
			from = (*[reach]byte)(in)
		} else if w > 0 {
			copy(from[:8*group], in)
		}
		mask := uint64(1)<<(4*w) - 1
		next := func(r uint64) float64 {
			d2 += r>>1 ^ -(r & 1)
			d1 += d2
			d0 += d1
			return math.Float64frombits(d0)
		}
		word := func(at uint) uint64 { return binary.LittleEndian.Uint64(from[uint8(at):]) }
		if w == 0 {
			to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7] = next(0), next(0), next(0), next(0), next(0), next(0), next(0), next(0)
			continue
		}
		half, shift := w/2, w%2*4
		to[0], to[1] = next(word(0)&mask), next(word(half)>>shift&mask)
		to[2], to[3] = next(word(w)&mask), next(word(w+half)>>shift&mask)
		to[4], to[5] = next(word(2*w)&mask), next(word(2*w+half)>>shift&mask)
		to[6], to[7] = next(word(3*w)&mask), next(word(3*w+half)>>shift&mask)
		in = in[min(group/2*int(w), len(in)):]
	}
	return in
}
