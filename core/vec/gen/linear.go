package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
)

func init() { groups["linear"] = []func(*emitter){dot, correlate} }

func dot(e *emitter) {
	e.text("dot", "func(a, b []float64) float64")
	a, b, n, i := base("a"), base("b"), length("a"), counter()
	sums := []vector{e.zero(), e.zero(), e.zero(), e.zero()}
	for _, count := range []int{4, 1} {
		loop(fmt.Sprint("by", count), i, n, count*e.lanes, func() {
			for j, sum := range sums[:count] {
				accumulate(sum, e.load(element(a, i).Offset(j*e.bytes())), element(b, i).Offset(j*e.bytes()))
			}
		})
	}
	result(e.total(e.add(e.add(sums[0], sums[1]), e.add(sums[2], sums[3]))), 0)
	e.ret()
}

func correlate(e *emitter) {
	e.text("correlate", "func(dst, src, taps []float64)")
	dst, src, taps := base("dst"), base("src"), base("taps")
	n, width, i := length("dst"), length("taps"), counter()
	for _, count := range []int{8, 4, 2, 1} {
		loop(fmt.Sprint("by", count), i, n, count*e.lanes, func() {
			sums := make([]vector, count)
			for j := range sums {
				sums[j] = e.zero()
			}
			from, k := build.GP64(), counter()
			build.LEAQ(element(src, i), from)
			loop(fmt.Sprint("taps", count), k, width, 1, func() {
				tap := e.broadcast(element(taps, k))
				for j, sum := range sums {
					accumulate(sum, tap, element(from, k).Offset(j*e.bytes()))
				}
			})
			for j, sum := range sums {
				store(sum, element(dst, i).Offset(j*e.bytes()))
			}
		})
	}
	e.ret()
}
