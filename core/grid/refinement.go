package grid

import (
	"errors"
	"fmt"
	"slices"
)

// Refinement says where and how finely a sweep's lines are placed. It is no part of the sweep's ID.
type Refinement struct {
	// Precision is a share of an axis's range, or 0 for the default.
	Precision float64
	// Plane names one or two axes, x first. If it is empty, the kernel's figure chooses.
	Plane []string
}

// The limits of Refinement.Precision.
const (
	finestPrecision   = 1e-12
	coarsestPrecision = 0.1
)

// Equal reports whether two refinements ask for the same lines.
func (r Refinement) Equal(o Refinement) bool {
	return r.Precision == o.Precision && slices.Equal(r.Plane, o.Plane)
}

// WithRefinement returns the same sweep, with the same ID, and with other lines.
func (s *Sweep) WithRefinement(r Refinement) (*Sweep, error) {
	refined := *s
	refined.Spec.Refinement = r
	return &refined, refined.checkRefinement()
}

func (s *Sweep) checkRefinement() error {
	r := s.Spec.Refinement
	if r.Precision != 0 && !(r.Precision >= finestPrecision && r.Precision <= coarsestPrecision) {
		return fmt.Errorf("the precision cannot be %g; give a share of the axis from %g to %g", r.Precision, finestPrecision, coarsestPrecision)
	}
	if len(r.Plane) > 2 || len(r.Plane) == 2 && r.Plane[0] == r.Plane[1] {
		return errors.New("a plane has one axis, or two different ones")
	}
	for _, name := range r.Plane {
		if i := s.Axis(name); i < 0 || !s.Axes[i].Numeric() || len(s.Axes[i].Members) > 0 || s.Axes[i].Len() < 2 || name == "seed" {
			return fmt.Errorf("%s cannot be in the plane; give axes of numbers that are not zipped, and not a seed", name)
		}
	}
	return nil
}
