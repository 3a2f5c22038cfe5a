package dataset

import (
	"encoding/binary"
	"math"
)

// This file reads the spelling that nearly every number has: an optional minus,
// digits, and perhaps a decimal mark and more digits.

// exactDigits fit a float64, as does 10^exactDigits.
const exactDigits = 15

// shortDecimal reads a number that has so few digits that the division is the only
// rounding, which makes it exact.
func shortDecimal(text []byte, mark byte) (float64, bool) {
	sign := 1.0
	if len(text) > 0 && text[0] == '-' {
		sign, text = -1, text[1:]
	}
	var digits int64
	count, point := 0, -1
	for i, c := range text {
		switch {
		case c-'0' <= 9:
			digits, count = digits*10+int64(c-'0'), count+1
		case c == mark && mark != 0 && point < 0:
			point = i
		default:
			return 0, false
		}
	}
	if point >= 0 {
		sign *= math.Pow10(count - point)
	}
	return float64(digits) / sign, count > 0 && count <= exactDigits
}

const (
	// tailDigits of a fraction are read as two words, without a loop.
	tailDigits = 16
	// longestDecimal keeps the digits before the tail within an int64, and every
	// result within the normal range of a float32.
	longestDecimal = 32
	zeros          = 0x3030303030303030 // "00000000"
)

// tail has what it takes to read the last n digits of a fraction, at index n.
type tail struct {
	high, low uint64
	power     float64
}

var tails, tenths = decimalTables()

func decimalTables() (tails [tailDigits + 1]tail, tenths [longestDecimal]float64) {
	for n := range tails {
		tails[n] = tail{math.MaxUint64 << (8 * (16 - n)), math.MaxUint64 << (8 * max(8-n, 0)), math.Pow10(n)}
	}
	for n := range tenths {
		tenths[n] = math.Pow10(-n)
	}
	return tails, tenths
}

// scanDecimalsGo reads cells[0], cells[step] and so on into out, and returns how many
// it read before one that needs more care. Each result is what narrowing the
// exactly rounded float64 gives: the float64 here is off by a few units in its last
// place, which matters only next to the midpoint of two float32s.
func scanDecimalsGo(out []float32, text []byte, cells []span, step int, mark byte) int {
	const dropped, midpoint, margin = 1<<29 - 1, 1 << 28, 16
	for i := range out {
		c := cells[i*step]
		at, to := int(c.from), int(c.to)
		if to < tailDigits || uint(to-at-1) >= longestDecimal {
			return i
		}
		cell := text[:to]
		sign := 0 // signs are random, so they must steer no branch
		if cell[at] == '-' {
			sign = 1
		}
		at += sign

		var head int64
		start := at
		for ; at < len(cell) && cell[at]-'0' <= 9; at++ {
			head = head*10 + int64(cell[at]-'0')
		}
		if uint(at-start)-1 >= shortestID-1 { // no digits, or perhaps an id
			return i
		}
		x := float64(head)
		if at < len(cell) {
			if cell[at] != mark {
				return i
			}
			scale := len(cell) - at - 1
			for at++; at < len(cell)-tailDigits; at++ {
				if cell[at]-'0' > 9 {
					return i
				}
				head = head*10 + int64(cell[at]-'0')
			}
			t, last := &tails[len(cell)-at], (*[tailDigits]byte)(cell[to-tailDigits:])
			high := (binary.LittleEndian.Uint64(last[:8]) ^ zeros) & t.high
			low := (binary.LittleEndian.Uint64(last[8:]) ^ zeros) & t.low
			if !areDigits(high, low) {
				return i
			}
			x = (float64(head)*t.power + float64(int64(eightDigits(high)*1e8+eightDigits(low)))) * tenths[uint(scale)%longestDecimal]
		}

		bits := math.Float64bits(x)
		if bits&dropped-(midpoint-margin) <= 2*margin {
			return i
		}
		out[i] = math.Float32frombits(math.Float32bits(float32(x)) | uint32(sign)<<31)
	}
	return len(out)
}

// areDigits reports whether no byte of a or b exceeds 9.
func areDigits(a, b uint64) bool {
	const carry, tops = 0x7676767676767676, 0x8080808080808080
	return ((a+carry)|(b+carry)|a|b)&tops == 0
}

// eightDigits returns the number whose digits are the bytes of w, lowest byte
// first, by joining neighbours into pairs, then fours, then all eight.
func eightDigits(w uint64) uint64 {
	w = w * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	w = w * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return w * (10000<<32 + 1) >> 32
}
