package models

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// record is the results of one version of a kernel. testdata/README.md describes its file.
type record struct {
	version string
	points  []point
}

type point struct {
	// line is the parameters as on the command line, and then perhaps a comment after #.
	line  string
	cells cells
}

// cells holds a point's status, error and columns by name, as text.
type cells map[string]string

// empty is the text of a cell whose value does not exist.
const empty = "-"

func parseRecord(text string) (record, error) {
	first, rest, _ := strings.Cut(text, "\n")
	version, ok := strings.CutPrefix(first, "version ")
	if !ok {
		return record{}, errors.New(`the first line must be "version" and the kernel's version`)
	}
	r := record{version: version}
	for line := range strings.Lines(rest) {
		switch words := strings.Fields(line); {
		case len(words) == 0:
		case line[0] != '\t':
			r.points = append(r.points, point{strings.TrimSpace(line), cells{}})
		case len(words) == 2 && len(r.points) > 0:
			r.points[len(r.points)-1].cells[words[0]] = words[1]
		default:
			return record{}, fmt.Errorf("%q is neither a point nor a name and its value", line)
		}
	}
	return r, nil
}

func (r record) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "version %s\n", r.version)
	for _, p := range r.points {
		fmt.Fprintf(&text, "\n%s\n", p.line)
		for _, name := range slices.Sorted(maps.Keys(p.cells)) {
			fmt.Fprintf(&text, "\t%s %s\n", name, p.cells[name])
		}
	}
	return text.String()
}

// number is the value of a cell, or NaN if it is a word, empty or absent.
func (c cells) number(name string) float64 {
	x, err := strconv.ParseFloat(c[name], 64)
	if err != nil {
		return math.NaN()
	}
	return x
}

// How far rounding may move a number. The first three are absolute below 1 and relative above.
const (
	// mainRounding is for the main value, which is stationary in what a solver iterates on.
	// Between classes of CPU it moves by about 1e-14.
	mainRounding = 1e-12
	// otherRounding is for the other columns, in which derivatives and ill-conditioned equations
	// amplify rounding to as much as 3e-10. It is a hundredth of their default tolerance.
	otherRounding = 1e-9
	// estimateRounding is for the main value's error, which includes residuals that are mostly rounding.
	estimateRounding = 1e-10
	// errorShare is the share of its own stated error by which a value, and that error, may move.
	// Population dynamics rounds to float32, which moves a result by under 1e-4 of its error,
	// whereas other random numbers or another stopping rule move it by about the whole error.
	errorShare = 0.01
)

// allowance is how far rounding may move the named cell, where main names the main value.
func (c cells) allowance(name, main string) float64 {
	rounding, stated := otherRounding, c.number(strings.TrimSuffix(name, "_error")+"_error")
	switch name {
	case main:
		rounding, stated = mainRounding, c.number("error")
	case "error":
		rounding, stated = estimateRounding, c.number("error")
	}
	allowed := rounding * max(1, math.Abs(c.number(name)))
	if errorShare*stated > allowed {
		return errorShare * stated
	}
	return allowed
}

// moved describes the recorded cells that differ from the fresh ones by more than rounding.
func (c cells) moved(fresh cells, main string) (changes []string) {
	for _, name := range slices.Sorted(maps.Keys(c)) {
		if c[name] != fresh[name] && !(math.Abs(c.number(name)-fresh.number(name)) <= c.allowance(name, main)) {
			changes = append(changes, fmt.Sprintf("%s was %s and is %q", name, c[name], fresh[name]))
		}
	}
	return changes
}
