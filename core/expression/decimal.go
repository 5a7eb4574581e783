package expression

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// ErrNotDecimal marks text that does not have the form of a decimal number.
var ErrNotDecimal = errors.New("is not a decimal number")

// Decimal reads a plain decimal such as -0.25 or 1e-3. Other forms, such as 010 for eight, are refused.
func Decimal(text string) (float64, error) {
	x, err := strconv.ParseFloat(text, 64)
	digits := strings.TrimLeft(text, "+-")
	switch {
	case errors.Is(err, strconv.ErrSyntax) || strings.Trim(text, "0123456789+-.eE") != "" || strings.ContainsAny(text, "_xX"):
		return 0, fmt.Errorf("%.40s %w", text, ErrNotDecimal)
	case len(digits) > 1 && digits[0] == '0' && digits[1] >= '0' && digits[1] <= '9':
		return 0, fmt.Errorf("%.40s has a leading zero; write decimals with a point, as in 0.05, and no separator for thousands", text)
	case err == nil && x != 0:
		return x, nil
	}
	if mantissa, _, _ := strings.Cut(strings.ToLower(text), "e"); strings.ContainsAny(mantissa, "123456789") {
		return 0, fmt.Errorf("%.40s is beyond double precision", text)
	}
	return 0, nil // never −0
}
