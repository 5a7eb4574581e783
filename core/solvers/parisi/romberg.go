package parisi

import "math"

// romberg extrapolates solutions to zero step. Their errors are series in the
// squared step, and the value's, being stationary, starts at the fourth power.
type romberg struct {
	squares [12]float64
	steps   [12]Solution
	count   int
	limit   Solution
	changes [4]float64 // of the limit's value, field, bulk and ends, at the last addition
}

// add takes the solution whose step is 1/factor, at temperature t. It returns the limit, and the errors that Goal.Bulk and Goal.Ends cover.
func (r *romberg) add(factor int, step Solution, t float64) (out Solution, bulk, ends float64) {
	const most = 6 // coarser ones add only rounding
	r.squares[r.count], r.steps[r.count] = 1/float64(factor*factor), step
	r.count++
	norm, floor := 0.0, 0.0
	first := max(0, r.count-most)
	for i := first; i < r.count; i++ {
		w := 1.0
		for j := first; j < r.count; j++ {
			if j != i {
				w *= r.squares[j] / (r.squares[j] - r.squares[i])
			}
		}
		s := &r.steps[i]
		out.Value += w / r.squares[i] * (s.Value - step.Value)
		floor += math.Abs(w) / r.squares[i] * s.Error
		norm += w / r.squares[i]
		out.Field += w * s.Field
		out.Chi += w * s.Chi
		out.Energy += w * s.Energy
		out.QMin += w * s.QMin
		out.QMax += w * s.QMax
		out.Variance += w * s.Variance
		out.SlopeError += math.Abs(w) * s.SlopeError
	}
	out.Value, out.Error = step.Value+out.Value/norm, floor/math.Abs(norm)

	change := func(now, before float64) float64 {
		if now == before { // as an infinite field is
			return 0
		}
		return math.Abs(now - before)
	}
	old := &r.limit
	changes := [4]float64{
		change(out.Value, old.Value),
		change(out.Field, old.Field),
		max(t*change(out.Chi, old.Chi), change(out.Energy, old.Energy)/(math.Abs(out.Energy)+1e-300)),
		max(change(out.QMin, old.QMin), change(out.QMax, old.QMax), change(out.Variance, old.Variance)/out.Variance),
	}
	// A change measures the error of the limit before, so it is generous. The one
	// before it guards against a change that is small by chance.
	var errs [4]float64
	for i := range errs {
		errs[i] = max(changes[i], r.changes[i]/50)
		if r.count < 3 {
			errs[i] = 3 * changes[i]
		}
		if r.count < 2 {
			errs[i] = math.Inf(1)
		}
	}
	r.limit, r.changes = out, changes
	out.Error += errs[0]
	out.SlopeError += errs[1]
	return out, errs[2], errs[3]
}
