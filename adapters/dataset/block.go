package dataset

import (
	"math"
	"strconv"
)

// A source cuts a file of one format into blocks.
type source interface {
	head() head
	// read takes the next rows into b, or returns io.EOF. Calls do not overlap.
	read(b *block, want selection) error
	// split finds the cells of a block that was read. Calls may overlap. After an
	// error b holds the rows before it.
	split(b *block, want selection) error
}

// head is what the start of a file tells.
type head struct {
	names []string
	// line is that of the header, or 0 if the format has none.
	line   int
	sample *block
	// decimal is the mark that the format suggests, or 0 if it suggests none.
	decimal byte
}

// selection is what a reader wants of a source.
type selection struct {
	columns []int
	// matters, if set, picks the columns that are an error if the start of the file
	// did not announce them. Others are skipped.
	matters func(column string) bool
}

// block is a run of rows, cut into cells. Its memory is used again for later rows.
type block struct {
	text []byte
	// firstLine is the line at which text starts.
	firstLine int
	// cells is a matrix in row order, with a span of text for every column.
	cells []span
	width int
	// lines holds the line at which each row starts.
	lines []int
	// floats holds, in place of their cells, the columns that the file stores in
	// binary. It is nil for a text format, and an entry is nil for any other column.
	floats [][]float64
}

type span struct{ from, to uint32 }

func spanOf(from, to int) span { return span{uint32(from), uint32(to)} }

func (b *block) reset(width int) {
	b.width, b.cells, b.lines = width, b.cells[:0], b.lines[:0]
}

func (b *block) rows() int { return len(b.lines) }

func (b *block) binary(column int) bool { return b.floats != nil && b.floats[column] != nil }

// cell returns a cell as text, which is empty where the file has no value.
func (b *block) cell(row, column int) []byte {
	if b.binary(column) {
		return formatFloat(b.floats[column][row])
	}
	s := b.cells[row*b.width+column]
	return b.text[s.from:s.to]
}

func formatFloat(x float64) []byte {
	if math.IsNaN(x) {
		return nil
	}
	return strconv.AppendFloat(nil, x, 'f', -1, 64)
}

func (b *block) sight(row, column int) sighting {
	return sighting{b.lines[row], column, string(b.cell(row, column))}
}
