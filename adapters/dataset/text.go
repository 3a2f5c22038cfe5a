package dataset

import (
	"unicode/utf8"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/spelling"
)

const notUTF8 = "is not UTF-8; save the file as UTF-8, which Excel calls CSV UTF-8"

// dictionary builds a column of text.
type dictionary struct {
	fraud.Text
	// codes knows each value by every spelling seen so far.
	codes map[string]int32
}

func newDictionary() *dictionary { return &dictionary{codes: map[string]int32{}} }

// add appends a cell, unless it is not UTF-8.
func (d *dictionary) add(cell []byte) bool {
	code, known := d.codes[string(cell)]
	if !known {
		if !utf8.Valid(cell) {
			return false
		}
		value := spelling.Unguard(string(spelling.Text(cell)))
		// A value that begins with an apostrophe is the spelling of another.
		spelt := spelling.Guard(value)
		if code, known = d.codes[spelt]; !known {
			code = int32(len(d.Values))
			d.Values, d.codes[spelt] = append(d.Values, value), code
		}
		if spelt != string(cell) {
			d.codes[string(cell)] = code
		}
	}
	d.Codes = append(d.Codes, code)
	return true
}

// addColumn appends a column of b.
func (d *dictionary) addColumn(f *File, b *block, column int) error {
	for row := range b.rows() {
		if !d.add(b.cell(row, column)) {
			return f.cellError(b.sight(row, column), notUTF8)
		}
	}
	return nil
}

// restart drops the rows. It keeps the values while they are few, since the next
// rows will mostly repeat them.
func (d *dictionary) restart() {
	const few = 1024
	d.Codes = d.Codes[:0]
	if len(d.codes) > few {
		d.Values = d.Values[:0]
		clear(d.codes)
	}
}

// packed is a list of strings that seldom repeat, stored end to end.
type packed struct {
	text []byte
	ends []int
}

func (p *packed) add(s []byte) {
	p.text = append(p.text, s...)
	p.ends = append(p.ends, len(p.text))
}

func (p *packed) at(i int) []byte {
	if i == 0 {
		return p.text[:p.ends[0]]
	}
	return p.text[p.ends[i-1]:p.ends[i]]
}
