// Package cell spells the cells of the CSV files that users open.
package cell

import (
	"math"
	"strconv"
	"strings"
)

// AppendNumber appends the shortest decimal that reads back as x, and nothing for NaN.
func AppendNumber(dst []byte, x float64) []byte {
	switch {
	case math.IsNaN(x):
		return dst
	case math.IsInf(x, 1):
		return append(dst, "inf"...)
	case math.IsInf(x, -1):
		return append(dst, "-inf"...)
	}
	return strconv.AppendFloat(dst, x, 'g', -1, 64)
}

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
