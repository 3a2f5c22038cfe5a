package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func (s set) sigmoid() {
	s.function("sigmoid", "y, x, center []float32, rows, stride int, gain float32")
	y, x, center, step := base("y"), base("x"), base("center"), stride("stride")
	gain, one := s.parameter("gain"), s.load(s.constant(1))
	countDown("row", integer("rows"), 1, func() {
		column := zeroed()
		countDown("vector", integer("stride"), s.lanes, func() {
			minusZ := s.do(VMULPS, s.do(VSUBPS, s.load(at(center, column)), at(x, column)), gain)
			// VMAXPS gives its second operand in place of a NaN.
			e := s.exp(s.do(VMINPS, s.do(VMAXPS, minusZ, s.constant(-20)), s.constant(20)))
			VMOVUPS(s.do(VDIVPS, one, s.do(VADDPS, e, one)), at(y, column))
			ADDQ(U32(s.bytes()), column)
		})
		ADDQ(step, x)
		ADDQ(step, y)
	})
	s.end()
}
