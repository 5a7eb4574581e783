// Package cell formats the cells of the CSV files that users open.
package cell

import (
	"bytes"
	"math"
	"strconv"
	"strings"
)

// AppendReal appends the shortest decimal that reads back as x, and nothing for NaN. It always has
// a point or an exponent, since readers take a column that starts with 0 and 1 for whole numbers.
// Infinity is "inf", the one spelling that pandas, polars and R all know.
func AppendReal(dst []byte, x float64) []byte {
	switch {
	case math.IsNaN(x):
		return dst
	case math.IsInf(x, 1):
		return append(dst, "inf"...)
	case math.IsInf(x, -1):
		return append(dst, "-inf"...)
	}
	out := strconv.AppendFloat(dst, x, 'g', -1, 64)
	if x == math.Trunc(x) && bytes.IndexByte(out[len(dst):], 'e') < 0 {
		out = append(out, ".0"...)
	}
	return out
}

// Real returns what AppendReal appends.
func Real(x float64) string { return string(AppendReal(nil, x)) }

// Text returns s in a form that a spreadsheet does not take for a formula.
func Text(s string) string {
	if s == "" || !strings.ContainsRune("=+-@\t\r", rune(s[0])) {
		return s
	}
	if _, err := strconv.ParseFloat(s, 64); err == nil {
		return s
	}
	return "'" + s
}
