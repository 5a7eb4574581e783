// Package sweepfile reads sweeps from YAML and from the command line, and writes
// them back. What could be misread is refused, with the rewrites.
package sweepfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
)

// Draft is a sweep as written, before its names and values are read against a kernel.
type Draft struct {
	// Kernel is the kernel's name, as written.
	Kernel string
	// KernelVersion is the version that wrote the file, if it says.
	KernelVersion string
	// EarlierVersions are those whose results that sweep kept. They are no part of what Resolve returns.
	EarlierVersions []string

	file       string // "" for the command line
	kernelLine int
	entries    []entry
	with       []*yaml.Node
	repeat     *yaml.Node
	precision  *yaml.Node
	plane      []*yaml.Node
	zips       [][]*yaml.Node
	// pointsPath names a table of points that has not been read into points.
	pointsPath *yaml.Node
	points     *pointsFile
}

// entry is one NAME=VALUES. The command line is turned into nodes too, with no line numbers.
type entry struct {
	name  string
	line  int
	value *yaml.Node
}

// errorf returns an error that names the file and the line, where there are any.
func (d *Draft) errorf(line int, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	switch {
	case d.file == "":
		return err
	case line == 0:
		return fmt.Errorf("%s: %w", d.file, err)
	}
	return fmt.Errorf("%s, line %d: %w", d.file, line, err)
}

// Resolve reads the draft against the one of kernels that it names. With adds
// costly columns. Every error is bad input.
func (d *Draft) Resolve(kernels []*kernel.Description, with ...string) (*grid.Sweep, error) {
	k, err := FindKernel(kernels, d.Kernel)
	if err != nil {
		return nil, d.errorf(d.kernelLine, "%w", err)
	}
	var spec grid.Spec
	lines := map[string]int{}
	zips, err := d.resolveZips(k)
	if err != nil {
		return nil, err
	}
	if spec.Refinement, err = d.resolveRefinement(k); err != nil {
		return nil, err
	}
	if spec.Repeat, err = d.resolveRepeat(); err != nil {
		return nil, err
	}
	if err := d.addPoints(&spec, k); err != nil {
		return nil, err
	}
	for _, e := range d.entries {
		p, err := findParam(k, e.name)
		if err != nil {
			return nil, d.errorf(e.line, "%w", err)
		}
		if _, twice := lines[p.Name]; twice {
			return nil, d.errorf(e.line, "%s: given twice; keep one, and to try several values list them, as in [0.5, 1]", p.Name)
		}
		lines[p.Name] = e.line
		if err := addValues(&spec, k, p, e.value, zips[p.Name] != nil); err != nil {
			return nil, d.errorf(lineOf(err, e.line), "%s: %w", p.Name, err)
		}
	}
	if err := d.zip(&spec, zips); err != nil {
		return nil, err
	}
	for _, n := range slices.Concat(d.with, scalars(with)) {
		c, err := findColumn(k, n.Value)
		if err != nil {
			return nil, d.errorf(n.Line, "%w", err)
		}
		if !slices.Contains(spec.With, c.Name) {
			spec.With = append(spec.With, c.Name)
		}
	}
	s, err := grid.New(k, spec)
	if err != nil {
		line := 0
		if p, ok := errors.AsType[*grid.ParamError](err); ok {
			line = lines[p.Param]
		}
		return nil, d.errorf(line, "%w", err)
	}
	return s, nil
}

func scalars(texts []string) []*yaml.Node {
	nodes := make([]*yaml.Node, len(texts))
	for i, text := range texts {
		nodes[i] = &yaml.Node{Kind: yaml.ScalarNode, Value: strings.TrimSpace(text)}
	}
	return nodes
}
