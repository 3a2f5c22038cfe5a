package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// set is an instruction set. Its methods in this file hide all that differs
// between AVX2 and AVX-512.
type set struct {
	name  string
	lanes int
	// accumulators is how many vector registers a tile of a product may fill.
	accumulators int
	constants    *constants
}

func (s set) function(name, parameters string) { function(name+s.name, parameters) }

func (s set) end() {
	VZEROUPPER()
	RET()
}

// bytes is the size of a vector.
func (s set) bytes() int { return 4 * s.lanes }

func (s set) masked() bool { return s.lanes == 16 }

func (s set) vector() reg.VecVirtual {
	if s.masked() {
		return ZMM()
	}
	return YMM()
}

// do returns op(a, b) in a new register. It takes its operands in the order of
// the formula, where the assembler has them backwards.
func (s set) do(op func(...Op), a, b Op) reg.VecVirtual {
	v := s.vector()
	op(b, a, v)
	return v
}

func (s set) load(from Mem) reg.VecVirtual {
	v := s.vector()
	VMOVUPS(from, v)
	return v
}

func (s set) broadcast(from Mem) reg.VecVirtual {
	v := s.vector()
	VBROADCASTSS(from, v)
	return v
}

// parameter returns a 32-bit parameter in every lane.
func (s set) parameter(name string) reg.VecVirtual {
	p, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return s.broadcast(p.Addr)
}

// constant returns an operand with x in every lane.
func (s set) constant(x float32) Mem { return s.constants.repeated(math.Float32bits(x)) }

func (s set) zero() reg.VecVirtual { return s.load(s.constant(0)) }

func (s set) abs(x Op) reg.VecVirtual { return s.do(VANDPS, x, s.constants.repeated(1<<31-1)) }

// Predicates of VCMPPS.
const (
	isLess      = 0x11
	isUnordered = 0x03
)

// choose returns yes in the lanes where predicate(a, b) holds, and no elsewhere.
func (s set) choose(predicate uint8, a, b, yes, no Op) reg.VecVirtual {
	v := s.vector()
	if s.masked() {
		holds := K()
		VCMPPS(U8(predicate), b, a, holds)
		VBLENDMPS(yes, no, holds, v)
		return v
	}
	VCMPPS(U8(predicate), b, a, v)
	VBLENDVPS(v, yes, no, v)
	return v
}

// firstLanes returns a mask of the first n lanes.
func (s set) firstLanes(n reg.Register) reg.Register {
	count := s.vector()
	VMOVQ(n, count.AsX())
	VPBROADCASTD(count.AsX(), count)
	var mask reg.Register = count
	if s.masked() {
		mask = K()
	}
	VPCMPGTD(s.constants.laneNumbers, count, mask)
	return mask
}

// loadMasked reads only the lanes in mask, and leaves the others 0.
func (s set) loadMasked(from Mem, mask reg.Register) reg.VecVirtual {
	v := s.vector()
	if s.masked() {
		VMOVUPS_Z(from, mask, v)
	} else {
		VMASKMOVPS(from, mask, v)
	}
	return v
}

// constants lays out read-only vectors, each once and wide enough for every set.
type constants struct {
	laneNumbers Mem
	byBits      map[uint32]Mem
}

const widest = 16

func newConstants() *constants {
	c := &constants{laneNumbers: GLOBL("laneNumbers", RODATA|NOPTR), byBits: map[uint32]Mem{}}
	for i := range widest {
		DATA(4*i, U32(i))
	}
	return c
}

func (c *constants) repeated(bits uint32) Mem {
	if _, ok := c.byBits[bits]; !ok {
		c.byBits[bits] = GLOBL(fmt.Sprintf("all%08x", bits), RODATA|NOPTR)
		for i := range widest / 2 {
			DATA(8*i, U64(bits)<<32|U64(bits))
		}
	}
	return c.byBits[bits]
}
