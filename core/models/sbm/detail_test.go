package sbm

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestTheLawKeepsTheMeanAndGivesTheFreeEnergysSlope(t *testing.T) {
	const model, c, delta, step = "sbm c=4 delta=-2.5 p=0.3 mu=[[0.5,0.3]]", 4, -2.5, 1e-3
	law := try(t, model, "detail").table("law")
	mean, slope := 0.0, 0.0
	for i, y := range law["y"] {
		mean += y * law["mass"][i]
		for j, other := range law["y"] {
			rate := c + delta*y*other
			slope += law["mass"][i] * law["mass"][j] * rate * (math.Log(rate) - 1) / 2
		}
	}
	want := (solve(t, "%s t=%v", model, 1+step).cells["free_energy"] - solve(t, "%s t=%v", model, 1-step).cells["free_energy"]) / (2 * step)
	if math.Abs(mean+0.4) > 1e-4 || math.Abs(slope-want) > 1e-4 {
		t.Errorf("the law has mean %g and ½E g(yy') = %g, want -0.4 and %g", mean, slope, want)
	}
}

func TestTheDensityIsTheFreeEnergysSlopeInSideInformation(t *testing.T) {
	const model, step = "sbm c=4 delta=-2.5 p=0.3 mu=[[0.5,0.3],[%v,%v]]", 1e-3
	exact := try(t, fmt.Sprintf(model, 0, 0), "detail").table("density")
	sampled := try(t, fmt.Sprintf(model, 0, 0)+" method=population population=8000", "detail").table("density")
	for _, i := range []int{0, 30, 90} {
		at := func(mass float64) float64 { return solve(t, model, exact["x"][i], mass).cells["free_energy"] }
		slope := (4*at(step) - at(2*step) - 3*at(0)) / (2 * step)
		if math.Abs(exact["G"][i]-slope) > 1e-5 || math.Abs(sampled["G"][i]-slope) > 0.02 {
			t.Errorf("G(%g) is %g, or %g by population dynamics, but the slope is %g", exact["x"][i], exact["G"][i], sampled["G"][i], slope)
		}
	}
}

func TestTheCurveHoldsEveryFixedPoint(t *testing.T) {
	const model = "sbm c=20 labels=balanced p=0.05 delta=80.61"
	o := try(t, model, "detail")
	curve := o.table("curve")
	var crossings []int
	for i, time := range curve["t"][1:] {
		if (time > 1) != (curve["t"][i] > 1) {
			crossings = append(crossings, i)
		}
	}
	if len(crossings) != 3 || curve["stable"][crossings[1]] != 0 {
		t.Fatalf("the curve passes t = 1 at rows %v, want the prior, an unstable fixed point and the informed one", crossings)
	}
	for _, i := range []int{crossings[2], crossings[2] + 5} {
		point := solve(t, "%s t=%v", model, curve["t"][i])
		point.near("overlap_normalised", curve["overlap_normalised"][i], 1e-5)
		point.near("free_energy", curve["free_energy"][i], 1e-7)
	}
	if path := o.table("path"); len(path["nodes"]) == 0 || slices.Min(path["evaluations"]) < 1 {
		t.Errorf("the path is %v", path)
	}
}

func TestReplicasOfTheSpinArrayHaveTheOverlap(t *testing.T) {
	skipIfShort(t)
	const sites = 10000
	sample := func(model string) (outcome, map[string][]float64) {
		o := try(t, fmt.Sprintf("%s sites=%d replicas=2", model, sites), "detail")
		return o, o.table("spins")
	}
	for _, model := range []string{"sbm c=3 delta=2 p=0.4", "sbm c=4 delta=3.5 prior=[[1,0.3],[0,0.3],[-1,0.4]] population=6000"} {
		o, spins := sample(model)
		o.near("overlap", floats.Dot(spins["replica_1"], spins["replica_2"])/sites, 4/math.Sqrt(sites))
	}
	for model, guess := range map[string]float64{
		"sbm-general sizes=[0.25,0.75] rates=[[10,4],[4,1]]":        0.25*0.25 + 0.75*0.75,
		"potts q=3 c=4 epsilon=0.1 degrees=regular population=6000": 1.0 / 3,
	} {
		o, spins := sample(model)
		agree := 0.0
		for i, first := range spins["replica_1"] {
			agree += flagCell(first == spins["replica_2"][i]) / sites
		}
		o.near("overlap_normalised", (agree-guess)/(1-guess), 4/math.Sqrt(sites))
	}
}
