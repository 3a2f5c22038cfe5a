package dataset

import (
	"bytes"
	"regexp"
	"slices"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/spelling"
)

// profile is the first rows of a column.
type profile struct {
	file   *File
	column int
}

func (f *File) profile(column int) profile { return profile{f, column} }

func (p profile) values(yield func([]byte) bool) {
	for row := range p.file.sample.rows() {
		if value := spelling.Text(p.file.sample.cell(row, p.column)); len(value) > 0 && !yield(value) {
			return
		}
	}
}

// all reports whether the first few values fit, and that there are some.
func (p profile) all(fits func([]byte) bool) bool {
	const few = 20
	n := 0
	for value := range p.values {
		if !fits(value) {
			return false
		}
		if n++; n == few {
			break
		}
	}
	return n > 0
}

func (p profile) count() (values, distinct int) {
	seen := map[string]bool{}
	for value := range p.values {
		seen[string(value)] = true
		values++
	}
	return values, len(seen)
}

func (p profile) present() bool { return p.all(func([]byte) bool { return true }) }

func (p profile) full() bool {
	values, _ := p.count()
	return values == p.file.sample.rows()
}

// called reports whether the column's name has one of some words.
func (p profile) called(some ...string) bool {
	return slices.ContainsFunc(words(p.file.columns[p.column]), func(w string) bool { return slices.Contains(some, w) })
}

func (p profile) countries() bool { return p.present() && p.called("country") }

func (p profile) dates() bool {
	return p.all(func(v []byte) bool {
		_, ok := parseDate(v, time.UTC)
		return ok
	})
}

func (p profile) days() bool {
	return p.dates() && p.all(func(v []byte) bool { return !bytes.Contains(v, []byte(":")) })
}

var clockTime = regexp.MustCompile(`^\d\d?:\d\d`)

func (p profile) clocks() bool { return p.all(clockTime.Match) }

// unixTimes are numbers large enough to be in this century.
func (p profile) unixTimes() bool {
	return p.all(func(v []byte) bool {
		x, _ := p.file.notations[p.column].parse(v)
		return x > 9.4e8
	})
}

func (p profile) numbers() bool {
	return p.all(func(v []byte) bool {
		_, k := p.file.notations[p.column].parse(v)
		return k != word && k != flag
	})
}

func (p profile) flags() bool {
	return p.all(func(v []byte) bool { return labelOf(string(v)).meaning() != "" })
}

// names tells customer_id and customer from customer_age and card_type.
func (p profile) names() bool {
	column := p.file.columns[p.column]
	return p.present() && !p.flags() && (len(words(column)) == 1 || namesAnID(column) || p.called("name", "email", "fingerprint") || p.codes())
}

// codes are card numbers, or like C1042.
func (p profile) codes() bool {
	return p.all(func(v []byte) bool {
		_, k := p.file.notations[p.column].parse(v)
		return fraud.IsCardNumber(string(v)) || k == word && bytes.ContainsAny(v, "0123456789") && !bytes.ContainsAny(v, " :/")
	}) && !p.dates()
}

func (p profile) repeats() bool {
	values, distinct := p.count()
	return distinct < values
}

func (p profile) repeatingID() bool { return p.names() && p.repeats() }

func (p profile) uniqueID() bool { return p.names() && !p.repeats() }

// repeatingCodes are too many to be categories.
func (p profile) repeatingCodes() bool {
	const categories = 30
	if !p.codes() {
		return false
	}
	values, distinct := p.count()
	return distinct > categories && 10*distinct < 9*values
}
