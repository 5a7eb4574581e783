package main

import (
	"fmt"
	"log"
	"math"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vector is a register of float64 lanes.
type vector = reg.VecVirtual

// emitter writes one routine at one vector width. Routines keep to instructions
// that AVX2 and AVX-512 (F and DQ) share, so that one source serves both, and to
// sixteen live vectors.
type emitter struct {
	suffix    string
	lanes     int
	constants map[uint64]operand.Mem
}

// text starts the routine name+suffix.
func (e *emitter) text(name, signature string) {
	build.TEXT(name+e.suffix, build.NOSPLIT, signature)
	build.Pragma("noescape")
	signatures = append(signatures, name+e.suffix+strings.TrimPrefix(signature, "func"))
}

// ret ends a routine.
func (e *emitter) ret() {
	build.VZEROUPPER()
	build.RET()
}

// bytes is the size of a vector.
func (e *emitter) bytes() int { return 8 * e.lanes }

func (e *emitter) vector() vector {
	if e.lanes == 8 {
		return build.ZMM()
	}
	return build.YMM()
}

// bits is a memory operand with these bits in every lane.
func (e *emitter) bits(b uint64) operand.Mem {
	m, ok := e.constants[b]
	if !ok {
		m = build.GLOBL(fmt.Sprintf("c%016x", b), build.RODATA|build.NOPTR)
		for i := range 8 {
			build.DATA(8*i, operand.U64(b))
		}
		e.constants[b] = m
	}
	return m
}

// constant is a memory operand with x in every lane.
func (e *emitter) constant(x float64) operand.Mem { return e.bits(math.Float64bits(x)) }

// base loads the address of a slice parameter.
func base(name string) reg.Register { return build.Load(build.Param(name).Base(), build.GP64()) }

// length loads the length of a slice parameter.
func length(name string) reg.Register { return build.Load(build.Param(name).Len(), build.GP64()) }

// address is where a parameter or a result lies. For real numbers, build.Load and build.Store would emit
// instructions of the older SSE encoding, each of which stalls for tens of nanoseconds once a wide register is in use.
func address(c gotypes.Component) operand.Mem {
	basic, err := c.Resolve()
	if err != nil {
		log.Fatal(err)
	}
	return basic.Addr
}

// scalar broadcasts a float64 parameter.
func (e *emitter) scalar(name string) vector { return e.broadcast(address(build.Param(name))) }

// result stores the low lane of x as a float64 result.
func result(x reg.Register, index int) { build.VMOVSD(x, address(build.ReturnIndex(index))) }

// element addresses the float64 at index i of the slice at p.
func element(p, i reg.Register) operand.Mem { return operand.Mem{Base: p, Index: i, Scale: 8} }

// loop runs body and adds step to i, for as long as i+step ≤ n.
func loop(label string, i, n reg.Register, step int, body func()) {
	last := build.GP64()
	build.LEAQ(operand.Mem{Base: n, Disp: -step}, last)
	build.CMPQ(i, last)
	build.JG(operand.LabelRef(label + "_done"))
	build.Label(label)
	body()
	build.ADDQ(operand.U32(step), i)
	build.CMPQ(i, last)
	build.JLE(operand.LabelRef(label))
	build.Label(label + "_done")
}

// counter is a register that holds zero.
func counter() reg.Register {
	i := build.GP64()
	build.XORQ(i, i)
	return i
}

// each runs body at the index of every whole vector of the named slice.
func (e *emitter) each(slice string, body func(i reg.Register)) {
	i := counter()
	loop("each", i, length(slice), e.lanes, func() { body(i) })
}

func (e *emitter) load(from operand.Op) vector {
	v := e.vector()
	build.VMOVUPD(from, v)
	return v
}

func store(v vector, to operand.Mem) { build.VMOVUPD(v, to) }

func (e *emitter) broadcast(from operand.Op) vector {
	v := e.vector()
	build.VBROADCASTSD(from, v)
	return v
}

func (e *emitter) zero() vector {
	v := e.vector()
	build.VXORPD(v, v, v)
	return v
}

// apply returns a new vector that holds "a instruction b".
func (e *emitter) apply(instruction func(...operand.Op), a vector, b operand.Op) vector {
	v := e.vector()
	instruction(b, a, v)
	return v
}

func (e *emitter) add(a vector, b operand.Op) vector { return e.apply(build.VADDPD, a, b) }
func (e *emitter) sub(a vector, b operand.Op) vector { return e.apply(build.VSUBPD, a, b) }
func (e *emitter) mul(a vector, b operand.Op) vector { return e.apply(build.VMULPD, a, b) }
func (e *emitter) div(a vector, b operand.Op) vector { return e.apply(build.VDIVPD, a, b) }

// accumulate adds a·b to sum, with one rounding.
func accumulate(sum, a vector, b operand.Op) { build.VFMADD231PD(b, a, sum) }

// horner is the polynomial in x with these coefficients, the constant first.
func (e *emitter) horner(x vector, coefficients ...float64) vector {
	p := e.load(e.constant(coefficients[len(coefficients)-1]))
	for i := len(coefficients) - 2; i >= 0; i-- {
		build.VFMADD213PD(e.constant(coefficients[i]), x, p)
	}
	return p
}

// total adds up the lanes of v, into the low lane of the result.
func (e *emitter) total(v vector) reg.Register {
	if e.lanes == 8 {
		high := build.YMM()
		build.VEXTRACTF64X4(operand.U8(1), v, high)
		build.VADDPD(v.AsY(), high, high)
		v = high
	}
	x := build.XMM()
	build.VEXTRACTF128(operand.U8(1), v.AsY(), x)
	build.VADDPD(v.AsX(), x, x)
	build.VHADDPD(x, x, x)
	return x
}
