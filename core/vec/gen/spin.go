package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

func init() { groups["spin"] = []func(*emitter){tilt, untilt, spinMoments} }

func tilt(e *emitter) {
	e.text("tilt", "func(weight, phi, r, chi []float64, x, inverse float64)")
	weight, phi, r, chi := base("weight"), base("phi"), base("r"), base("chi")
	x, inverse := e.scalar("x"), e.scalar("inverse")
	e.each("weight", func(i reg.Register) {
		excess := e.expm1(e.mul(x, element(phi, i)))
		store(e.mul(excess, inverse), element(phi, i))
		w, slope, curve := e.add(excess, e.constant(1)), e.load(element(r, i)), e.load(element(chi, i))
		accumulate(curve, e.mul(slope, x), slope)
		store(w, element(weight, i))
		store(e.mul(w, slope), element(r, i))
		store(e.mul(w, curve), element(chi, i))
	})
	e.ret()
}

func untilt(e *emitter) {
	e.text("untilt", "func(weight, phi, r, chi []float64, x, inverse float64)")
	weight, phi, r, chi := base("weight"), base("phi"), base("r"), base("chi")
	x, inverse := e.scalar("x"), e.scalar("inverse")
	e.each("weight", func(i reg.Register) {
		excess := e.mul(x, element(phi, i))
		w := e.div(e.load(e.constant(1)), e.add(excess, e.constant(1)))
		slope := e.mul(w, element(r, i))
		store(w, element(weight, i))
		store(slope, element(r, i))
		store(e.sub(e.mul(w, element(chi, i)), e.mul(e.mul(slope, x), slope)), element(chi, i))
		store(e.mul(e.log1p(excess), inverse), element(phi, i))
	})
	e.ret()
}

func spinMoments(e *emitter) {
	e.text("spinMoments", "func(mass, r, chi []float64) (spare, chi2, chi3 float64)")
	mass, r, chi := base("mass"), base("r"), base("chi")
	sums := []vector{e.zero(), e.zero(), e.zero()}
	e.each("mass", func(i reg.Register) {
		p, slope, curve := e.load(element(mass, i)), e.load(element(r, i)), e.load(element(chi, i))
		accumulate(sums[0], e.mul(p, slope), e.sub(e.load(e.constant(2)), slope))
		square := e.mul(e.mul(p, curve), curve)
		build.VADDPD(square, sums[1], sums[1])
		accumulate(sums[2], square, curve)
	})
	for j, sum := range sums {
		result(e.total(sum), j)
	}
	e.ret()
}
