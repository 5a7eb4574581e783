package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { groups["gather"] = singles(draw, addRows, transpose) }

func (e single) rotate(x vector, by uint8) vector {
	return e.apply(build.VORPS, e.apply(build.VPSLLD, x, operand.U8(by)), e.apply(build.VPSRLD, x, operand.U8(32-by)))
}

// distance loads a parameter that counts float32s, as bytes.
func distance(name string) reg.Register {
	r := integer(name)
	build.SHLQ(operand.U8(2), r)
	return r
}

func draw(e single) {
	e.text("draw", "func(dst, state []uint32, boundaries []int32, size uint32)")
	dst, state, boundaries, groups := base("dst"), operand.Mem{Base: base("state")}, base("boundaries"), length("boundaries")
	low := build.XMM()
	build.VMOVD(build.Load(build.Param("size"), build.GP32()), low)
	size, i := e.broadcast(low), counter()
	var s [4]vector
	for j := range s {
		s[j] = e.load(state.Offset(j * e.bytes()))
	}
	loop("each", i, length("dst"), singleLanes, func() {
		random := e.apply(build.VPADDD, e.rotate(e.apply(build.VPADDD, s[0], s[3]), 7), s[0])
		shifted := e.apply(build.VPSLLD, s[1], operand.U8(9))
		for _, pair := range [][2]vector{{s[2], s[0]}, {s[3], s[1]}, {s[1], s[2]}, {s[0], s[3]}, {s[2], shifted}} {
			build.VPXOR(pair[1], pair[0], pair[0])
		}
		build.VMOVDQA(e.rotate(s[3], 11), s[3])

		// The high half of each product with size, for the even lanes and for the odd ones.
		second, row := e.apply(build.VPMULLD, random, e.word(0x9e3779b9)), e.vector()
		even := e.apply(build.VPSRLQ, e.apply(build.VPMULUDQ, second, size), operand.U8(32))
		odd := e.apply(build.VPMULUDQ, e.apply(build.VPSRLQ, second, operand.U8(32)), size)
		build.VPBLENDD(operand.U8(0b10101010), odd, even, row)
		j := counter()
		loop("groups", j, groups, 1, func() {
			beyond := e.apply(build.VPCMPGTD, random, e.broadcast(at(boundaries, j)))
			build.VPADDD(e.apply(build.VANDPS, beyond, size), row, row)
		})
		store(row, at(dst, i))
	})
	for j := range s {
		store(s[j], state.Offset(j*e.bytes()))
	}
	e.ret()
}

func addRows(e single) {
	e.text("addRows", "func(dst, table []float32, stride int, picks, counts, slots []uint32, shift []float32)")
	dst, table, stride, picks, counts, slots := base("dst"), base("table"), distance("stride"), base("picks"), base("counts"), base("slots")
	shift, i, next := e.load(operand.Mem{Base: base("shift")}), counter(), counter()
	loop("each", i, length("counts"), 1, func() {
		end, offset, sum := build.GP64(), build.GP64(), e.broadcast(at(counts, i))
		build.VCVTDQ2PS(sum, sum)
		build.VMULPS(shift, sum, sum)
		build.MOVL(at(counts, i), end.As32())
		build.ADDQ(next, end)
		loop("picks", next, end, 1, func() {
			const lookahead = 32
			build.MOVL(at(picks, next).Offset(4*lookahead), offset.As32())
			build.IMULQ(stride, offset)
			build.PREFETCHT0(operand.Mem{Base: table, Index: offset, Scale: 1})
			build.MOVL(at(picks, next), offset.As32())
			build.IMULQ(stride, offset)
			increase(sum, operand.Mem{Base: table, Index: offset, Scale: 1})
		})
		build.MOVL(at(slots, i), offset.As32())
		build.SHLQ(operand.U8(3), offset)
		store(e.add(sum, at(dst, offset)), at(dst, offset))
	})
	e.ret()
}

func transpose(e single) {
	e.text("transpose", "func(dst []float32, dstStride, dstStep int, src []float32, srcStride, srcStep, tiles int)")
	dst, dstStride, dstStep := base("dst"), distance("dstStride"), distance("dstStep")
	src, srcStride, srcStep := base("src"), distance("srcStride"), distance("srcStep")
	loop("tiles", counter(), integer("tiles"), 1, func() {
		var rows [singleLanes]vector
		p := build.GP64()
		build.MOVQ(src, p)
		for j := range rows {
			rows[j] = e.load(operand.Mem{Base: p})
			build.ADDQ(srcStride, p)
		}
		// Interleave single numbers, then pairs, and then halves.
		for j := 0; j < singleLanes; j += 2 {
			rows[j], rows[j+1] = e.apply(build.VUNPCKLPS, rows[j], rows[j+1]), e.apply(build.VUNPCKHPS, rows[j], rows[j+1])
		}
		for j := 0; j < singleLanes; j += 4 {
			a, b, c, d := rows[j], rows[j+1], rows[j+2], rows[j+3]
			rows[j], rows[j+1] = e.apply(build.VUNPCKLPD, a, c), e.apply(build.VUNPCKHPD, a, c)
			rows[j+2], rows[j+3] = e.apply(build.VUNPCKLPD, b, d), e.apply(build.VUNPCKHPD, b, d)
		}
		build.MOVQ(dst, p)
		for j := range rows {
			column := e.vector()
			build.VPERM2F128(operand.U8([]uint8{0x20, 0x31}[j/4]), rows[4+j%4], rows[j%4], column)
			store(column, operand.Mem{Base: p})
			build.ADDQ(dstStride, p)
		}
		build.ADDQ(srcStep, src)
		build.ADDQ(dstStep, dst)
	})
	e.ret()
}
