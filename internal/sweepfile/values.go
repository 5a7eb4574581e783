package sweepfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/phasescan/phasescan/core/expression"
	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
)

// addValues adds p to spec, as a fixed value, an axis or a formula. A zipped axis keeps any value that it repeats.
func addValues(spec *grid.Spec, k *kernel.Description, p *kernel.Param, n *yaml.Node, zipped bool) error {
	n = target(n)
	if isEmpty(n) || n.Kind == yaml.SequenceNode && len(n.Content) == 0 {
		return fmt.Errorf("no value is given; give %s", grid.Accepts(p))
	}
	if formula, err := readFormula(k, p, n); err != nil {
		return err
	} else if formula != "" {
		spec.Formulas = append(spec.Formulas, grid.Formula{Name: p.Name, Expression: formula})
		return nil
	}
	axis, err := readValues(p, n, zipped)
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

var (
	hasName = regexp.MustCompile(`(^|[^\d.])[\pL∆_]`)
	oneName = regexp.MustCompile(`^[\pL\d_]+$`)
)

// readFormula returns the text of an expression that reads other parameters, or "" if n is anything else.
func readFormula(k *kernel.Description, p *kernel.Param, n *yaml.Node) (string, error) {
	text := n.Value
	if n.Kind != yaml.ScalarNode || isRange(p, n) || word(p, text) != "" || !hasName.MatchString(text) || len(grid.SplitItems(text)) > 1 || strings.Contains(text, ":") ||
		p.Shape != kernel.Real && p.Shape != kernel.Integer {
		return "", nil
	}
	e, err := expression.Parse(strings.ReplaceAll(text, "∆", "Δ"), func(name string) (int, string, error) {
		read, err := findParam(k, name)
		if err != nil {
			return 0, "", err
		}
		return k.Param(read.Name), read.Name, nil
	})
	switch {
	case err != nil && !oneName.MatchString(text) && !strings.HasPrefix(text, "."):
		return "", err
	case err != nil || len(e.Params) == 0: // A lone word that is no parameter is refused as a value.
		return "", nil
	}
	return e.Text, nil
}

func isRange(p *kernel.Param, n *yaml.Node) bool {
	return n.Kind == yaml.MappingNode || n.Kind == yaml.ScalarNode && word(p, n.Value) == "" && strings.Contains(n.Value, "..")
}

func readValues(p *kernel.Param, n *yaml.Node, zipped bool) (grid.Axis, error) {
	nodes, err := items(n)
	switch {
	case err != nil:
		return grid.Axis{}, err
	case (p.Shape == kernel.List || p.Shape == kernel.Table) && !holdsSeveral(p, n):
		nodes = []*yaml.Node{n}
	case len(nodes) == 1 && isRange(p, target(nodes[0])):
		return readRange(target(nodes[0]))
	}
	if err := checkJoins(p, nodes); err != nil {
		return grid.Axis{}, err
	}
	var values []kernel.Value
	inRanges := map[float64]bool{}
	for _, item := range nodes {
		if values, err = appendItem(values, p, target(item), inRanges); err != nil {
			return grid.Axis{}, at(item, err)
		}
	}
	if !zipped {
		// Ranges often meet or overlap, and a value counts where it first stands.
		seen := map[float64]bool{}
		values = slices.DeleteFunc(values, func(v kernel.Value) bool {
			if v.Word != "" || !inRanges[v.Number] {
				return false
			}
			again := seen[v.Number]
			seen[v.Number] = true
			return again
		})
	}
	return grid.Axis{Values: values}, nil
}

// appendItem appends one value, or those of a range, which it also enters in inRanges.
func appendItem(values []kernel.Value, p *kernel.Param, n *yaml.Node, inRanges map[float64]bool) ([]kernel.Value, error) {
	if !isRange(p, n) {
		v, err := readValue(p, n)
		return append(values, v), err
	}
	a, err := readRange(n)
	if err == nil {
		a, err = grid.PrepareRange(p, a, false)
	}
	if err != nil {
		return nil, err
	}
	if a.Len() > int64(grid.MaxListed-len(values)) {
		return nil, fmt.Errorf("joined ranges are over the limit of %d values; use fewer, or one range", grid.MaxListed)
	}
	for i := range a.Len() {
		values, inRanges[a.At(i).Number] = append(values, a.At(i)), true
	}
	return values, nil
}

var wholeEnds = regexp.MustCompile(`^(\d+)\.\.(\d+)`)

// checkJoins refuses 0,5..2:4, which makes more sense with a decimal comma.
func checkJoins(p *kernel.Param, nodes []*yaml.Node) error {
	for i := 1; i < len(nodes) && p.Shape == kernel.Real; i++ {
		whole, ends := nodes[i-1].Value, wholeEnds.FindStringSubmatch(nodes[i].Value)
		if ends == nil || !wholeNumber.MatchString(whole) {
			continue
		}
		merged, _ := strconv.ParseFloat(whole+"."+ends[1], 64)
		from, _ := strconv.ParseFloat(ends[1], 64)
		if to, _ := strconv.ParseFloat(ends[2], 64); merged < to && to < from {
			return at(nodes[i], fmt.Errorf("the comma in %s,%.40s could be a decimal one; write decimals with a point, as in %[1]s.%[3]s or %[3]s.0", whole, nodes[i].Value, ends[1]))
		}
	}
	return nil
}

// holdsSeveral reports whether n is a list of values of a List or Table parameter, and not one such value.
func holdsSeveral(p *kernel.Param, n *yaml.Node) bool {
	return n.Kind == yaml.SequenceNode && slices.ContainsFunc(n.Content, func(item *yaml.Node) bool {
		if item = target(item); p.Shape == kernel.Table && len(item.Content) > 0 {
			return target(item.Content[0]).Kind == yaml.SequenceNode
		}
		return item.Kind == yaml.SequenceNode || word(p, item.Value) != ""
	})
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

// readValue reads one value that p takes: a word, a number, a list or a table.
func readValue(p *kernel.Param, n *yaml.Node) (v kernel.Value, err error) {
	switch n = target(n); {
	case word(p, n.Value) != "":
		return kernel.Named(word(p, n.Value)), nil
	case n.Kind == yaml.ScalarNode && (p.Shape == kernel.Word && !strings.Contains(n.Value, ",") || isWord(n.Value)):
		v = kernel.Named(n.Value)
	case p.Shape == kernel.List || p.Shape == kernel.Table:
		v, err = readList(p, n)
	default:
		var x float64
		if x, err = readNumber(n); isDecimal(n.Value) {
			v = kernel.Num(x)
		} else {
			v = grid.Computed(p, x)
		}
	}
	if err != nil {
		return v, err
	}
	return v, grid.CheckValue(p, v)
}

var wordForm = regexp.MustCompile(`^\pL[\pL\d_ .-]*$`)

// isWord tells a word, which may be misspelt, from arithmetic.
func isWord(text string) bool {
	if !wordForm.MatchString(text) {
		return false
	}
	_, err := parseNumber(text)
	return err != nil
}

// readList reads the value of a List or Table parameter.
func readList(p *kernel.Param, n *yaml.Node) (kernel.Value, error) {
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
