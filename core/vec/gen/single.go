package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	groups["single"] = singles(softmax, logSums, combineRows, columnDots, invert, centredDot)
}

// single writes routines on eight float32 lanes. Each step mirrors one of the plain twin, which must give the same bits.
type single struct{ *emitter }

const singleLanes = 8

// singles emits routines for AVX2 alone.
func singles(routines ...func(single)) []func(*emitter) {
	return []func(*emitter){func(e *emitter) {
		for _, emit := range routines {
			if e.suffix == "AVX2" {
				emit(single{e})
			}
		}
	}}
}

func (e single) word(b uint32) operand.Mem      { return e.bits(uint64(b)<<32 | uint64(b)) }
func (e single) constant(x float32) operand.Mem { return e.word(math.Float32bits(x)) }

func (e single) add(a vector, b operand.Op) vector { return e.apply(build.VADDPS, a, b) }
func (e single) sub(a vector, b operand.Op) vector { return e.apply(build.VSUBPS, a, b) }
func (e single) mul(a vector, b operand.Op) vector { return e.apply(build.VMULPS, a, b) }

func (e single) broadcast(from operand.Op) vector {
	v := e.vector()
	build.VBROADCASTSS(from, v)
	return v
}

func increase(sum vector, by operand.Op) { build.VADDPS(by, sum, sum) }

// at addresses the four bytes at index i of the slice at p.
func at(p, i reg.Register) operand.Mem { return operand.Mem{Base: p, Index: i, Scale: 4} }

func integer(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// down runs body for each row of a block, with the row's number and the index of its entry in this column.
func down(label string, column, rows, width reg.Register, body func(row, i reg.Register)) {
	row, i := counter(), build.GP64()
	build.MOVQ(column, i)
	build.Label(label)
	body(row, i)
	build.ADDQ(width, i)
	build.INCQ(row)
	build.CMPQ(row, rows)
	build.JL(operand.LabelRef(label))
}

func (e single) exp(x vector) vector {
	const ln2High, rounder = 0.693359375, 0x1.8p23 + 127
	biased := e.add(e.mul(x, e.constant(math.Log2E)), e.constant(rounder))
	n := e.sub(biased, e.constant(rounder))
	x = e.sub(e.sub(x, e.mul(n, e.constant(ln2High))), e.mul(n, e.constant(math.Ln2-ln2High)))
	square := e.mul(x, x)
	even, odd := e.horner(square, 1.0/2, 1.0/24, 1.0/720), e.horner(square, 1.0/6, 1.0/120)
	p := e.add(e.add(e.mul(e.add(e.mul(odd, x), even), square), x), e.constant(1))
	return e.mul(p, e.apply(build.VPSLLD, biased, operand.U8(23)))
}

func (e single) log(x vector) vector {
	n := e.apply(build.VPSRAD, e.apply(build.VPSUBD, x, e.constant(math.Sqrt2/2)), operand.U8(23))
	f := e.apply(build.VPSUBD, x, e.apply(build.VPSLLD, n, operand.U8(23)))
	s := e.apply(build.VDIVPS, e.sub(f, e.constant(1)), e.add(f, e.constant(1)))
	build.VCVTDQ2PS(n, n)
	return e.add(e.mul(e.horner(e.mul(s, s), 2, 2.0/3, 2.0/5, 2.0/7), s), e.mul(n, e.constant(math.Ln2)))
}

// horner is the polynomial in x with these coefficients, the constant first.
func (e single) horner(x vector, coefficients ...float32) vector {
	p := e.load(e.constant(coefficients[len(coefficients)-1]))
	for i := len(coefficients) - 2; i >= 0; i-- {
		p = e.add(e.mul(p, x), e.constant(coefficients[i]))
	}
	return p
}

func softmax(e single) {
	e.text("softmax", "func(block, shifts, top, sums []float32)")
	block, shifts, top, rows, width := base("block"), base("shifts"), base("top"), length("shifts"), length("top")
	total, column := e.zero(), counter()
	shifted := func(row, i reg.Register) vector { return e.add(e.broadcast(at(shifts, row)), at(block, i)) }
	loop("columns", column, width, singleLanes, func() {
		largest, sum, dot := e.load(e.constant(-math.MaxFloat32)), e.zero(), e.zero()
		down("largest", column, rows, width, func(row, i reg.Register) { build.VMAXPS(shifted(row, i), largest, largest) })
		down("weights", column, rows, width, func(row, i reg.Register) {
			x := e.apply(build.VMAXPS, e.sub(shifted(row, i), largest), e.constant(-40))
			weight := e.exp(x)
			store(weight, at(block, i))
			increase(sum, weight)
			increase(dot, e.mul(weight, x))
		})
		inverse := e.apply(build.VDIVPS, e.load(e.constant(1)), sum)
		store(inverse, at(top, column))
		down("scale", column, rows, width, func(_, i reg.Register) { store(e.mul(inverse, at(block, i)), at(block, i)) })
		increase(total, e.mul(dot, inverse))
	})
	store(total, operand.Mem{Base: base("sums")})
	e.ret()
}

func logSums(e single) {
	e.text("logSums", "func(logs, x, sums []float32)")
	logs, x, i := base("logs"), base("x"), counter()
	sums := []vector{e.zero(), e.zero(), e.zero()}
	loop("each", i, length("x"), singleLanes, func() {
		v := e.apply(build.VMAXPS, e.load(at(x, i)), e.constant(1e-18))
		log, excess := e.log(v), e.sub(v, e.constant(1))
		store(log, at(logs, i))
		increase(sums[0], excess)
		increase(sums[1], e.sub(e.mul(v, log), excess))
		increase(sums[2], e.mul(excess, log))
	})
	for j, sum := range sums {
		store(sum, operand.Mem{Base: base("sums"), Disp: j * e.bytes()})
	}
	e.ret()
}

// sumDown sets dst to the sum over rows of the terms, several vectors at a time while they last.
func (e single) sumDown(rows reg.Register, terms func(row, i reg.Register) func(offset int) vector) {
	dst, n, column := base("dst"), length("dst"), counter()
	for _, count := range []int{4, 1} {
		loop(fmt.Sprint("by", count), column, n, count*singleLanes, func() {
			sums := make([]vector, count)
			for j := range sums {
				sums[j] = e.zero()
			}
			down(fmt.Sprint("rows", count), column, rows, n, func(row, i reg.Register) {
				term := terms(row, i)
				for j, sum := range sums {
					increase(sum, term(j*e.bytes()))
				}
			})
			for j, sum := range sums {
				store(sum, at(dst, column).Offset(j*e.bytes()))
			}
		})
	}
	e.ret()
}

func combineRows(e single) {
	e.text("combineRows", "func(dst, block, weights []float32)")
	block, weights := base("block"), base("weights")
	e.sumDown(length("weights"), func(row, i reg.Register) func(int) vector {
		weight := e.broadcast(at(weights, row))
		return func(offset int) vector { return e.mul(weight, at(block, i).Offset(offset)) }
	})
}

func columnDots(e single) {
	e.text("columnDots", "func(dst, a, b []float32, rows int)")
	a, b := base("a"), base("b")
	e.sumDown(integer("rows"), func(_, i reg.Register) func(int) vector {
		return func(offset int) vector { return e.mul(e.load(at(a, i).Offset(offset)), at(b, i).Offset(offset)) }
	})
}

func invert(e single) {
	e.text("invert", "func(x []float32)")
	x, i, one := base("x"), counter(), e.load(e.constant(1))
	loop("each", i, length("x"), singleLanes, func() { store(e.apply(build.VDIVPS, one, at(x, i)), at(x, i)) })
	e.ret()
}

func centredDot(e single) {
	e.text("centredDot", "func(a, b, weights, sums []float32, centreA, centreB float32)")
	a, b, weights, i, sum := base("a"), base("b"), base("weights"), counter(), e.zero()
	centreA := e.broadcast(address(build.Param("centreA")))
	centreB := e.broadcast(address(build.Param("centreB")))
	loop("each", i, length("a"), singleLanes, func() {
		increase(sum, e.mul(e.mul(e.sub(e.load(at(a, i)), centreA), e.sub(e.load(at(b, i)), centreB)), at(weights, i)))
	})
	store(sum, operand.Mem{Base: base("sums")})
	e.ret()
}
