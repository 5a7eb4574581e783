package spectral

import (
	"fmt"
	"strings"
)

// Regime is the class of a model that decides how it is solved.
type Regime int

const (
	// PriorOnly is a model whose only fixed point is known to be the prior, so it needs no mesh.
	PriorOnly Regime = iota
	// Generic is a model in which the shape of a distribution relaxes in a few steps.
	Generic
	// NearPercolation is a model whose edges are almost noiseless and barely percolate, so that a shape relaxes slowly.
	NearPercolation
	// AtPercolation is so near the percolation threshold of a noiseless graph that it is solved by rescaling.
	AtPercolation
)

const (
	// nearPercolation is the distance within which the ripples from a mesh's sharp edge can outgrow the relaxation.
	nearPercolation = 0.3
	// degreeRounding is the error of a mean degree near 1.
	degreeRounding = 4e-15
)

// regime classifies a model that has no revealed labels.
func (m *Model) regime(tolerance float64) Regime {
	// No edge tells more than a noiseless one, and a symmetric model has no hard phase.
	if m.Uninformative && (m.KS == 0 || m.KS <= 1 && (m.C*m.T <= 1+degreeRounding || len(m.Sides) == 1 && m.symmetric())) {
		return PriorOnly
	}
	switch distance := m.percolationDistance(); {
	case distance <= rescaleBelow && magnification(distance, tolerance) > 2:
		return AtPercolation
	case distance < nearPercolation:
		return NearPercolation
	}
	return Generic
}

func (r Regime) String() string {
	return [...]string{"prior only", "generic", "near percolation", "at percolation, rescaled"}[r]
}

// Path records how a model was solved.
type Path struct {
	Regime Regime
	Stages []Stage
}

// Stage is one task on one mesh.
type Stage struct {
	Task  Task
	Nodes int // the size of the mesh
	// Evaluations counts the evaluations of the map and of its derivative.
	Evaluations int
	// Err says why the stage did not settle its task, which then passed to a finer mesh.
	Err error
}

// Task is what a Stage does.
type Task string

const (
	// Search locates all stable fixed points.
	Search Task = "search"
	// Refine converges the fixed points that an earlier stage located.
	Refine Task = "refine"
	// BreakTie refines them further, since their mutual informations were equal within their errors.
	// If it fails, the earlier answer stands.
	BreakTie Task = "break a tie"
)

// String returns one line, such as "generic; search on 48 nodes, 31 evaluations; refine on 112 nodes, 9 evaluations".
func (p Path) String() string {
	parts := []string{p.Regime.String()}
	for _, s := range p.Stages {
		part := fmt.Sprintf("%s on %d nodes, %d evaluations", s.Task, s.Nodes, s.Evaluations)
		if s.Err != nil {
			part += fmt.Sprintf(" (%v)", s.Err)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}
