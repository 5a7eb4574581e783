package sweepfile

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/phasescan/phasescan/core/grid"
	"github.com/phasescan/phasescan/core/kernel"
)

// Refine replaces the precision and the plane of the sweep's lines by those that are given.
func (d *Draft) Refine(r grid.Refinement) {
	if r.Precision != 0 {
		d.precision = scalars([]string{grid.FormatNumber(r.Precision)})[0]
	}
	if len(r.Plane) > 0 {
		d.plane = scalars(r.Plane)
	}
}

func (d *Draft) readRefinement(precision, plane *yaml.Node) {
	if precision != nil && !isEmpty(precision) {
		d.precision = precision
	}
	if plane != nil && plane.Kind == yaml.SequenceNode {
		d.plane = plane.Content
	} else if plane != nil && !isEmpty(plane) {
		d.plane = scalars(strings.Split(plane.Value, ","))
	}
}

func (d *Draft) resolveRefinement(k *kernel.Description) (r grid.Refinement, err error) {
	if d.precision != nil {
		if r.Precision, err = readNumber(d.precision); err != nil {
			return r, d.errorf(d.precision.Line, "precision: %w", err)
		}
	}
	for _, n := range d.plane {
		p, err := findParam(k, target(n).Value)
		if err != nil {
			return r, d.errorf(n.Line, "plane: %w", err)
		}
		r.Plane = append(r.Plane, p.Name)
	}
	return r, nil
}

// AppendRefinement adds the precision and the plane of s to a file from Format. They are
// apart from it, since they may change while the results stay.
func AppendRefinement(file []byte, s *grid.Sweep) []byte {
	r := s.Spec.Refinement
	if r.Precision != 0 {
		file = fmt.Appendf(file, "precision: %s\n", grid.FormatNumber(r.Precision))
	}
	if len(r.Plane) > 0 {
		file = fmt.Appendf(file, "plane: [%s]\n", strings.Join(r.Plane, ", "))
	}
	return file
}
