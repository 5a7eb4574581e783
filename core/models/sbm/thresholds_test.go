package sbm

import (
	"math"
	"testing"
)

func TestAContinuousTransitionIsReportedAsSuch(t *testing.T) {
	skipIfShort(t)
	for model, want := range map[string]float64{
		"q=3 epsilon=colouring":                         4,
		"q=2 epsilon=0.2":                               2.25,
		"q=2 c=4 degrees=regular mixing=disassortative": -1,
	} {
		o := solve(t, "potts-thresholds %s", model)
		o.is("transition", "continuous")
		for _, line := range thresholdLines {
			o.near(line.name, want, 1e-14)
			o.near(line.name+"_error", 0, 0)
		}
	}
}

func TestAThresholdThatIsNotReachedIsEmpty(t *testing.T) {
	skipIfShort(t)
	for model, want := range map[string]struct {
		transition string
		found      int
	}{
		"q=3 epsilon=1":                       {"none", 0},
		"q=5 c=5 mixing=disassortative":       {"none", 0},
		"q=5 c=13 mixing=disassortative":      {"discontinuous", 1}, // colouring lies between the first two thresholds
		"q=5 epsilon=colouring revealed=0.01": {"discontinuous", 3}, // the prior is not a fixed point
	} {
		o, found := solve(t, "potts-thresholds %s population=4000", model), 0
		o.is("transition", want.transition)
		for _, line := range thresholdLines {
			found += int(flagCell(!math.IsNaN(o.cells[line.name])))
		}
		if found != want.found {
			t.Errorf("%s: want %d thresholds, got %v", model, want.found, o.cells)
		}
	}
}

func TestThresholdsAgreeInEveryParameter(t *testing.T) {
	skipIfShort(t)
	const settings = " population=4000 sweeps=60"
	inDegree := solve(t, "potts-thresholds q=6 epsilon=0.1"+settings)
	const lambda = 0.9 / 1.5
	c := inDegree.cells["spinodal"]
	inSNR, inEpsilon := solve(t, "potts-thresholds q=6 c=%v mixing=assortative"+settings, c), solve(t, "potts q=6 c=%v epsilon=0.5"+settings, c)
	inSNR.near("spinodal", c*lambda*lambda, 4*math.Hypot(inSNR.cells["spinodal_error"], lambda*lambda*inDegree.cells["spinodal_error"]))
	// Both of these read one curve.
	found := math.Sqrt(inSNR.cells["spinodal"] / c)
	inEpsilon.near("spinodal_epsilon", (1-found)/(1+5*found), 1e-12)
}

func TestTargetErrorBoundsTheThresholdsErrors(t *testing.T) {
	skipIfShort(t)
	o := solve(t, "potts-thresholds q=7 c=5 degrees=regular mixing=assortative target_error=5e-4 sweeps=40")
	o.near("spinodal_error", 0, 5e-4)
	o.near("first_order_error", 0, 5e-4)
}

func TestAPointFarBelowItsThresholdsDoesNotPayForThem(t *testing.T) {
	const model = "sbm c=3 delta=%v method=population population=2000"
	solve(t, model, 1).near("kesten_stigum_t", 3, 1e-12)
	if far := solve(t, model, 0.1); !math.IsNaN(far.cells["kesten_stigum_t"]) {
		t.Errorf("%s followed the curve to a degree of 900", far.args)
	}
}
