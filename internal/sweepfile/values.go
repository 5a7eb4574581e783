package sweepfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
)

// addValues adds p to spec, as a fixed value or an axis.
func addValues(spec *grid.Spec, p *kernel.Param, n *yaml.Node) error {
	n = target(n)
	if isEmpty(n) || n.Kind == yaml.SequenceNode && len(n.Content) == 0 {
		return fmt.Errorf("no value is given; give %s", grid.Accepts(p))
	}
	axis, err := readValues(p, n)
	if err != nil {
		return err
	}
	if len(axis.Values) == 1 {
		spec.Fixed = append(spec.Fixed, grid.Setting{Name: p.Name, Value: axis.Values[0]})
	} else {
		axis.Name = p.Name
		spec.Axes = append(spec.Axes, axis)
	}
	return nil
}

func readValues(p *kernel.Param, n *yaml.Node) (grid.Axis, error) {
	switch {
	case p.Shape == kernel.List || p.Shape == kernel.Table:
		v, err := readList(p, n)
		return grid.Axis{Values: []kernel.Value{v}}, err
	case n.Kind == yaml.MappingNode:
		return readRangeMapping(n)
	case n.Kind == yaml.ScalarNode && word(p, n.Value) == "" && strings.Contains(n.Value, ".."):
		return readRange(n.Value)
	}
	nodes, err := items(n)
	if err != nil {
		return grid.Axis{}, err
	}
	values := make([]kernel.Value, len(nodes))
	for i, item := range nodes {
		if values[i], err = readValue(p, item); err == nil {
			err = grid.CheckValue(p, values[i])
		}
		if err != nil {
			return grid.Axis{}, at(item, err)
		}
	}
	return grid.Axis{Values: values}, nil
}

// items returns the items of a sequence, or else n alone.
func items(n *yaml.Node) ([]*yaml.Node, error) {
	if n.Kind != yaml.SequenceNode {
		return []*yaml.Node{n}, nil
	}
	if len(n.Content) > grid.MaxListed {
		return nil, fmt.Errorf("%d values are over the limit of %d in lists; use a range such as 0..1:101", len(n.Content), grid.MaxListed)
	}
	return n.Content, checkCommas(n.Content)
}

var wholeNumber = regexp.MustCompile(`^[-+]?\d+$`)

// checkCommas refuses [0,5, 1,5], whose spacing says that some of its commas are decimal ones.
func checkCommas(list []*yaml.Node) error {
	var tight *yaml.Node
	var after string
	loose := false
	for i := 1; i < len(list); i++ {
		a, b := list[i-1], list[i]
		if a.Line == 0 || a.Kind != yaml.ScalarNode {
			return nil
		}
		if a.Line != b.Line || b.Column > a.Column+len([]rune(a.Value))+1 {
			loose = loose || a.Line == b.Line
		} else if tight == nil && wholeNumber.MatchString(a.Value) && wholeNumber.MatchString("+"+b.Value) {
			tight, after = a, b.Value
		}
	}
	if tight != nil && loose {
		return at(tight, fmt.Errorf("%[1]s,%[2]s could be one number or two; write %[1]s.%[2]s, or put a space after the comma", tight.Value, after))
	}
	return nil
}

// word returns the one of p's words that text stands for, or "".
func word(p *kernel.Param, text string) string {
	i := slices.Index(p.Words, text)
	if i < 0 {
		i = slices.IndexFunc(p.Words, func(w string) bool { return fold(w) == fold(text) })
	}
	if i < 0 {
		return ""
	}
	return p.Words[i]
}

var startsAsWord = regexp.MustCompile(`^\pL`)

// readValue reads a number or a word.
func readValue(p *kernel.Param, n *yaml.Node) (kernel.Value, error) {
	n = target(n)
	if w := word(p, n.Value); w != "" {
		return kernel.Named(w), nil
	}
	if n.Kind == yaml.ScalarNode && (p.Shape == kernel.Word || startsAsWord.MatchString(n.Value)) && !strings.Contains(n.Value, ",") {
		return kernel.Value{}, grid.CheckValue(p, kernel.Named(n.Value))
	}
	x, err := readNumber(n)
	return kernel.Num(x), err
}

// readList reads the value of a List or Table parameter.
func readList(p *kernel.Param, n *yaml.Node) (kernel.Value, error) {
	if n.Kind == yaml.MappingNode || strings.Contains(n.Value, "..") {
		return kernel.Value{}, fmt.Errorf("cannot be swept; give %s", grid.Accepts(p))
	}
	if startsAsWord.MatchString(n.Value) {
		return readValue(p, n)
	}
	rows := []*yaml.Node{n}
	if p.Shape == kernel.Table && len(n.Content) > 0 && target(n.Content[0]).Kind == yaml.SequenceNode {
		rows = n.Content
	}
	v := kernel.Value{Set: true}
	for _, row := range rows {
		cells, err := items(target(row))
		if err != nil {
			return v, err
		}
		if p.Width == kernel.Square && len(cells) != len(rows) {
			return v, at(row, fmt.Errorf("the matrix must be square, but it has %d rows and one has %d values; write it as in [[5, 1], [1, 5]]", len(rows), len(cells)))
		}
		if p.Shape == kernel.Table && p.Width != kernel.Square && len(cells) != p.Width {
			return v, at(row, fmt.Errorf("a row has %d values; give %s, each row in brackets, as in [[…], […]]", len(cells), grid.Accepts(p)))
		}
		if len(v.List) > grid.MaxListed {
			return v, fmt.Errorf("the table is over the limit of %d values", grid.MaxListed)
		}
		for _, cell := range cells {
			x, err := readNumber(cell)
			if err != nil {
				return v, at(cell, err)
			}
			v.List = append(v.List, x)
		}
	}
	return v, nil
}

func readNumber(n *yaml.Node) (float64, error) {
	if n = target(n); n.Kind != yaml.ScalarNode {
		return 0, errors.New("a number is needed here, not a list or a mapping; remove the inner brackets")
	}
	return parseNumber(n.Value)
}

var (
	decimal     = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	leadingZero = regexp.MustCompile(`^[-+]?0\d`)
	nonZero     = regexp.MustCompile(`^[^eE]*[1-9]`)
)

// parseNumber reads a plain decimal. YAML's own forms, such as 010 for eight, are refused.
func parseNumber(text string) (float64, error) {
	text = strings.ReplaceAll(strings.TrimSpace(text), "−", "-")
	if !decimal.MatchString(text) {
		return 0, notANumber(text)
	}
	if leadingZero.MatchString(text) {
		return 0, fmt.Errorf("%.40s has a leading zero; write decimals with a point, as in 0.05, and no separator for thousands", text)
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || x == 0 && nonZero.MatchString(text) {
		return 0, fmt.Errorf("%.40s is beyond double precision", text)
	}
	if x == 0 {
		return 0, nil // never −0
	}
	return x, nil
}

// notANumber says what text may have meant.
func notANumber(text string) error {
	text = fmt.Sprintf("%.60s", text)
	parts := strings.Split(text, ":")
	switch {
	case text == "":
		return errors.New("a number is missing; look for a stray comma, or a space after one")
	case strings.Contains(text, ".."):
		return fmt.Errorf("the range %s cannot be part of a list; give one range, with a point for decimals and no brackets, or list every value", text)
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
