package forest

import "math"

// A step is one comparison, packed so that a single addition makes it:
//
//	bits 48-63  where the two steps that may follow lie in the page
//	bits 16-47  2³² − the cut's rank
//	bits  0-15  which of the row's keys to add
//
// A key is a number's rank, in bits 16-47. Adding it carries into the top bits exactly
// when the number is at or above the cut, and so chooses the second step.
//
// A leaf has its value in place of a cut. It adds key 0, which is zero, and points to
// itself, so that a walk can stay there until those beside it have ended.
type step uint64

const (
	rankShift = 16
	nextShift = 48
	// span is the length of a page and of a row's keys. As 16 bits cannot point beyond
	// it, a walk has no bounds to check.
	span = 1 << 16
	// lanes trees are walked at once, so that each one's loads hide the others' waits.
	// More would not fit in amd64's registers.
	lanes = 10
)

// A missing number has two keys, below and above those of all others, and each
// comparison adds the one that sends it the right way.
const (
	missingLow  step = 0
	missingHigh step = math.MaxUint32 << rankShift
)

// rank orders numbers as whole numbers are ordered. Adding 0 makes −0 into 0.
func rank(x float32) uint32 {
	bits := math.Float32bits(x + 0)
	return bits ^ (uint32(int32(bits)>>31) | 1<<31)
}

func keysOf(x float32) (low, high step) {
	if x != x {
		return missingLow, missingHigh
	}
	key := step(rank(x)) << rankShift
	return key, key
}

func comparison(key int, cut float32, next int) step {
	return step(next)<<nextShift | step(-rank(cut))<<rankShift | step(key)
}

func leaf(value float32, self int) step {
	return step(self)<<nextShift | step(math.Float32bits(value))<<rankShift
}

func (s step) value() float32 { return math.Float32frombits(uint32(s >> rankShift)) }

// walk adds to a sum the leaves that a row reaches in a page's trees, whose roots come first.
func walk(page, keys *[span]step, sum float32) float32 {
	a, b, c, d, e := page[0], page[1], page[2], page[3], page[4]
	f, g, h, i, j := page[5], page[6], page[7], page[8], page[9]
	for uint16(a|b|c|d|e|f|g|h|i|j) != 0 {
		a = page[(a+keys[uint16(a)])>>nextShift]
		b = page[(b+keys[uint16(b)])>>nextShift]
		c = page[(c+keys[uint16(c)])>>nextShift]
		d = page[(d+keys[uint16(d)])>>nextShift]
		e = page[(e+keys[uint16(e)])>>nextShift]
		f = page[(f+keys[uint16(f)])>>nextShift]
		g = page[(g+keys[uint16(g)])>>nextShift]
		h = page[(h+keys[uint16(h)])>>nextShift]
		i = page[(i+keys[uint16(i)])>>nextShift]
		j = page[(j+keys[uint16(j)])>>nextShift]
	}
	return sum + a.value() + b.value() + c.value() + d.value() + e.value() + f.value() + g.value() + h.value() + i.value() + j.value()
}
