package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (s set) squash() {
	s.function("squash", "y, x, center, scale, missing []float32, rows, cols, stride int")
	y, x, yStride, xStride := base("y"), base("x"), stride("stride"), stride("cols")
	center, scale, missing := base("center"), base("scale"), base("missing")
	one, quarter := s.load(s.constant(1)), s.load(s.constant(1.0/4))
	high, low := s.load(s.constant(0x1p30)), s.load(s.constant(-0x1p30))

	squash := func(raw Op, column reg.Register) {
		z := s.do(VMULPS, s.do(VSUBPS, raw, at(center, column)), at(scale, column))
		bounded := s.do(VMAXPS, s.do(VMINPS, z, high), low)
		divisor := s.abs(bounded)
		VFMADD213PS(one, quarter, divisor)
		VMOVUPS(s.choose(isUnordered, z, z, at(missing, column), s.do(VDIVPS, bounded, divisor)), at(y, column))
	}

	// The rows of x have no padding, so the last vector of each, which holds
	// (cols − 1) mod lanes + 1 numbers, is read through a mask.
	tail := integer("cols")
	DECQ(tail)
	ANDQ(U8(s.lanes-1), tail)
	INCQ(tail)
	mask := s.firstLanes(tail)

	countDown("row", integer("rows"), 1, func() {
		column := zeroed()
		whileOver("vector", integer("cols"), s.lanes, s.lanes, func() {
			squash(s.load(at(x, column)), column)
			ADDQ(U32(s.bytes()), column)
		})
		squash(s.loadMasked(at(x, column), mask), column)
		ADDQ(xStride, x)
		ADDQ(yStride, y)
	})
	s.end()
}
