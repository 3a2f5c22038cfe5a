package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (s set) softmax() {
	s.function("softmax", "x []float32, rows, cols, stride int")
	strip, step := base("x"), stride("stride")
	// down runs body on the strip's vector in each row.
	down := func(label string, body func(x Mem)) {
		row := clone(strip)
		countDown(label, integer("rows"), 1, func() {
			body(Mem{Base: row})
			ADDQ(step, row)
		})
	}
	countDown("strip", integer("cols"), s.lanes, func() {
		top, sum := s.load(s.constant(-math.MaxFloat32)), s.zero()
		down("top", func(x Mem) { VMAXPS(x, top, top) })
		down("exp", func(x Mem) {
			// VMAXPS passes on a NaN in its second operand.
			e := s.exp(s.do(VMAXPS, s.load(s.constant(-60)), s.do(VSUBPS, s.load(x), top)))
			VADDPS(e, sum, sum)
			VMOVUPS(e, x)
		})
		down("share", func(x Mem) { VMOVUPS(s.do(VDIVPS, s.load(x), sum), x) })
		ADDQ(U32(s.bytes()), strip)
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
