package sweepfile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/phasescan/phasescan/core/grid"
)

// span is a range as written. An empty part was not given.
type span struct{ from, to, count, step, scale string }

// readRange reads A..B:COUNT, A..B:COUNT:log, A..B:step=S or a mapping.
func readRange(n *yaml.Node) (grid.Axis, error) {
	if n.Kind == yaml.MappingNode {
		return readRangeMapping(n)
	}
	text := n.Value
	if strings.Contains(text, "...") {
		return grid.Axis{}, fmt.Errorf("three dots in %.60s could be misread; write two, and a digit on each side of a decimal point, as in 0..0.5:11", text)
	}
	if len(grid.SplitItems(text)) > 1 {
		return grid.Axis{}, fmt.Errorf("the range %.60s holds a comma; write decimals with a point, and put several ranges in brackets", text)
	}
	parts := strings.Split(text, ":")
	var s span
	s.from, s.to, _ = strings.Cut(parts[0], "..")
	if len(parts) == 1 || len(parts) > 3 || strings.Contains(s.to, "..") || s.from == "" || s.to == "" {
		return grid.Axis{}, fmt.Errorf("%.60s is not a whole range; write FROM..TO:COUNT, FROM..TO:COUNT:log or FROM..TO:step=STEP, with a point for decimals", text)
	}
	if key, value, ok := strings.Cut(parts[1], "="); !ok {
		s.count = parts[1]
	} else if fold(key) == "step" {
		s.step = value
	} else {
		return grid.Axis{}, fmt.Errorf("unknown %.20q in a range; write %.60s:COUNT or %[2]s:step=STEP", key+"=", parts[0])
	}
	if len(parts) == 3 {
		s.scale = parts[2]
	}
	return s.axis()
}

// readRangeMapping reads {from: A, to: B, count: N}, with step: or scale: log.
func readRangeMapping(n *yaml.Node) (grid.Axis, error) {
	given, err := fields(n, "from", "to", "count", "step", "scale")
	if err != nil {
		return grid.Axis{}, err
	}
	text := func(key string) string {
		if given[key] == nil {
			return ""
		}
		return cmp.Or(given[key].Value, "?")
	}
	s := span{text("from"), text("to"), text("count"), text("step"), text("scale")}
	if s.from == "" || s.to == "" {
		return grid.Axis{}, errors.New("a range needs both ends, as in {from: 0, to: 1, count: 11}")
	}
	return s.axis()
}

func (s span) axis() (a grid.Axis, err error) {
	if a.From, err = parseNumber(s.from); err != nil {
		return a, err
	}
	if a.To, err = parseNumber(s.to); err != nil {
		return a, err
	}
	scale, err := findWord("scale", cmp.Or(s.scale, "linear"), "linear", "log")
	if err != nil {
		return a, err
	}
	a.Log = scale == "log"
	switch {
	case (s.count == "") == (s.step == ""):
		err = errors.New("a range takes either a count or a step, as in 0..1:11 or 0..1:step=0.1")
	case s.count != "":
		a.Count, err = countOf(&a, s.count)
	case a.Log:
		err = errors.New("a log range takes a count, not a step, as in 0.01..100:5:log")
	default:
		a.Count, err = countOfSteps(&a, s.step, isDecimal(s.from) && isDecimal(s.to) && isDecimal(s.step))
	}
	return a, err
}

func ends(from, to float64) string { return grid.FormatNumber(from) + ".." + grid.FormatNumber(to) }

var errTooMany = fmt.Errorf("the range is over the limit of %g points; use fewer", float64(grid.MaxPoints))

func countOf(a *grid.Axis, text string) (int64, error) {
	count, err := parseNumber(text)
	switch {
	case err != nil:
		return 0, fmt.Errorf("%.40q is not a count; write %s:COUNT, %[2]s:COUNT:log or %[2]s:step=STEP", text, ends(a.From, a.To))
	case count != math.Trunc(count) || count < 2:
		return 0, fmt.Errorf("a count is a whole number, 2 or more; for a step, write %s:step=%.40s", ends(a.From, a.To), text)
	case count > grid.MaxPoints:
		return 0, errTooMany
	}
	return int64(count), nil
}

// countOfSteps returns the number of points in a range whose step must lead exactly from end to end.
// Unless all three are decimals, as in 0..pi:step=pi/4, it may miss by their rounding.
func countOfSteps(a *grid.Axis, text string, decimals bool) (int64, error) {
	step, err := parseNumber(text)
	if err != nil {
		return 0, err
	}
	if step == 0 || step < 0 && a.From < a.To {
		return 0, fmt.Errorf("a step of %s never leads from %s to %s; give a positive one", grid.FormatNumber(step), grid.FormatNumber(a.From), grid.FormatNumber(a.To))
	}
	from, stride := grid.Decimal(a.From), grid.Decimal(math.Copysign(step, a.To-a.From))
	steps := grid.Decimal(a.To)
	steps.Sub(steps, from).Quo(steps, stride)
	whole := new(big.Int).Quo(steps.Num(), steps.Denom())
	if !whole.IsInt64() || whole.Int64() >= grid.MaxPoints {
		return 0, errTooMany
	}
	n := whole.Int64()
	if steps.IsInt() {
		return n + 1, nil
	}
	const rounding = 1e-14
	if x, _ := steps.Float64(); !decimals && math.Abs(x-math.Round(x))*math.Abs(step) <= rounding*max(math.Abs(a.From), math.Abs(a.To)) {
		return int64(math.Round(x)) + 1, nil
	}
	near := max(n, 1)
	end, _ := from.Add(from, stride.Mul(stride, big.NewRat(near, 1))).Float64()
	return 0, fmt.Errorf("steps of %s miss the end, and both ends are included; write %s:step=%[1]s or %[3]s:%d",
		grid.FormatNumber(step), ends(a.From, end), ends(a.From, a.To), n+2)
}
