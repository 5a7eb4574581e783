package sbm

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
)

func TestKestenStigumLine(t *testing.T) {
	for _, model := range []string{"c=1.5", "c=3 t=2.5", "c=10000", "c=20 p=0.3 labels=balanced", "c=10 p=0.75 labels=balanced"} {
		for _, sign := range []float64{1, -1} {
			for _, snr := range []float64{0.5, 1 - 1e-8, 1} {
				o := solve(t, "sbm %s snr=%v", model, sign*snr)
				o.is("phase", "undetectable")
				o.near("overlap", 0, 0)
			}
			above := solve(t, "sbm %s snr=%v", model, sign*(1+1e-8))
			above.is("phase", "easy")
			above.near("ks_margin", 1e-8, 1e-15)
		}
	}
	// The overlap leaves zero with slope 1 in the symmetric model, at every degree.
	solve(t, "sbm c=3 snr=1.00001").near("overlap", 1e-5, 1e-8)
	solve(t, "sbm c=4 delta=-2").is("phase", "undetectable")
	solve(t, "sbm-bipartite c=4 delta=2").is("phase", "undetectable")
	solve(t, "sbm-bipartite c=4 delta=2.000001").is("phase", "easy")
}

func TestLargeDegreeIsRankOneMatrixEstimation(t *testing.T) {
	gaussian := func(gamma float64, f func(float64) float64) float64 {
		return quad.Fixed(func(z float64) float64 { return f(gamma + math.Sqrt(2*gamma)*z) }, math.Inf(-1), math.Inf(1), 150, quad.Hermite{}, 0) / math.SqrtPi
	}
	for _, snr := range []float64{1.3, 2, 4} {
		q := 1.0
		for range 200 {
			q = gaussian(snr*q, math.Tanh)
		}
		information := snr/4*(1-q)*(1-q) + snr*q - gaussian(snr*q, func(h float64) float64 { return math.Log(math.Cosh(h)) })
		for _, c := range []float64{1e3, 1e6} {
			o := solve(t, "sbm c=%v snr=%v", c, snr)
			o.near("overlap", q, 1/c)
			o.near("mutual_information", information, 1/c)
		}
	}
}

func TestHardPhaseClosesAtTheTricriticalShare(t *testing.T) {
	critical := 0.5 - 1/math.Sqrt(12)
	for _, c := range []float64{20, 10000} {
		solve(t, "sbm c=%v labels=balanced p=%v snr=0.9999999", c, critical-0.002).is("phase", "hard")
		o := solve(t, "sbm c=%v labels=balanced p=%v snr=0.9999999", c, critical+0.002)
		o.is("phase", "undetectable")
		o.is("basis", "unique")
	}
}

func TestZeroRateIsAnErasureChannel(t *testing.T) {
	for _, degree := range []float64{1.000001, 1.01, 2, 7, 40} {
		x := 1.0
		for range 100 {
			x -= (x + math.Expm1(-degree*x)) / (1 - degree*math.Exp(-degree*x))
		}
		for _, delta := range []float64{2, -2} {
			o := solve(t, "sbm c=2 delta=%v t=%v", delta, degree/2)
			o.near("overlap", x, 1e-7)
			o.near("mutual_information", (x+degree*(1-x)*(1-x)/2)*math.Ln2, 1e-9)
		}
	}
}

func TestIdentities(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 40 {
		c, time, p, mass := 1+9*random.Float64(), 0.3+2*random.Float64(), 0.05+0.9*random.Float64(), random.Float64()/5
		delta := c * (2*random.Float64() - 1)
		at := func(c, delta, time, p, x, mass float64) outcome {
			return solve(t, "sbm c=%v delta=%v t=%v p=%v mu=[[%v,1]] mu_scale=%v", c, delta, time, p, x, mass)
		}
		o := at(c, delta, time, p, 0.7, mass)
		for _, same := range []outcome{at(time*c, time*delta, 1, p, 0.7, mass/time), at(c, delta, time, 1-p, -0.7, mass)} {
			same.near("mutual_information", o.cells["mutual_information"], 2e-9)
			same.near("overlap", o.cells["overlap"], 2e-7)
		}
		before, after := at(c, delta, time-0.1, p, 0.7, mass), at(c, delta, time+0.1, p, 0.7, mass)
		if before.cells["free_energy"]+after.cells["free_energy"] < 2*o.cells["free_energy"]-4e-9 {
			t.Errorf("%s: the free energy is not convex in t", o.args)
		}

		even := solve(t, "sbm c=%v delta=%v t=%v", c, delta, time)
		solve(t, "sbm c=%v delta=%v t=%v", c, -delta, time).near("free_energy", even.cells["free_energy"], 2e-9)
		solve(t, "sbm c_in=%v c_out=%v t=%v", c+delta, c-delta, time).near("overlap", even.cells["overlap"], 2e-7)
		solve(t, "sbm c=%v snr=%v t=%v", c, even.cells["ks_ratio"], time).near("overlap", even.cells["overlap"], 2e-7)
		twice := solve(t, "sbm-bipartite c=%v delta=%v t=%v", c, delta, time)
		twice.near("mutual_information", 2*even.cells["mutual_information"], 3e-9)
		twice.near("overlap_y", even.cells["overlap"], 2e-7)
	}
}

func TestTheFreeEnergyIsNotTheSupremum(t *testing.T) {
	o := solve(t, "sbm-bipartite c=5 delta=2 t=0.05 py=0.6")
	o.near("free_energy", 0.152360117, 1e-9)
	o.near("trial_free_energy", 0.158830, 1e-6)
	o.near("trial_free_energy_corrected", 0.152360116, 1e-9)
	o.near("trial_free_energy_informed", 0.152727, 1e-6)
}
