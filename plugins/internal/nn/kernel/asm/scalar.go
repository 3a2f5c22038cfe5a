package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// function starts a function with the given name and parameters.
func function(name, parameters string) {
	TEXT(name, NOSPLIT, "func("+parameters+")")
	Pragma("noescape")
}

// integer loads an int parameter.
func integer(name string) reg.Register { return Load(Param(name), GP64()) }

// stride loads a parameter that counts floats, as bytes.
func stride(name string) reg.Register {
	r := integer(name)
	SHLQ(U8(2), r)
	return r
}

// base loads the address of a slice parameter.
func base(name string) reg.Register { return Load(Param(name).Base(), GP64()) }

func clone(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

func zeroed() reg.Register {
	r := GP64()
	XORQ(r, r)
	return r
}

func at(pointer, offset reg.Register) Mem { return Mem{Base: pointer, Index: offset, Scale: 1} }

// quad lets one pointer reach four rows that are step bytes apart.
type quad struct{ step, step3 reg.Register }

func newQuad(step reg.Register) quad {
	q := quad{step, GP64()}
	LEAQ(Mem{Base: step, Index: step, Scale: 2}, q.step3)
	return q
}

// row addresses row i from first, up to row 4, where the next quad begins.
func (q quad) row(first reg.Register, i int) Mem {
	switch i {
	case 0:
		return Mem{Base: first}
	case 3:
		return at(first, q.step3)
	}
	return Mem{Base: first, Index: q.step, Scale: uint8(i)}
}

// countDown runs body, takes step from n, and repeats while n is positive.
func countDown(label string, n reg.Register, step int, body func()) {
	Label(label)
	body()
	SUBQ(U32(step), n)
	JG(LabelRef(label))
}

// whileOver runs body and takes step from n, for as long as n exceeds floor.
func whileOver(label string, n reg.Register, floor, step int, body func()) {
	CMPQ(n, U32(floor))
	JLE(LabelRef(label + "_done"))
	Label(label)
	body()
	SUBQ(U32(step), n)
	CMPQ(n, U32(floor))
	JG(LabelRef(label))
	Label(label + "_done")
}
