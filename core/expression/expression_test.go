package expression_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/phasescan/phasescan/core/expression"
	"github.com/phasescan/phasescan/core/kernel"
)

var point = kernel.Point{kernel.Num(2), kernel.Num(3)}

func lookup(name string) (int, string, error) {
	if i := slices.Index([]string{"x", "y"}, strings.ToLower(name)); i >= 0 {
		return i, strings.ToLower(name), nil
	}
	return 0, "", fmt.Errorf("unknown name %s", name)
}

func ExampleParse() {
	e, _ := expression.Parse("1 + 2 * X**y", lookup)
	fmt.Println(e.Text, e.Eval(point))
	// Output: 1+2*x^y 17
}

func TestValuesAreThoseOfPython(t *testing.T) {
	for text, want := range map[string]float64{
		"1/3": 1.0 / 3, "-pi": -math.Pi, "2*π": 2 * math.Pi, "1-x-y": -4, "12/x/y": 2, "x - -y": 5, "+x": 2, "- -x": 2,
		"2*3^2": 18, "-2^2": -4, "(-2)^2": 4, "2^3^2": 512, "2**-1": 0.5, "2^-x^2": 1.0 / 16, "1+x^y*2": 17, "18/y^2": 2, "x^y/4^x": 0.5,
		"1e-3*1E3": 1, "SQRT(x*8)": 4, "min(x, y)+max(x,y)": 5, "round(2.5)": 2, "pow(x,y)^2": 64, "1−x": -1,
	} {
		e, err := expression.Parse(text, lookup)
		if err != nil || e.Eval(point) != want {
			t.Errorf("%s: %v, %v; want %g", text, e, err, want)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"2x": `at "x"`, "(x": "ends too soon", "z+1": "unknown name z", "f(x)": "unknown function", "sqrt(x,y)": "one argument", "min(x)": "two arguments",
		"010+1": "leading zero", "0x10": "not a decimal", "1_000": "not a decimal", `"a"`: "not a decimal", "2i": "not a decimal", "1e999": "beyond double",
		"x%2": "not arithmetic", "x<y": "not arithmetic", "*x": "not arithmetic", "x.y": "not arithmetic", "func(){}": "not arithmetic", "x[0]": "not arithmetic",
		"x//2": "single /", "x***y": "not arithmetic", strings.Repeat("(", 600) + "1" + strings.Repeat(")", 600): "limit",
	} {
		if _, err := expression.Parse(text, lookup); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: %v; want %q", text, err, want)
		}
	}
}

func TestTheTextReadsBackTheSame(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"x", "y", "2", "0.5", "+", "-", "- ", "*", "/", "^", "**", "(", ")", "abs(", " "})
	rapid.Check(t, func(t *rapid.T) {
		for range 100 {
			text := strings.Join(rapid.SliceOfN(pieces, 1, 7).Draw(t, "pieces"), "")
			e, err := expression.Parse(text, lookup)
			if err != nil {
				continue
			}
			again, err := expression.Parse(e.Text, lookup)
			if err != nil || again.Text != e.Text || fmt.Sprint(again.Eval(point)) != fmt.Sprint(e.Eval(point)) {
				t.Fatalf("%q became %q, and then %v, %v", text, e.Text, again, err)
			}
		}
	})
}
