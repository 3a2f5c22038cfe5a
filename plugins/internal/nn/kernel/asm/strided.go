package main

import . "github.com/mmcloughlin/avo/build"

// copyStrided serves every set. It moves one number at a time, since gathers and
// scatters are no faster, and on some processors far slower.
func copyStrided() {
	function("copyStrided", "to, from []float32, n, toStep, fromStep int")
	to, from, n := base("to"), base("from"), integer("n")
	toRows, fromRows := newQuad(stride("toStep")), newQuad(stride("fromStep"))
	move := func(i int) {
		x := GP32()
		MOVL(fromRows.row(from, i), x)
		MOVL(x, toRows.row(to, i))
	}
	whileOver("four", n, 3, 4, func() {
		for i := range 4 {
			move(i)
		}
		LEAQ(fromRows.row(from, 4), from)
		LEAQ(toRows.row(to, 4), to)
	})
	whileOver("one", n, 0, 1, func() {
		move(0)
		ADDQ(fromRows.step, from)
		ADDQ(toRows.step, to)
	})
	RET()
}
