package dataset

import (
	"bytes"
	"cmp"
	"fmt"
	"math"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
	"github.com/fraudd/fraudd/core/spelling"
)

// swap is the other reading of a date that was stored with its day first.
type swap struct {
	field, row int32
	monthFirst instant
}

// logPart is what a worker makes of one block.
type logPart struct {
	measures
	features survey
	order    dateOrder
	swaps    []swap
}

func (r *logReader) convert(b *block, p *logPart) error {
	p.order, p.swaps = dateOrder{}, p.swaps[:0]
	return cmp.Or(
		r.readTimes(b, p, 0), r.readTimes(b, p, 1), r.readTimes(b, p, 2),
		r.readNumbers(b, &p.amount, fieldAmount, math.MaxFloat64),
		r.readNumbers(b, &p.lat, fieldLat, 90),
		r.readNumbers(b, &p.lon, fieldLon, 360),
		r.readFlags(b, p),
		p.features.takeNumbers(r.file, b, r.features),
	)
}

func (r *logReader) required(b *block, row int, field string) error {
	return r.file.cellError(b.sight(row, r.bound[field][0]), "leaves the payment without its "+field+"; fill it in, remove the row, or choose another column with --map")
}

// readTimes reads the one of timeFields that has the given index.
func (r *logReader) readTimes(b *block, p *logPart, index int) error {
	field := timeFields[index]
	columns := r.bound[field]
	if columns == nil {
		return nil
	}
	times := p.times[index][:0]
	var joined []byte
	for row := range b.rows() {
		cell := b.cell(row, columns[0])
		if len(columns) == 2 {
			joined = append(append(append(joined[:0], bytes.TrimSpace(cell)...), ' '), bytes.TrimSpace(b.cell(row, columns[1]))...)
			cell = joined
		}
		d, err := r.format.parse(cell, r.file.notations[columns[0]])
		if err != nil {
			return r.file.cellError(sighting{b.lines[row], columns[0], string(cell)}, err.Error())
		}
		t, other := instantOf(d.dayFirst), instantOf(d.monthFirst)
		if t != other {
			p.order.note(d, b, row, columns[0])
			if other != never {
				p.swaps = append(p.swaps, swap{int32(index), int32(row), other})
			}
		} else if t == never && field == fieldTime {
			return r.required(b, row, field)
		}
		times = append(times, t)
	}
	p.times[index] = times
	return nil
}

func (r *logReader) readNumbers(b *block, numbers *[]float64, field string, limit float64) error {
	if !r.bound.has(field) {
		return nil
	}
	*numbers = (*numbers)[:0]
	column := r.bound[field][0]
	for row := range b.rows() {
		x, k := r.file.notations[column].float64(b, row, column)
		switch {
		case k.faulty() || k == flag:
			return r.file.cellError(b.sight(row, column), k.complaint())
		case k == missing && field == fieldAmount:
			return r.required(b, row, field)
		case math.Abs(x) > limit:
			return r.file.cellError(b.sight(row, column), fmt.Sprintf("is out of range for a payment's %s", field))
		}
		*numbers = append(*numbers, x)
	}
	return nil
}

func (r *logReader) readFlags(b *block, p *logPart) error {
	if !r.bound.has(fieldCardPresent) {
		return nil
	}
	p.cardPresent = p.cardPresent[:0]
	column := r.bound[fieldCardPresent][0]
	for row := range b.rows() {
		x, k := r.file.notations[column].float64(b, row, column)
		present := fraud.Unknown
		switch {
		case x == 1:
			present = fraud.Yes
		case x == 0:
			present = fraud.No
		case k == word:
			present = answer(name.Fold(string(spelling.Text(b.cell(row, column)))))
		}
		if present == fraud.Unknown && k != missing {
			return r.file.cellError(b.sight(row, column), "is not true, false, yes, no, 1 or 0")
		}
		p.cardPresent = append(p.cardPresent, present)
	}
	return nil
}
