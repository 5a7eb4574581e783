package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

func init() { groups["progression"] = []func(*emitter){progression} }

// progression finds its first multiples at the start of dst.
func progression(e *emitter) {
	e.text("progression", "func(dst []float64, originHi, originLo, stepHi, stepLo float64)")
	dst := base("dst")
	originHi, originLo, stepHi, stepLo := e.scalar("originHi"), e.scalar("originLo"), e.scalar("stepHi"), e.scalar("stepLo")
	k := e.load(element(dst, counter()))
	e.each("dst", func(i reg.Register) {
		product := e.mul(k, stepHi)
		sum := e.add(product, originHi)
		part := e.sub(sum, product)
		rest := e.add(e.sub(product, e.sub(sum, part)), e.sub(originHi, part))
		build.VFMSUB231PD(stepHi, k, product) // now what the product lost to rounding
		store(e.add(sum, e.add(e.add(rest, product), e.add(e.mul(k, stepLo), originLo))), element(dst, i))
		build.VADDPD(e.constant(float64(e.lanes)), k, k)
	})
	e.ret()
}
