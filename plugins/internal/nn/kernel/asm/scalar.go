package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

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
