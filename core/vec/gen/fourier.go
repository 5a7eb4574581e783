package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { groups["fourier"] = []func(*emitter){matVec, expm1Complex, rotate, mulComplex} }

func matVec(e *emitter) {
	e.text("matVec", "func(dst, matrix, x []float64)")
	dst, row, x := base("dst"), base("matrix"), base("x")
	rows, width, i := length("dst"), length("x"), counter()
	for _, count := range []int{4, 1} {
		loop(fmt.Sprint("rows", count), i, rows, count, func() {
			starts, sums := make([]reg.Register, count), make([][2]vector, count)
			for r := range starts {
				starts[r], sums[r] = build.GP64(), [2]vector{e.zero(), e.zero()}
				build.MOVQ(row, starts[r])
				build.LEAQ(element(row, width), row)
			}
			j := counter()
			for _, vectors := range []int{2, 1} {
				loop(fmt.Sprint("rows", count, "by", vectors), j, width, vectors*e.lanes, func() {
					for v := range vectors {
						factor := e.load(element(x, j).Offset(v * e.bytes()))
						for r, start := range starts {
							accumulate(sums[r][v], factor, element(start, j).Offset(v*e.bytes()))
						}
					}
				})
			}
			for r, sum := range sums {
				build.VMOVSD(e.total(e.add(sum[0], sum[1])), element(dst, i).Offset(8*r))
			}
		})
	}
	e.ret()
}

// halfAngle returns the sine and cosine of x/2, both negated or neither.
func (e *emitter) halfAngle(x vector) (sin, cos vector) {
	const piHigh = 0x1.921fb54442d18p1
	turns := e.load(e.constant(rounder))
	accumulate(turns, x, e.constant(0.5/math.Pi))
	turns = e.sub(turns, e.constant(rounder))
	half := e.mul(x, e.constant(0.5))
	accumulate(half, turns, e.constant(-piHigh))
	accumulate(half, turns, e.constant(piHigh-math.Pi))
	var odd, even []float64
	for i, sign := 0, 1.0; i < 11; i, sign = i+1, -sign {
		odd, even = append(odd, sign/math.Gamma(float64(2*i+2))), append(even, sign/math.Gamma(float64(2*i+1)))
	}
	square := e.mul(half, half)
	return e.mul(e.horner(square, odd...), half), e.horner(square, even...)
}

func expm1Complex(e *emitter) {
	e.text("expm1Complex", "func(re, im []float64)")
	re, im := base("re"), base("im")
	e.each("re", func(i reg.Register) {
		growth := e.expm1(e.load(element(re, i)))
		sin, cos := e.halfAngle(e.load(element(im, i)))
		common := e.mul(e.add(growth, e.constant(1)), e.add(sin, sin))
		store(e.mul(common, cos), element(im, i))
		build.VFNMADD231PD(sin, common, growth)
		store(growth, element(re, i))
	})
	e.ret()
}

func rotate(e *emitter) {
	e.text("rotate", "func(re, im, byRe, byIm []float64, imStride int, centre float64)")
	re, im, byRe, byIm, width := base("re"), base("im"), base("byRe"), base("byIm"), length("byRe")
	imStride, centre := build.Load(build.Param("imStride"), build.GP64()), e.scalar("centre")
	toRe, toIm, end := build.GP64(), build.GP64(), build.GP64()
	build.LEAQ(element(re, length("re")), end)
	build.Label("row")
	build.LEAQ(element(re, width), toRe)
	build.LEAQ(element(im, imStride), toIm)
	build.CMPQ(toRe, end)
	build.JAE(operand.LabelRef("done"))
	e.each("byRe", func(i reg.Register) {
		x, y := e.load(element(re, i)), e.load(element(im, i))
		dx, dy := e.product(e.add(x, centre), y, element(byRe, i), element(byIm, i))
		store(e.add(x, dx), element(toRe, i))
		store(e.add(y, dy), element(toIm, i))
	})
	build.MOVQ(toRe, re)
	build.MOVQ(toIm, im)
	build.JMP(operand.LabelRef("row"))
	build.Label("done")
	e.ret()
}

// product is (x + iy)·(u + iv).
func (e *emitter) product(x, y vector, u, v operand.Op) (re, im vector) {
	re, im = e.mul(x, u), e.mul(x, v)
	build.VFNMADD231PD(v, y, re)
	accumulate(im, y, u)
	return re, im
}

func mulComplex(e *emitter) {
	e.text("mulComplex", "func(toRe, toIm, re, im, byRe, byIm []float64)")
	toRe, toIm, re, im, byRe, byIm := base("toRe"), base("toIm"), base("re"), base("im"), base("byRe"), base("byIm")
	e.each("toRe", func(i reg.Register) {
		x, y := e.product(e.load(element(re, i)), e.load(element(im, i)), element(byRe, i), element(byIm, i))
		store(x, element(toRe, i))
		store(y, element(toIm, i))
	})
	e.ret()
}
