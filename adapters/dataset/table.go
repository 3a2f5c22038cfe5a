package dataset

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"unicode/utf8"

	"github.com/fraudd/fraudd/core/fraud"
)

// Table reads the whole file: the labels, and every other column that is not
// ignored, as numbers or as text according to what it holds.
func (f *File) Table(ctx context.Context) (*fraud.Table, error) {
	for _, ignored := range f.opts.Ignore {
		if _, err := f.require(ignored, "--ignore"); err != nil {
			return nil, err
		}
	}
	labelColumn, err := f.labelColumn()
	if err != nil {
		return nil, err
	}
	var columns []int
	for i := range f.columns {
		if i != labelColumn && !f.ignored(i) {
			columns = append(columns, i)
		}
	}

	table := &fraud.Table{}
	labels := f.newLabelReader(labelColumn)
	drafts := make([]draft, len(columns))
	want := selection{columns: append(slices.Clone(columns), labelColumn), complete: true}
	convert := func(b *block, s *survey) error {
		s.take(f, b, columns)
		return nil
	}
	err = scan(ctx, f, want, convert, func(b *block, s *survey) error {
		table.N += b.rows()
		for i, column := range columns {
			drafts[i].add(b, column, s.numbers.column(i), s.censuses[i])
		}
		return labels.add(b)
	})
	if err != nil {
		return nil, err
	}
	if table.N == 0 {
		return nil, f.errorf("has a header but no rows")
	}
	if err := f.firstFault(drafts); err != nil {
		return nil, err
	}
	for i, column := range columns {
		table.Columns = append(table.Columns, drafts[i].finish(f.columns[column]))
		drafts[i] = draft{}
	}
	classes, err := labels.classes()
	if err != nil {
		return nil, err
	}
	if table.Labels, err = labels.labels(classes); err != nil {
		return nil, err
	}
	return table, nil
}

// survey is a block read as numbers, with a census of each column.
type survey struct {
	numbers  matrix
	censuses []census
}

func (s *survey) take(f *File, b *block, columns []int) {
	s.numbers.resize(b.rows(), len(columns))
	s.censuses = append(s.censuses[:0], make([]census, len(columns))...)
	for row := range b.rows() {
		for i, column := range columns {
			x, k := f.notations[column].float32(b, row, column)
			s.numbers.values[i*b.rows()+row] = x
			c := &s.censuses[i]
			c.count[k]++
			if x >= smallestID && !b.binary(column) && isLongID(b.cell(row, column)) {
				c.ids++
			}
			if k.faulty() && !c.fault.seen() {
				c.fault, c.faultKind = b.sight(row, column), k
			}
			if k == word && !c.garbled.seen() && !utf8.Valid(b.cell(row, column)) {
				c.garbled = b.sight(row, column)
			}
		}
	}
}

// smallestID is below the shortest card number.
const smallestID = 1e12

// isLongID spares the 13 digits of a time in milliseconds.
func isLongID(cell []byte) bool {
	cell = bytes.TrimSpace(cell)
	return allDigits(cell) && (len(cell) >= 15 || fraud.IsCardNumber(string(cell)))
}

// census counts what the cells of a column hold.
type census struct {
	count [kinds]int
	// ids counts the numbers that are card numbers or other long ids.
	ids int
	// fault is the first cell that does not read as a number.
	fault     sighting
	faultKind kind
	// garbled is the first cell that is not UTF-8.
	garbled sighting
}

func (c *census) add(later census) {
	for k, n := range later.count {
		c.count[k] += n
	}
	c.ids += later.ids
	if !c.fault.seen() {
		c.fault, c.faultKind = later.fault, later.faultKind
	}
	c.garbled = cmp.Or(c.garbled, later.garbled)
}

func (c *census) quantities() int { return c.count[number] + c.count[ambiguous] - c.ids }

// textual does not count flags as numbers, so that yes, no and unknown are categories.
func (c *census) textual() bool { return c.count[word]+c.ids > c.quantities() }

// draft is a column whose kind is not yet certain.
type draft struct {
	census
	numbers []float32
	// cells are kept in case the column is text, until it is settled that it is not.
	cells   packed
	settled bool
}

// settling is how many numbers it takes to rule out text.
const settling = 1000

func (d *draft) add(b *block, column int, numbers []float32, c census) {
	d.census.add(c)
	d.numbers = append(d.numbers, numbers...)
	if d.settled || b.binary(column) || d.quantities() >= settling && !d.textual() {
		d.settled, d.cells = true, packed{}
		return
	}
	for row := range b.rows() {
		d.cells.add(b.cell(row, column))
	}
}

func (d *draft) isText() bool { return !d.settled && d.textual() }

// firstFault reports the earliest cell that does not suit its column.
func (f *File) firstFault(drafts []draft) error {
	var first sighting
	var complaint string
	for i := range drafts {
		d := &drafts[i]
		s, c := d.fault, d.faultKind.complaint()
		if d.isText() {
			s, c = d.garbled, notUTF8
		}
		if s.seen() && (!first.seen() || s.line < first.line) {
			first, complaint = s, c
		}
	}
	if !first.seen() {
		return nil
	}
	return f.cellError(first, complaint)
}

func (d *draft) finish(name string) fraud.Column {
	if !d.isText() {
		return fraud.Column{Name: name, Numbers: d.numbers}
	}
	values := newDictionary()
	for row := range d.numbers {
		values.add(d.cells.at(row))
	}
	text := values.Text // a copy lets the dictionary's map go
	return fraud.Column{Name: name, Text: &text}
}
