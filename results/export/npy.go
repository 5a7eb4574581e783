package export

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"
)

// NumPy's names for the types of our arrays.
const (
	npyFloat = "<f8"
	npyInt   = "<i8"
	npyCode  = "<i4"
)

// npyHeader starts a .npy file, version 1.0. Go's libraries write only whole arrays from memory.
func npyHeader(dtype string, shape ...int64) []byte {
	const magic, alignment = "\x93NUMPY\x01\x00", 64
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (", dtype)
	for _, n := range shape {
		text += fmt.Sprintf("%d,", n)
	}
	text += "), }"
	text += strings.Repeat(" ", alignment-1-(len(magic)+2+len(text))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(text))), text...)
}

// npyStrings returns a whole .npy file of text.
func npyStrings(texts []string, shape ...int64) []byte {
	width := 1
	for _, text := range texts {
		width = max(width, utf8.RuneCountInString(text))
	}
	out := npyHeader(fmt.Sprintf("<U%d", width), shape...)
	for _, text := range texts {
		runes := make([]rune, width)
		copy(runes, []rune(text))
		for _, r := range runes {
			out = binary.LittleEndian.AppendUint32(out, uint32(r))
		}
	}
	return out
}

func npyType(k kind) string {
	return map[kind]string{number: npyFloat, flag: npyFloat, integer: npyInt, category: npyCode}[k]
}

// npySize returns the bytes of a cell.
func npySize(k kind) int64 {
	if k == category {
		return 4
	}
	return 8
}

// appendNpy appends cells of f as npyType says. A missing category is one past the last level.
func appendNpy(out []byte, f *field, cells []float64) []byte {
	switch f.kind {
	case number, flag:
		for _, x := range cells {
			out = binary.LittleEndian.AppendUint64(out, math.Float64bits(x))
		}
	case integer:
		for _, x := range cells {
			out = binary.LittleEndian.AppendUint64(out, uint64(int64(x)))
		}
	case category:
		for _, x := range cells {
			if math.IsNaN(x) {
				x = float64(len(f.levels))
			}
			out = binary.LittleEndian.AppendUint32(out, uint32(x))
		}
	}
	return out
}
