package sweepfile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/phasescan/phasescan/core/expression"
	"github.com/phasescan/phasescan/core/grid"
)

var errNotConstant = errors.New("a list or a range takes only constants; give a formula of other parameters alone, as in t=1-mu_scale")

// parseNumber reads a decimal, or arithmetic on constants.
func parseNumber(text string) (float64, error) {
	text = strings.ReplaceAll(strings.TrimSpace(text), "−", "-")
	x, err := expression.Decimal(text)
	if !errors.Is(err, expression.ErrNotDecimal) {
		return x, err
	}
	if err := checkArithmetic(text); err != nil {
		return 0, err
	}
	e, err := expression.Parse(text, func(string) (int, string, error) { return 0, "", errNotConstant })
	if err != nil {
		return 0, err
	}
	switch x = e.Eval(nil); {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return 0, fmt.Errorf("%.60s is not a finite number", text)
	case x == 0:
		return 0, nil // never −0
	}
	return x, nil
}

func isDecimal(text string) bool {
	_, err := expression.Decimal(strings.ReplaceAll(strings.TrimSpace(text), "−", "-"))
	return err == nil
}

var (
	arithmetic = regexp.MustCompile(`(?i)[*/^(×π]|.[-+−]|\bpi\b`)
	dashed     = regexp.MustCompile(`^(-?[\d.]+(?:[eE]-?\d+)?) *- *([\d.]+(?:[eE]-?\d+)?)$`)
)

// checkArithmetic refuses text that is no decimal and is not meant as arithmetic either, and says what it may mean.
func checkArithmetic(text string) error {
	if ends := dashed.FindStringSubmatch(text); ends != nil {
		from, _ := expression.Decimal(ends[1])
		if to, _ := expression.Decimal(ends[2]); from < to {
			return fmt.Errorf("%.60s could be a range or a difference; write %s..%s:COUNT or (%[1]s)", text, grid.FormatNumber(from), grid.FormatNumber(to))
		}
	}
	if arithmetic.MatchString(text) && !strings.ContainsAny(text, ":;") && !strings.Contains(text, "..") && len(grid.SplitItems(text)) == 1 && !spaced.MatchString(text) {
		return nil
	}
	text = fmt.Sprintf("%.60s", text)
	parts := strings.Split(text, ":")
	switch {
	case text == "":
		return errors.New("a number is missing; look for a stray comma, or a space after one")
	case strings.Contains(text, ".."):
		return fmt.Errorf("the range %s cannot stand here; give a number", text)
	case len(parts) == 3:
		return fmt.Errorf("MATLAB and NumPy read %s differently; write %[2]s..%[4]s:step=%[3]s (MATLAB's meaning) or %[2]s..%[3]s:step=%[4]s (NumPy's, but with both ends)",
			text, parts[0], parts[1], parts[2])
	case len(parts) == 2:
		return fmt.Errorf("write the range %s as %[2]s..%[3]s:COUNT or %[2]s..%[3]s:step=STEP", text, parts[0], parts[1])
	case strings.Count(text, ",") == 1 && !strings.ContainsAny(text, ". "):
		return fmt.Errorf("%s could be one number or two; write %s or [%s]", text, strings.Replace(text, ",", ".", 1), strings.Replace(text, ",", ", ", 1))
	case strings.ContainsAny(text, ",; "):
		values := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",; ", r) })
		return fmt.Errorf("%q is not one number; a list takes brackets and commas, as in [%s]", text, strings.Join(values, ", "))
	}
	return fmt.Errorf("%q is not a number; write a decimal such as 0.25 or 1e-3, or a range such as 0..1:11", text)
}

// spaced matches a list with spaces for commas, such as "1 -1", which would otherwise be a difference.
var spaced = regexp.MustCompile(`^[-+]?[\d.][\d.eE+-]*( +[-+]?[\d.][\d.eE+-]*)+$`)
