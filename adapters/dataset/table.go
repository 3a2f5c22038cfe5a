package dataset

import (
	"context"
	"fmt"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
)

// Table reads the whole file: the labels, and every other column that is not
// ignored, as numbers or as text according to what it holds.
func (f *File) Table(ctx context.Context) (*fraud.Table, error) { return f.table(ctx, true) }

// AnyTable is like Table, but a file with no label column gives nil labels.
func (f *File) AnyTable(ctx context.Context) (*fraud.Table, error) { return f.table(ctx, false) }

func (f *File) table(ctx context.Context, needLabels bool) (*fraud.Table, error) {
	for _, ignored := range f.opts.Ignore {
		if _, err := f.require(ignored, "--ignore"); err != nil {
			return nil, err
		}
	}
	labelColumn, err := f.everydayLabel()
	if needLabels || f.givenLabel() != "" || f.opts.Positive != "" {
		labelColumn, err = f.labelColumn()
	}
	if err != nil {
		return nil, err
	}
	var columns []int
	for i, column := range f.columns {
		isAuthor := authorNamed(column) != "" && f.IsExport()
		if i != labelColumn && !f.ignored(i) && !isAuthor {
			columns = append(columns, i)
		}
	}

	table := &fraud.Table{}
	labels := f.newLabelReader(labelColumn)
	drafts := make([]draft, len(columns))
	for _, text := range f.opts.Text {
		column, err := f.require(text, "--text")
		if err != nil {
			return nil, err
		}
		if i := slices.Index(columns, column); i >= 0 {
			drafts[i].declaredText = true
		}
	}
	want := selection{columns: columns, matters: func(string) bool { return true }}
	if labelColumn != absent {
		want.columns = append(slices.Clone(columns), labelColumn)
	}
	convert := func(b *block, s *survey) error {
		s.take(f, b, columns)
		return nil
	}
	err = scan(ctx, f, want, convert, func(b *block, s *survey) error {
		table.N += b.rows()
		for i, column := range columns {
			drafts[i].add(b, column, s.column(i), &s.censuses[i])
		}
		if labelColumn == absent {
			return nil
		}
		return labels.add(b)
	})
	if err != nil {
		return nil, err
	}
	if table.N == 0 {
		return nil, f.errorf("has a header but no rows")
	}
	var first fault
	for i := range drafts {
		first = earlier(first, drafts[i].fault())
	}
	if err := first.report(f); err != nil {
		if first.complaint == word.complaint() {
			err = fmt.Errorf("%w; if the column holds categories, name it with --text", err)
		}
		return nil, err
	}
	for i, column := range columns {
		table.Columns = append(table.Columns, drafts[i].finish(f.columns[column]))
		drafts[i] = draft{}
	}
	if labelColumn == absent {
		return table, nil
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

// draft is a column whose kind is not yet certain.
type draft struct {
	census
	numbers []float32
	// cells are kept in case the column is text, until it is settled that it is not.
	cells        packed
	settled      bool
	declaredText bool
}

// settling is how many numbers it takes to rule out text.
const settling = 1000

func (d *draft) add(b *block, column int, numbers []float32, c *census) {
	d.census.add(c)
	d.numbers = append(d.numbers, numbers...)
	if !d.declaredText && (d.settled || b.binary(column) || d.quantities >= settling && !d.textual()) {
		d.settled, d.cells = true, packed{}
		return
	}
	for row := range b.rows() {
		d.cells.add(b.cell(row, column))
	}
}

func (d *draft) isText() bool { return d.declaredText || !d.settled && d.textual() }

func (d *draft) fault() fault {
	if d.isText() {
		return d.notText
	}
	return d.notNumber
}

func (d *draft) finish(name string) fraud.Column {
	if !d.isText() {
		return fraud.Column{Name: name, Numbers: d.numbers, Flags: d.flags}
	}
	values := newDictionary()
	for row := range d.numbers {
		values.add(d.cells.at(row))
	}
	text := values.Text // a copy lets the dictionary's map go
	return fraud.Column{Name: name, Text: &text}
}
