package dataset

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// unmapped explains how to read a file as a log.
func (f *File) unmapped(bound binding) error {
	guess := f.guessBinding(bound)
	suggestion := f.mapping(guess)
	maps.DeleteFunc(suggestion, func(field, column string) bool { return fieldNamed(column) == field })
	for _, field := range guess.lacking() {
		suggestion[field] = "COLUMN"
	}
	return f.errorf("looks like a log of payments, but no column is called %s; read it as a log with --map %s, or as ready features with --table",
		strings.Join(bound.lacking(), " or "), shellQuote(suggestion.String()))
}

var shellSafe = regexp.MustCompile(`^[\pL\d_.,=+-]+$`)

func shellQuote(argument string) string {
	if shellSafe.MatchString(argument) {
		return argument
	}
	return "'" + strings.ReplaceAll(argument, "'", `'\''`) + "'"
}

// clue is a sign that a column holds a field: one of some words in its name, if
// any are given, and first rows that fit.
type clue struct {
	field string
	words string
	fits  func(profile) bool
}

// clues are in order: the first that a column matches takes it.
var clues = []clue{
	{fieldAccountOpened, "opened open signup registered registration", profile.dates},
	{fieldLabelTime, "label reported chargeback", profile.dates},
	{fieldTime, "datetime timestamp time ts", profile.dates},
	{fieldTime, "date transaction trans tx txn created", profile.dates},
	{fieldTime, "", profile.dates},
	{fieldTime, "datetime timestamp time ts date created epoch", profile.unixTimes},
	{fieldAmount, "amount amt", profile.numbers},
	{fieldAmount, "value price total sum", profile.numbers},
	{fieldLabel, "fraud", profile.flags},
	{fieldCategory, "category mcc", profile.present},
	{fieldCurrency, "currency ccy", profile.present},
	{fieldLat, "latitude lat", profile.numbers},
	{fieldLon, "longitude lon long lng", profile.numbers},
	{fieldCountry, "country", profile.present},
	{fieldMerchant, "merchant terminal shop store payee vendor seller", profile.names},
	{fieldDevice, "device", profile.names},
	{fieldAccount, "account acct customer cust client user cardholder card cc pan payer sender buyer member", profile.repeatingID},
	{fieldID, "transaction trans tx txn payment order", profile.uniqueID},
	{fieldAccount, "id", profile.repeatingID},
	{fieldAccount, "", profile.repeatingCodes},
}

// guessBinding adds to bound what the names and first rows of the other columns suggest.
func (f *File) guessBinding(bound binding) binding {
	guess := maps.Clone(bound)
	// The clues below must hold of columns that were found by name too.
	if len(f.opts.Map) == 0 {
		if guess.has(fieldTime) && !f.profile(guess[fieldTime][0]).dates() && !f.profile(guess[fieldTime][0]).unixTimes() {
			delete(guess, fieldTime)
		}
		if guess.has(fieldAccount) && !f.profile(guess[fieldAccount][0]).repeats() {
			delete(guess, fieldAccount)
		}
	}
	names := make([][]string, len(f.columns))
	for i, column := range f.columns {
		names[i] = words(column)
	}
	for _, c := range clues {
		if guess.has(c.field) || c.field == fieldLabel && f.hasLabels() {
			continue
		}
		telling, taken := strings.Fields(c.words), guess.columns()
		for i := range f.columns {
			named := c.words == "" || slices.ContainsFunc(names[i], func(w string) bool { return slices.Contains(telling, w) })
			if named && !slices.Contains(taken, i) && !f.ignored(i) && c.fits(f.profile(i)) {
				guess[c.field] = []int{i}
				break
			}
		}
	}
	if day := guess[fieldTime]; len(day) == 1 && !bound.has(fieldTime) || len(day) == 1 && len(f.opts.Map) == 0 {
		for i := range f.columns {
			if f.profile(day[0]).days() && f.profile(i).clocks() {
				guess[fieldTime] = []int{day[0], i}
				break
			}
		}
	}
	return guess
}

// profile is the first rows of a column.
type profile struct {
	file   *File
	column int
}

func (f *File) profile(column int) profile { return profile{f, column} }

func (p profile) values(yield func([]byte) bool) {
	for row := range p.file.sample.rows() {
		if value := cleanText(p.file.sample.cell(row, p.column)); len(value) > 0 && !yield(value) {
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
	w := words(column)
	return p.present() && !p.flags() && (len(w) == 1 || namesAnID(column) || slices.Contains(w, "name") || p.codes())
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
