package dataset

import (
	"context"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
)

// Stream hands yield the file's rows in batches, in order and in constant memory.
// A batch holds exactly fields, and is valid only until yield returns. It has
// labels, coded into classes, unless classes is nil. An error from yield ends the
// stream and is returned as it is.
func (f *File) Stream(ctx context.Context, fields []fraud.Field, classes fraud.Classes, yield func(*fraud.Table) error) error {
	columns, err := f.findFields(fields)
	if err != nil {
		return err
	}
	want := selection{columns: slices.Clone(columns)}
	var labels *labelReader
	if classes != nil {
		column, err := f.labelColumn()
		if err != nil {
			return err
		}
		labels, want.columns = f.newLabelReader(column), append(want.columns, column)
	}
	var numeric []int
	texts := make([]*dictionary, len(fields))
	for i, field := range fields {
		if field.Text {
			texts[i] = newDictionary()
		} else {
			numeric = append(numeric, columns[i])
		}
	}

	batch := &fraud.Table{Columns: make([]fraud.Column, len(fields))}
	convert := func(b *block, numbers *survey) error { return numbers.takeNumbers(f, b, numeric) }
	err = scan(ctx, f, want, convert, func(b *block, numbers *survey) (err error) {
		batch.N = b.rows()
		next := 0
		for i, field := range fields {
			if !field.Text {
				batch.Columns[i] = fraud.Column{Name: field.Name, Numbers: numbers.column(next)}
				next++
				continue
			}
			texts[i].restart()
			if err := texts[i].addColumn(f, b, columns[i]); err != nil {
				return err
			}
			batch.Columns[i] = fraud.Column{Name: field.Name, Text: &texts[i].Text}
		}
		if labels != nil {
			labels.restart()
			if err := labels.add(b); err != nil {
				return err
			}
			if batch.Labels, err = labels.labels(classes); err != nil {
				return err
			}
		}
		return yield(batch)
	})
	if err != nil || labels == nil {
		return err
	}
	return labels.checkPositive()
}

func (f *File) findFields(fields []fraud.Field) ([]int, error) {
	columns := make([]int, len(fields))
	var lacking []string
	for i, field := range fields {
		var err error
		if columns[i], err = f.find(field.Name); err != nil {
			return nil, err
		}
		if columns[i] == absent {
			lacking = append(lacking, field.Name)
		}
	}
	if lacking == nil {
		return columns, nil
	}
	var spare []string
	for i, column := range f.columns {
		if !slices.Contains(columns, i) {
			spare = append(spare, column)
		}
	}
	if len(lacking) == 1 {
		return nil, f.errorf("column %q is missing%s", lacking[0], f.hint(lacking[0], spare))
	}
	return nil, f.errorf("columns %s are missing%s", showAll(lacking), f.hint("", nil))
}
