package parisi

import (
	"math"

	"github.com/phasescan/phasescan/core/vec"
)

// grade is a resolution in the local field.
type grade struct {
	spacing float64 // at most, against the profile's scale
	tail    float64 // of a step's Gaussian, in standard deviations
	decay   float64 // the profile ends where it is down by exp(−2·decay)
	err     float64 // of the value, against the field's spread
}

var (
	rough  = grade{0.5, 6, 9, 1e-6}
	normal = grade{0.3, tail, 15, 3e-12}
	fine   = grade{0.15, tail, 15, 0}
)

// gradeFor is the cheapest grade that is well within a goal.
func gradeFor(goal Goal) grade {
	switch {
	case goal.Value > 1e-3 && goal.slope() > 1e-5:
		return rough
	case goal.Value > 2e-10 && goal.Field > 2e-9 && goal.Bulk > 1e-8:
		return normal
	}
	return fine
}

// mesh decides each layer's nodes from the variance above it, in units of T.
type mesh struct {
	relative, coarsest float64 // bounds on the spacing: against the profile's scale, and absolute
	decay, limit       float64 // where the terminal profile ends, and where every one does
	whole              bool    // reach the limit on every layer
}

func (m *mesh) spacing(above, h, x float64) float64 {
	if 2*h <= m.relative*min(math.Sqrt(1+above), 1/math.Abs(x)) && 2*h <= m.coarsest {
		return 2 * h
	}
	return h
}

func (m *mesh) nodes(above, h float64) int {
	// The tail exp(−2y), smoothed by a Gaussian, is down by exp(−2·decay) here.
	end := m.decay + above
	if above > m.decay {
		end = 2 * math.Sqrt(m.decay*above)
	}
	if m.whole || end > m.limit {
		end = m.limit
	}
	return vec.Pad(max(int(end/h)+1, 3*vec.Width))
}
