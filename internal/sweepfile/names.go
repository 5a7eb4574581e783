package sweepfile

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"

	"github.com/phasescan/phasescan/core/kernel"
)

// letters spells out the Greek letters that users type, in lower case, with their look-alikes.
var letters = strings.NewReplacer("α", "alpha", "δ", "delta", "∆", "delta", "μ", "mu", "-", "_")

func fold(name string) string {
	return letters.Replace(strings.ToLower(norm.NFKC.String(strings.TrimSpace(name))))
}

// UnknownError is a name that stands for none of its choices.
type UnknownError struct {
	// Name is the name, as written.
	Name string

	what, nearest string
	known         []string
}

func (e *UnknownError) Error() string {
	choices := strings.Join(e.known, ", ")
	if e.nearest != "" {
		return fmt.Sprintf("unknown %s %q; did you mean %s? The choices are %s", e.what, e.Name, e.nearest, choices)
	}
	return fmt.Sprintf("unknown %s %q; the choices are %s", e.what, e.Name, choices)
}

// find returns the position of the item that name stands for. Spellings gives an
// item's own name and then its aliases.
func find[T any](what, name string, items []T, spellings func(T) []string) (int, error) {
	const longest = 80 // more than any real name, so that the distance stays cheap
	name = fmt.Sprintf("%.*s", longest, name)
	var known []string
	nearest, least := "", max(2, len(name)/2)+1
	for i, item := range items {
		if spellings(item)[0] == name {
			return i, nil
		}
	}
	for i, item := range items {
		known = append(known, spellings(item)[0])
		for _, spelling := range spellings(item) {
			distance := levenshtein.ComputeDistance(fold(name), fold(spelling))
			if distance == 0 {
				return i, nil
			}
			if distance < least && distance < len(name) && distance < max(2, len(spelling)) {
				nearest, least = known[i], distance
			}
		}
	}
	return 0, &UnknownError{Name: name, what: what, nearest: nearest, known: known}
}

// findWord returns the one of words that name stands for.
func findWord(what, name string, words ...string) (string, error) {
	i, err := find(what, name, words, func(w string) []string { return []string{w} })
	if err != nil {
		return "", err
	}
	return words[i], nil
}

// FindKernel returns the kernel that name stands for, in any letter case.
func FindKernel(kernels []*kernel.Description, name string) (*kernel.Description, error) {
	i, err := find("kernel", name, kernels, func(d *kernel.Description) []string { return []string{d.Name} })
	if err != nil {
		return nil, fmt.Errorf("%w (a kernel of your own needs --plugin PATH)", err)
	}
	return kernels[i], nil
}

func findParam(d *kernel.Description, name string) (*kernel.Param, error) {
	i, err := find(d.Name+" parameter", name, d.Params, func(p kernel.Param) []string { return append([]string{p.Name}, p.Aliases...) })
	if err != nil {
		return nil, err
	}
	return &d.Params[i], nil
}

func findColumn(d *kernel.Description, name string) (*kernel.Column, error) {
	i, err := find(d.Name+" column", name, d.Columns, func(c kernel.Column) []string { return []string{c.Name} })
	if err != nil {
		return nil, err
	}
	return &d.Columns[i], nil
}
