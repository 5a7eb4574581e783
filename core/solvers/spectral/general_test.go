package spectral

import (
	"math"
	"slices"
	"testing"
)

func best(t *testing.T, m *Model) FixedPoint {
	t.Helper()
	solution, err := new(Solver).Solve(m, tolerance)
	found, best := solution.FixedPoints, solution.Best
	if err != nil {
		t.Fatalf("%v: %v", m, err)
	}
	return found[best]
}

func revealing(m *Model, fraction float64) *Model {
	m.Revealed = fraction
	return m
}

// The expected values are from an independent population dynamics in NumPy, and are good to about 3e-4.
func TestAnyMatrixMatchesPopulationDynamics(t *testing.T) {
	for _, c := range []struct {
		m                              *Model
		information, overlap, accuracy float64
	}{
		{FromRates(0.25, [2][2]float64{{10, 4}, {4, 1}}, 1), 0.28734, 0.55798, 0.88808},
		{FromRates(0.3, [2][2]float64{{10, 6}, {6, 2}}, 1), 0.27160, 0.49120, 0.85262}, // Δ = 0
		{revealing(FromRates(0.3, [2][2]float64{{9, 1}, {1, 4}}, 1), 0.2), 0.31633, 0.61920, 0.89162},
	} {
		f := best(t, c.m)
		accuracy, err := f.Accuracy()
		if err != nil || math.Abs(f.Information-c.information) > 6e-4 || math.Abs(f.Overlaps[0]-c.overlap) > 1.5e-3 || math.Abs(accuracy-c.accuracy) > 8e-4 {
			t.Errorf("%v: got %g, %g and %g (%v), want %g, %g and %g",
				c.m, f.Information, f.Overlaps[0], accuracy, err, c.information, c.overlap, c.accuracy)
		}
	}
}

func TestAMatrixGivesWhatItsLabelsDo(t *testing.T) {
	var s Solver
	eachDraw(13, 0.1, func(d draws) {
		m := d.model()
		if len(m.Sides) > 1 || len(m.Sides[0].Mu) > 0 {
			return
		}
		var rates [2][2]float64
		for i := range 4 {
			rates[i/2][i%2] = m.rate(i/2, m.Labels[i%2])
		}
		general := FromRates(m.Sides[0].P, rates, m.T)
		if m.Uninformative && math.Abs(m.KS-1) < 1e-6 {
			return // rounding in the matrix moves the threshold
		}
		expectCovered(t, m, solve(t, &s, general), solve(t, &s, m))
	})
}

// With no edges between the communities, a hidden node is known if its component is infinite or holds a revealed node.
func TestRevealedLabelsPercolate(t *testing.T) {
	const degree = 0.8
	for _, revealed := range []float64{1e-6, 0.1, 1} {
		known := 1.0
		for range 1000 {
			known = -math.Expm1(-degree * (revealed + (1-revealed)*known))
		}
		unknown := (1 - revealed) * (1 - known)
		want := ((1-revealed)*known + degree/2*unknown*unknown) * math.Ln2
		f := best(t, revealing(newModel(degree, degree, 1, 0.5, false), revealed))
		if math.Abs(f.Overlaps[0]-known) > 100*tolerance || math.Abs(f.Information-want) > tolerance {
			t.Errorf("revealing %g: got %g and %g, want %g and %g", revealed, f.Overlaps[0], f.Information, known, want)
		}
	}
}

func TestDerivativeDensityIsTheSlopeOfTheFreeEnergy(t *testing.T) {
	for _, m := range []*Model{
		newModel(3, 2.2, 1, 0.5, false), newModel(3, -2.5, 1, 0.3, false), newModel(20, 50, 1, 0.1, true), newModel(3, 1, 1, 0.5, false),
	} {
		const x, mass = 0.3, 1e-5
		p, f := m.Sides[0].P, best(t, m)
		g := func(label int) float64 { return m.rate(label, x) * (math.Log(m.rate(label, x)) - 1) }
		information := func(mass float64) float64 {
			with := *m
			with.Sides = slices.Clone(m.Sides)
			with.Sides[0].Mu = []Atom{{x, mass}}
			return best(t, with.refresh()).Information
		}
		want := p*g(0) + (1-p)*g(1) - (4*information(mass)-information(2*mass)-3*f.Information)/(2*mass)
		if got := f.DerivativeDensity(0, x); math.Abs(got-want) > 1e-6 {
			t.Errorf("%v: G(%g) is %.9f, but the free energy's slope is %.9f", m, x, got, want)
		}
	}
	if f := best(t, newModel(20, 50, 1, 0.1, true)); !math.IsNaN(f.DerivativeDensity(0, -1)) {
		t.Error("G has a value at a negative rate")
	}
}
