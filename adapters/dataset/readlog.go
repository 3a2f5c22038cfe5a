package dataset

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/spelling"
)

// Log reads the whole file as payments, with their labels if it has any. With
// needLabels it must have a label column.
func (f *File) Log(ctx context.Context, needLabels bool) (*Log, error) {
	bound, err := f.bind()
	if err != nil {
		return nil, err
	}
	if len(bound.lacking()) > 0 {
		return nil, f.unmapped(bound)
	}
	if err := f.bindLabel(bound); err != nil {
		return nil, err
	}
	if needLabels && !bound.has(fieldLabel) {
		_, err := f.labelColumn()
		return nil, err
	}
	r, err := f.newLogReader(bound)
	if err != nil {
		return nil, err
	}
	want := selection{columns: slices.Compact(slices.Sorted(slices.Values(slices.Concat(bound.columns(), r.features, slices.Collect(maps.Keys(r.recorded)))))), matters: func(column string) bool {
		return fieldNamed(column) != "" || namesLabels(column) || strings.EqualFold(column, f.givenLabel())
	}}
	if err := scan(ctx, f, want, r.convert, r.add); err != nil {
		return nil, err
	}
	if needLabels && r.log.Len() == 0 {
		return nil, f.errorf("has a header but no rows")
	}
	return r.finish(needLabels)
}

// logReader builds a Log.
type logReader struct {
	file   *File
	bound  binding
	format timeFormat
	// features ends in the columns of any recorded scores, and recorded has those of the texts.
	features []int
	scores   int
	recorded map[int]*dictionary

	log *Log
	// texts has the text fields and the attributes.
	texts  map[string]*dictionary
	labels *labelReader
	order  dateOrder
	swaps  []swap
}

func (f *File) newLogReader(bound binding) (*logReader, error) {
	format, err := newTimeFormat(f.opts)
	if err != nil {
		return nil, fmt.Errorf("--time-format: %w", err)
	}
	r := &logReader{file: f, bound: bound, format: format, log: &Log{zone: format.zone}, texts: map[string]*dictionary{}}
	for _, field := range slices.Sorted(maps.Keys(bound)) {
		if name, ok := strings.CutPrefix(field, featurePrefix); ok {
			r.features = append(r.features, bound[field][0])
			r.log.features = append(r.log.features, fraud.Column{Name: name})
		} else if strings.HasPrefix(field, attributePrefix) || slices.Contains(textFields[:], field) {
			r.texts[field] = newDictionary()
		}
	}
	scores, texts := f.trialColumns()
	r.features, r.scores, r.recorded = append(r.features, scores...), len(scores), make(map[int]*dictionary)
	for _, column := range scores {
		r.log.features = append(r.log.features, fraud.Column{Name: f.columns[column]})
	}
	for _, column := range slices.Concat(texts, f.authorColumns()) {
		r.recorded[column] = newDictionary()
	}
	if bound.has(fieldLabel) {
		r.labels = f.newLabelReader(bound[fieldLabel][0])
	}
	return r, nil
}

func (r *logReader) add(b *block, p *logPart) error {
	l := r.log
	r.order.add(p.order)
	for _, s := range p.swaps {
		s.row += int32(l.Len())
		r.swaps = append(r.swaps, s)
	}
	for i := range l.times {
		l.times[i] = append(l.times[i], p.times[i]...)
	}
	l.amount, l.lat, l.lon = append(l.amount, p.amount...), append(l.lat, p.lat...), append(l.lon, p.lon...)
	l.cardPresent = append(l.cardPresent, p.cardPresent...)
	for i := range l.features {
		l.features[i].Numbers = append(l.features[i].Numbers, p.features.column(i)...)
	}
	for _, line := range b.lines {
		l.lines = append(l.lines, int32(line))
	}
	if err := r.addIDs(b); err != nil {
		return err
	}
	for _, field := range slices.Sorted(maps.Keys(r.texts)) {
		if err := r.addTexts(b, field); err != nil {
			return err
		}
	}
	for column, d := range r.recorded {
		if err := d.addColumn(r.file, b, column); err != nil {
			return err
		}
	}
	if r.labels == nil {
		return nil
	}
	return r.labels.add(b)
}

func (r *logReader) addIDs(b *block) error {
	if !r.bound.has(fieldID) {
		return nil
	}
	column := r.bound[fieldID][0]
	for row := range b.rows() {
		id, err := r.identifier(b, row, column)
		if err != nil {
			return err
		}
		if !utf8.Valid(id) {
			return r.file.cellError(b.sight(row, column), notUTF8)
		}
		if id = spelling.Text(id); bytes.HasPrefix(id, []byte("'")) {
			id = []byte(spelling.Unguard(string(id)))
		}
		r.log.ids.add(id)
	}
	return nil
}

func (r *logReader) addTexts(b *block, field string) error {
	d, column := r.texts[field], r.bound[field][0]
	if strings.HasPrefix(field, attributePrefix) {
		return d.addColumn(r.file, b, column)
	}
	for row := range b.rows() {
		cell, err := r.identifier(b, row, column)
		switch {
		case err != nil:
			return err
		case !d.add(cell):
			return r.file.cellError(b.sight(row, column), notUTF8)
		case field == fieldAccount && d.At(len(d.Codes)-1) == "":
			return r.required(b, row, field)
		}
	}
	return nil
}

// identifier mends an id that has been through a column of floats: 1042.0 is 1042,
// but 4.11111E+15 is past mending, and would merge accounts.
func (r *logReader) identifier(b *block, row, column int) ([]byte, error) {
	cell := bytes.TrimSpace(b.cell(row, column))
	whole := countDigits(cell)
	if whole == 0 || whole == len(cell) || cell[whole] != '.' && cell[whole] != ',' {
		return cell, nil
	}
	fraction := cell[whole+1:]
	if string(fraction) == "0" {
		return cell[:whole], nil
	}
	if exponent := fraction[countDigits(fraction):]; whole == 1 && len(exponent) == len("E+15") && bytes.EqualFold(exponent[:2], []byte("E+")) {
		return nil, r.file.cellError(b.sight(row, column), "is an id that has lost digits as a number; export the column as text")
	}
	return cell, nil
}

// valueOf returns what a cell of text means in a field.
func valueOf(field, cell string) string {
	switch {
	case field == fieldDecision:
		if cell = strings.ToLower(cell); !slices.Contains(fraud.ThreeClasses(), cell) {
			return "" // it is another system's
		}
	case field == fieldAccount || strings.HasPrefix(field, attributePrefix):
		cell = fraud.CardDigits(cell)
	}
	return cell
}

func (r *logReader) finish(needLabels bool) (*Log, error) {
	l := r.log
	monthFirst, err := r.order.settle(r.file, r.format)
	if err != nil {
		return nil, err
	}
	if monthFirst {
		for _, s := range r.swaps {
			l.times[s.field][s.row] = s.monthFirst
		}
	}
	r.file.amountScale().apply(l.amount)
	for field, d := range r.texts {
		text := d.Text // a copy lets the dictionary's map go
		for i, value := range text.Values {
			text.Values[i] = valueOf(field, value)
		}
		if name, ok := strings.CutPrefix(field, attributePrefix); ok {
			l.attributes = append(l.attributes, fraud.Column{Name: name, Text: &text})
		} else {
			l.texts[slices.Index(textFields[:], field)] = text
		}
	}
	r.setRecordedApart()
	if r.labels == nil {
		return l, nil
	}
	// Rows to be scored need not include a fraud.
	if needLabels {
		if err := r.labels.checkPositive(); err != nil {
			return nil, err
		}
	}
	if l.labels, err = r.labels.labels(r.labels.fraudClasses()); err != nil {
		return nil, err
	}
	return l, nil
}
