package dataset

import (
	"encoding/binary"
	"math"
)

// decimal is the number ±digits / 10^scale.
type decimal struct {
	digits   uint64
	scale    int
	negative bool
}

const (
	// maxDigits always fit a uint64, and 10^maxDigits is exact in a float64.
	maxDigits = 19
	zeros     = 0x3030303030303030 // "00000000"
)

var powersOfTen = [maxDigits + 1]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// scanDecimal reads the spelling that nearly every cell has: an optional minus,
// digits, and perhaps mark and more digits.
func scanDecimal(text []byte, mark byte) (d decimal, ok bool) {
	if len(text) == 0 {
		return d, false
	}
	start := 0
	if text[0] == '-' {
		start = 1
	}
	at := start
	for ; at < len(text) && text[at]-'0' <= 9; at++ {
		d.digits = d.digits*10 + uint64(text[at]-'0')
	}
	d.negative = start == 1
	whole := at - start
	if at == len(text) || whole == 0 || text[at] != mark {
		return d, at == len(text) && whole > 0 && whole <= maxDigits
	}
	fraction := text[at+1:]
	d.scale = len(fraction)
	if d.scale > maxDigits || whole > maxDigits || whole+d.scale > maxDigits && d.digits > 0 {
		return d, false
	}

	if len(fraction) < 8 {
		for _, c := range fraction {
			if c-'0' > 9 {
				return d, false
			}
			d.digits = d.digits*10 + uint64(c-'0')
		}
		return d, true
	}
	var stray uint64
	last := binary.LittleEndian.Uint64(fraction[len(fraction)-8:]) ^ zeros
	for ; len(fraction) > 8; fraction = fraction[8:] {
		eight := binary.LittleEndian.Uint64(fraction) ^ zeros
		stray |= aboveNine(eight)
		d.digits = d.digits*1e8 + eightDigits(eight)
	}
	// The last word overlaps the one before. Shifting blanks the shared digits.
	shared := uint(8-len(fraction)) * 8 & 63
	d.digits = d.digits*powersOfTen[len(fraction)] + eightDigits(last>>shared<<shared)
	return d, stray|aboveNine(last) == 0
}

// aboveNine is zero if no byte of w exceeds 9.
func aboveNine(w uint64) uint64 { return (w + 0x7676767676767676 | w) & 0x8080808080808080 }

// eightDigits returns the number whose digits are the bytes of w, lowest byte
// first, by joining neighbours into pairs, then fours, then all eight.
func eightDigits(w uint64) uint64 {
	w = w * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	w = w * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return w * (10000<<32 + 1) >> 32
}

// float64 reports whether its result is exactly rounded. It is if the digits fit
// a float64, since the division is then the only rounding.
func (d decimal) float64() (float64, bool) {
	var sign uint64
	if d.negative {
		sign = 1 << 63
	}
	x := float64(d.digits) / math.Pow10(d.scale)
	return math.Float64frombits(math.Float64bits(x) | sign), d.digits <= 1<<53
}

// float32 reports whether its result is that of narrowing the exactly rounded
// float64. With too many digits the quotient is off by at most two units in its
// last place, which matters only next to the midpoint of two float32s.
func (d decimal) float32() (float32, bool) {
	const dropped, midpoint, margin = 1<<29 - 1, 1 << 28, 4
	x, exact := d.float64()
	return float32(x), math.Float64bits(x)&dropped-(midpoint-margin) > 2*margin || exact
}
