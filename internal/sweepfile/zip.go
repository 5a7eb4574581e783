package sweepfile

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
)

// Zip makes the values of parameters, such as "N,T", move together.
func (d *Draft) Zip(names string) { d.zips = append(d.zips, scalars(strings.Split(names, ","))) }

// readZip reads [[N, T], [a, b]], or one group as [N, T] or N, T.
func (d *Draft) readZip(n *yaml.Node) {
	switch {
	case n == nil || isEmpty(n):
	case n.Kind == yaml.ScalarNode:
		d.Zip(n.Value)
	case len(n.Content) > 0 && target(n.Content[0]).Kind == yaml.SequenceNode:
		for _, group := range n.Content {
			d.zips = append(d.zips, target(group).Content)
		}
	case len(n.Content) > 0:
		d.zips = append(d.zips, n.Content)
	}
}

// zipGroup is parameters that move together, and the line that says so.
type zipGroup struct {
	names []string
	line  int
}

// resolveZips returns the group of each zipped parameter.
func (d *Draft) resolveZips(k *kernel.Description) (map[string]*zipGroup, error) {
	groups := map[string]*zipGroup{}
	for _, nodes := range d.zips {
		group := new(zipGroup)
		for _, n := range nodes {
			p, err := findParam(k, target(n).Value)
			if err != nil {
				return nil, d.errorf(n.Line, "zip: %w", err)
			}
			if groups[p.Name] != nil {
				return nil, d.errorf(n.Line, "zip: %s is named twice; name all that move together in one group", p.Name)
			}
			groups[p.Name], group.names, group.line = group, append(group.names, p.Name), n.Line
		}
		if len(group.names) < 2 {
			return nil, d.errorf(group.line, "zip: name two parameters or more, as in N,T")
		}
	}
	return groups, nil
}

// zip replaces the axes of each group by one, in the place of the first.
func (d *Draft) zip(spec *grid.Spec, groups map[string]*zipGroup) error {
	var axes []grid.Axis
	for _, a := range spec.Axes {
		group := groups[a.Name]
		i := slices.IndexFunc(axes, func(b grid.Axis) bool { return len(b.Members) > 0 && groups[b.Members[0].Name] == group })
		switch {
		case group == nil:
			axes = append(axes, a)
		case i < 0:
			axes = append(axes, grid.Axis{Members: []grid.Axis{a}})
		default:
			axes[i].Members = append(axes[i].Members, a)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		if !slices.ContainsFunc(spec.Axes, func(a grid.Axis) bool { return a.Name == name }) {
			return d.errorf(groups[name].line, "zip: %s needs a list or a range of its own, with as many values as the others", name)
		}
	}
	spec.Axes = axes
	return nil
}
