package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	groups["pointwise"] = []func(*emitter){addScaled, scaleTo, pointProduct, quotient, larger}
}

func addScaled(e *emitter) {
	e.text("addScaled", "func(dst, src []float64, factor float64)")
	dst, src, factor := base("dst"), base("src"), e.scalar("factor")
	e.each("dst", func(i reg.Register) {
		sum := e.load(element(dst, i))
		accumulate(sum, factor, element(src, i))
		store(sum, element(dst, i))
	})
	e.ret()
}

func scaleTo(e *emitter) {
	e.text("scaleTo", "func(dst, src []float64, factor float64)")
	dst, src, factor := base("dst"), base("src"), e.scalar("factor")
	e.each("dst", func(i reg.Register) { store(e.mul(factor, element(src, i)), element(dst, i)) })
	e.ret()
}

// pairwise emits dst[i] = f(a[i], b[i]).
func (e *emitter) pairwise(name string, f func(a, b vector) vector) {
	e.text(name, "func(dst, a, b []float64)")
	dst, a, b := base("dst"), base("a"), base("b")
	e.each("dst", func(i reg.Register) { store(f(e.load(element(a, i)), e.load(element(b, i))), element(dst, i)) })
	e.ret()
}

func pointProduct(e *emitter) { e.pairwise("product", func(a, b vector) vector { return e.mul(a, b) }) }

func quotient(e *emitter) { e.pairwise("quotient", func(a, b vector) vector { return e.div(a, b) }) }

func larger(e *emitter) {
	e.pairwise("larger", func(a, b vector) vector { return e.apply(build.VMAXPD, a, b) })
}
