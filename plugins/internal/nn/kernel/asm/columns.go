package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// eachStrip runs body at the offset of each vector of columns. It is told how
// many columns are left.
func (s set) eachStrip(body func(column, left reg.Register)) {
	column, left := zeroed(), integer("cols")
	countDown("strip", left, s.lanes, func() {
		body(column, left)
		ADDQ(U32(s.bytes()), column)
	})
}

// eachRow runs body on a strip's vector in each row of the named matrix.
func eachRow(label, matrix string, column reg.Register, body func(vector Mem)) {
	row, step := base(matrix), stride("stride")
	ADDQ(column, row)
	countDown(label, integer("rows"), 1, func() {
		body(Mem{Base: row})
		ADDQ(step, row)
	})
}

func (s set) squash() {
	s.function("squash", "y, x, center, scale, missing []float32, rows, cols, stride int")
	one, high, low := s.load(s.constant(1)), s.load(s.constant(0x1p30)), s.load(s.constant(-0x1p30))
	softness := s.load(s.constant(1.0 / 4))
	xStride := stride("cols")
	s.eachStrip(func(column, left reg.Register) {
		mask := s.firstLanes(left)
		center, scale := s.load(at(base("center"), column)), s.load(at(base("scale"), column))
		missing := s.load(at(base("missing"), column))
		x := base("x")
		eachRow("row", "y", column, func(y Mem) {
			z := s.do(VMULPS, s.do(VSUBPS, s.loadMasked(at(x, column), mask), center), scale)
			bounded := s.do(VMAXPS, s.do(VMINPS, z, high), low)
			divisor := s.abs(bounded)
			VFMADD213PS(one, softness, divisor)
			VMOVUPS(s.choose(isOrdered, z, z, s.do(VDIVPS, bounded, divisor), missing), y)
			ADDQ(xStride, x)
		})
	})
	s.end()
}

func (s set) softmax() {
	s.function("softmax", "x []float32, rows, cols, stride int")
	s.eachStrip(func(column, _ reg.Register) {
		top, sum := s.load(s.constant(-math.MaxFloat32)), s.zero()
		eachRow("top", "x", column, func(x Mem) { VMAXPS(x, top, top) })
		eachRow("exp", "x", column, func(x Mem) {
			// VMAXPS passes on a NaN in its second operand.
			e := s.exp(s.do(VMAXPS, s.load(s.constant(-60)), s.do(VSUBPS, s.load(x), top)))
			VADDPS(e, sum, sum)
			VMOVUPS(e, x)
		})
		eachRow("share", "x", column, func(x Mem) { VMOVUPS(s.do(VDIVPS, s.load(x), sum), x) })
	})
	s.end()
}

// exp returns eˣ for |x| < 87, as 2ⁿ·eʳ with r = x − n·ln 2 and |r| ≤ ln 2 / 2.
func (s set) exp(x reg.VecVirtual) reg.VecVirtual {
	// A sum this large has no fraction, so adding rounds n, and leaves n + 127,
	// the exponent field of 2ⁿ, in the lowest bits.
	rounder := s.constant(0x1.8p23 + 127)
	power := s.load(rounder)
	VFMADD231PS(s.constant(math.Log2E), x, power)
	n := s.do(VSUBPS, power, rounder)
	VPSLLD(U8(23), power, power)

	const ln2 = float32(math.Ln2)
	VFNMADD231PS(s.constant(ln2), n, x)
	VFNMADD231PS(s.constant(float32(math.Ln2-float64(ln2))), n, x)

	series := s.load(s.constant(1.0 / 720))
	for _, factorial := range []float32{120, 24, 6, 2, 1, 1} {
		VFMADD213PS(s.constant(1/factorial), x, series)
	}
	return s.do(VMULPS, series, power)
}
