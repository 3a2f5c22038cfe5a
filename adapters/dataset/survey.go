package dataset

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/fraudd/fraudd/core/fraud"
)

// survey is some columns of a block read as numbers, with a census of each.
type survey struct {
	// values holds one column after another. A cell that is no number is missing.
	values   []float32
	rows     int
	censuses []census
}

func (s *survey) column(i int) []float32 { return s.values[i*s.rows : (i+1)*s.rows : (i+1)*s.rows] }

func (s *survey) take(f *File, b *block, columns []int) {
	s.rows = b.rows()
	s.values = slices.Grow(s.values[:0], s.rows*len(columns))[:s.rows*len(columns)]
	s.censuses = append(s.censuses[:0], make([]census, len(columns))...)
	const tile = 32 // rows, few enough to stay in the cache while their columns are read
	for from := 0; from < s.rows; from += tile {
		for i, column := range columns {
			s.censuses[i].read(s.column(i)[:min(from+tile, s.rows)], from, b, column, f.notations[column])
		}
	}
}

// takeNumbers is take for columns that must hold numbers.
func (s *survey) takeNumbers(f *File, b *block, columns []int) error {
	s.take(f, b, columns)
	var first fault
	for i := range s.censuses {
		first = earlier(first, s.censuses[i].notNumber)
	}
	return first.report(f)
}

// census counts what the cells of a column hold.
type census struct {
	// quantities are numbers, apart from the long ones that are ids.
	quantities int
	// texts are words and ids. Flags are not counted, so that yes, no and unknown
	// are categories, but yes and no alone are numbers.
	texts int
	// flags are the first words for 0 and 1.
	flags [2]string
	// The first cells that do not suit a column of numbers, and one of text.
	notNumber, notText fault
}

// read fills out from the given row on.
func (c *census) read(out []float32, row int, b *block, column int, n notation) {
	if b.binary(column) {
		for ; row < len(out); row++ {
			out[row] = narrow(b.floats[column][row])
		}
		return
	}
	for ; row < len(out); row++ {
		if n.mark != 0 {
			plain := scanDecimals(out[row:], b.text, b.cells[row*b.width+column:], b.width, n.mark)
			c.quantities, row = c.quantities+plain, row+plain
		}
		if row < len(out) {
			out[row] = c.readOdd(b, row, column, n)
		}
	}
}

func (c *census) readOdd(b *block, row, column int, n notation) float32 {
	cell := b.cell(row, column)
	x, k := n.parse(cell)
	switch {
	case k == word && !hasUnit(cell), k == number && isLongID(cell):
		c.texts++
	case k != missing && k != flag:
		c.quantities++
	case k == flag && c.flags[int(x)] == "":
		c.flags[int(x)] = string(bytes.TrimSpace(cell))
	}
	if k.faulty() && !c.notNumber.seen() {
		c.notNumber = fault{b.sight(row, column), k.complaint()}
	}
	if k == word && !c.notText.seen() && !utf8.Valid(cell) {
		c.notText = fault{b.sight(row, column), notUTF8}
	}
	return narrow(x)
}

// hasUnit reports whether a cell is like $12, 3.5% or 12.50 EUR. A column of those
// is a mistake rather than a column of categories.
func hasUnit(cell []byte) bool {
	amount := bytes.TrimFunc(cell, func(r rune) bool { return r < '0' || r > '9' })
	if len(amount) == 0 {
		return false
	}
	before, after, _ := bytes.Cut(cell, amount)
	unit := bytes.Trim(before, " -+(")
	if len(unit) == 0 {
		unit = bytes.Trim(after, " \u00a0)")
	}
	r, size := utf8.DecodeRune(unit)
	symbol := size == len(unit) && (r == '%' || unicode.Is(unicode.Sc, r))
	code := len(unit) == len("EUR") && !bytes.ContainsFunc(unit, func(r rune) bool { return r < 'A' || r > 'Z' })
	if !symbol && (!code || !bytes.ContainsAny(amount, ".,")) {
		return false
	}
	_, k := notation{}.parse(amount)
	return k != word
}

// narrow gives every NaN the same bits.
func narrow(x float64) float32 {
	if math.IsNaN(x) {
		return fraud.Missing()
	}
	return fraud.Narrow(x)
}

// shortestID is the length of the shortest card number.
const shortestID = 13

// isLongID spares the 13 digits of a time in milliseconds.
func isLongID(cell []byte) bool {
	cell = bytes.TrimSpace(cell)
	return len(cell) >= shortestID && (allDigits(cell) && len(cell) >= 15 || fraud.IsCardNumber(string(cell)))
}

func (c *census) add(later *census) {
	c.quantities += later.quantities
	c.texts += later.texts
	c.flags = [2]string{cmp.Or(c.flags[0], later.flags[0]), cmp.Or(c.flags[1], later.flags[1])}
	c.notNumber, c.notText = cmp.Or(c.notNumber, later.notNumber), cmp.Or(c.notText, later.notText)
}

func (c *census) textual() bool { return c.texts > c.quantities }
