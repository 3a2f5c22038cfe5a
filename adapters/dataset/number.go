package dataset

import (
	"bytes"
	"math"
	"strconv"

	"github.com/fraudd/fraudd/core/spelling"
)

// kind is what a cell turns out to hold when it is read as a number.
type kind uint8

const (
	number kind = iota
	missing
	// flag is a word for yes or no, which stands for 1 or 0.
	flag
	// ambiguous is a number such as 1,234 in a file that does not show its decimal mark.
	ambiguous
	word
)

func (k kind) faulty() bool { return k >= ambiguous }

func (k kind) complaint() string {
	if k == ambiguous {
		return "is ambiguous: nothing near the top of the file shows whether that is a decimal mark or a thousands separator; " +
			"save the file without thousands separators, or with another number of decimals"
	}
	return "is not a number"
}

// notation is how a column writes numbers. Only a number like 1,234 or 1.234 needs
// it: any other shows its own decimal mark.
type notation struct {
	// mark is the decimal mark, or 0 if it is unknown.
	mark byte
	// proven is set if the file has shown that the other mark groups thousands.
	proven bool
}

// learnNotations takes each column's decimal mark from its own cells, else from
// the other columns if they agree, else from what the format suggests.
func learnNotations(sample *block, suggested byte) []notation {
	notations := make([]notation, sample.width)
	shown := map[byte]bool{}
	for column := range notations {
		for row := 0; row < sample.rows() && !sample.binary(column); row++ {
			if mark := provenMark(sample.cell(row, column)); mark != 0 {
				notations[column], shown[mark] = notation{mark, true}, true
				break
			}
		}
	}
	usual := notation{mark: suggested}
	if len(shown) == 1 {
		for mark := range shown {
			usual = notation{mark, true}
		}
	}
	for column, n := range notations {
		if !n.proven {
			notations[column] = usual
		}
	}
	return notations
}

// provenMark returns the decimal mark that a cell leaves no doubt about, or 0.
func provenMark(cell []byte) byte {
	points, commas := bytes.Count(cell, []byte{'.'}), bytes.Count(cell, []byte{','})
	if points+commas == 0 || points > 1 && commas == 0 { // the latter may be an IP address
		return 0
	}
	if _, k := (notation{}).parse(cell); k != number {
		return 0
	}
	if commas > 1 {
		return '.'
	}
	return cell[bytes.LastIndexAny(cell, ".,")]
}

// float64 reads a cell of b. Its value is NaN unless its kind is number or flag.
func (n notation) float64(b *block, row, column int) (float64, kind) {
	if !b.binary(column) {
		return n.parse(b.cell(row, column))
	}
	x := b.floats[column][row]
	if math.IsNaN(x) {
		return x, missing
	}
	return x, number
}

func (n notation) parse(cell []byte) (float64, kind) {
	cell = bytes.TrimSpace(cell)
	if x, ok := shortDecimal(cell, n.mark); ok {
		return x, number
	}
	if x, k := parseWord(cell); k != word {
		return x, k
	}
	var room [32]byte
	plain, k := n.appendPlain(room[:0], cell)
	if k != number {
		return math.NaN(), k
	}
	x, _ := strconv.ParseFloat(string(plain), 64) // out of range gives the infinity that is wanted
	return x, number
}

func parseWord(cell []byte) (float64, kind) {
	if x, ok := spelling.Flag(cell); ok {
		return x, flag
	}
	var lower [len("-infinity")]byte
	if len(cell) > len(lower) {
		return math.NaN(), word
	}
	for i, c := range cell {
		lower[i] = toLower(c)
	}
	switch string(lower[:len(cell)]) {
	case "", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "nat", "null", "none", `\n`:
		return math.NaN(), missing
	case "inf", "+inf", "infinity", "+infinity":
		return math.Inf(1), number
	case "-inf", "-infinity":
		return math.Inf(-1), number
	}
	return math.NaN(), word
}

func toLower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// appendPlain appends a number as strconv spells it.
func (n notation) appendPlain(plain, cell []byte) ([]byte, kind) {
	cell, negative := cutSign(cell)
	if negative {
		plain = append(plain, '-')
	}
	whole, exponent := cell, []byte(nil)
	if i := max(bytes.IndexByte(cell, 'e'), bytes.IndexByte(cell, 'E')); i >= 0 {
		whole, exponent = cell[:i], cell[i:]
		if power := bytes.TrimLeft(exponent[1:], "+-"); len(power) == 0 || len(exponent)-len(power) > 2 || !allDigits(power) {
			return nil, word
		}
	}
	var fraction []byte
	if i := max(bytes.LastIndexByte(whole, '.'), bytes.LastIndexByte(whole, ',')); i >= 0 {
		mark, before, after := whole[i], whole[:i], whole[i+1:]
		repeated := bytes.IndexByte(before, mark) >= 0
		doubtful := mark != n.mark && exponent == nil && len(after) == 3 && allDigits(after) &&
			len(before) >= 1 && len(before) <= 3 && before[0] != '0' && allDigits(before)
		switch {
		case repeated && mark == n.mark:
			return nil, word
		case doubtful && !n.proven:
			return nil, ambiguous
		case !doubtful && !repeated:
			whole, fraction = before, after
		}
	}
	plain, ok := appendUngrouped(plain, whole)
	if !ok || !allDigits(fraction) || len(whole)+len(fraction) == 0 {
		return nil, word
	}
	return append(append(append(plain, '.'), fraction...), exponent...), number
}

// cutSign also knows the minus of typographers and of accountants.
func cutSign(cell []byte) (rest []byte, negative bool) {
	for _, around := range [...][2]string{{"-", ""}, {"−", ""}, {"(", ")"}, {"", "-"}} {
		if rest, ok := bytes.CutPrefix(cell, []byte(around[0])); ok {
			if rest, ok = bytes.CutSuffix(rest, []byte(around[1])); ok {
				return rest, true
			}
		}
	}
	return bytes.TrimPrefix(cell, []byte("+")), false
}

// appendUngrouped appends the digits of a whole number, which one separator may
// group in threes, or in India's twos before the last three.
func appendUngrouped(plain, whole []byte) ([]byte, bool) {
	lead := countDigits(whole)
	plain, rest := append(plain, whole[:lead]...), whole[lead:]
	if len(rest) == 0 {
		return plain, true
	}
	if lead == 0 || lead > 3 || whole[0] == '0' {
		return nil, false
	}
	for _, separator := range [...]string{",", ".", " ", "'", "’", "\u00a0", "\u202f"} {
		for size := 0; bytes.HasPrefix(rest, []byte(separator)); {
			rest = rest[len(separator):]
			size = countDigits(rest)
			plain, rest = append(plain, rest[:size]...), rest[size:]
			if len(rest) == 0 {
				return plain, size == 3
			}
			if size != 3 && (size != 2 || separator != ",") || !bytes.HasPrefix(rest, []byte(separator)) {
				return nil, false
			}
		}
	}
	return nil, false
}

// countDigits returns the length of the run of digits that starts text.
func countDigits(text []byte) int {
	for i, c := range text {
		if c-'0' > 9 {
			return i
		}
	}
	return len(text)
}

func allDigits(text []byte) bool { return countDigits(text) == len(text) }
