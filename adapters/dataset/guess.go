package dataset

import (
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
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
		strings.Join(bound.lacking(), " or "), shellescape.Quote(suggestion.String()))
}

// Unmapped returns the columns of a log that are neither mapped nor ignored, and
// the fields that some of them seem to hold.
func (f *File) Unmapped() (columns []string, seeming Mapping, err error) {
	bound, err := f.bind()
	if err == nil {
		err = f.bindLabel(bound)
	}
	if err != nil {
		return nil, nil, err
	}
	scores, texts := f.trialColumns()
	taken := slices.Concat(bound.columns(), scores, texts, f.authorColumns())
	for i, column := range f.columns {
		if !slices.Contains(taken, i) && !f.ignored(i) && (!bound.has(fieldDecision) || !slices.Contains(outcomeColumns, column)) {
			columns = append(columns, column)
		}
	}
	seeming = f.mapping(f.guessBinding(bound))
	maps.DeleteFunc(seeming, func(field, _ string) bool { return bound.has(field) })
	return columns, seeming, nil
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
	// A table may well have a column called Time that holds no dates.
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
	if day := guess[fieldTime]; len(day) == 1 && f.profile(day[0]).days() {
		for i := range f.columns {
			if f.profile(i).clocks() {
				guess[fieldTime] = []int{day[0], i}
				break
			}
		}
	}
	return guess
}
