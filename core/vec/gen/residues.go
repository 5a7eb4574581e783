package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { groups["residues"] = []func(*emitter){residues} }

// residues sets dst[i] from src[i] to src[i+3].
func residues(e *emitter) {
	e.text("residues", "func(dst []uint64, src []float64)")
	dst, src, zero := base("dst"), base("src"), e.zero()
	plus := func(a, b vector) vector { return e.apply(build.VPADDQ, a, b) }
	e.each("dst", func(i reg.Register) {
		minus := func(a, b int) vector {
			return e.apply(build.VPSUBQ, e.load(element(src, i).Offset(8*a)), element(src, i).Offset(8*b))
		}
		inner := minus(1, 2)
		d := plus(plus(minus(3, 0), inner), plus(inner, inner))
		sign := e.apply(build.VPSUBQ, zero, e.apply(build.VPSRLQ, d, operand.U8(63)))
		store(e.apply(build.VXORPD, plus(d, d), sign), element(dst, i))
	})
	e.ret()
}
