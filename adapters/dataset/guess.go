package dataset

import (
	"maps"
	"slices"
	"strings"
)

// unmapped explains how to read a file as a log.
func (f *File) unmapped(bound binding) error {
	return f.errorf("no column is called %s; to read it as a log of payments, add --map %s",
		strings.Join(bound.lacking(), " or "), f.suggest(f.guessBinding(bound)).Quoted())
}

// suggest leaves the fields that a log needs and guess lacks for the user to fill in.
func (f *File) suggest(guess binding) Mapping {
	suggestion := f.mapping(guess)
	for _, field := range guess.lacking() {
		suggestion[field] = "COLUMN"
	}
	return suggestion
}

// AsLog returns how a table might be read as a log, or nil if it has no times.
func (f *File) AsLog() Mapping {
	bound, _ := f.bind() // a table has no map to be wrong
	if guess := f.guessBinding(bound); guess.has(fieldTime) {
		return f.suggest(guess)
	}
	return nil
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
	guess := f.guessBinding(bound)
	seeming = f.mapping(guess)
	maps.DeleteFunc(seeming, func(field, _ string) bool { return len(guess[field]) <= len(bound[field]) })
	return columns, seeming, nil
}

// clue is a sign that a column holds a field: one of some words in its name, if
// any are given, and first rows that fit.
type clue struct {
	field string
	words string
	fits  func(profile) bool
}

const accountWords = "account acct customer cust client user cardholder card cc pan payer sender buyer shopper member " +
	"iban konto kontonummer kunde kundennummer rekening compte cuenta conto conta cliente"

// clues are in order: the first that a column matches takes it.
var clues = []clue{
	{fieldAccountOpened, "opened open signup registered registration", profile.dates},
	{fieldLabelTime, "label reported chargeback dispute disputed", profile.dates},
	{fieldTime, "datetime timestamp time ts", profile.dates},
	{fieldTime, "date transaction trans tx txn created", profile.dates},
	{fieldTime, "", profile.dates},
	{fieldTime, "datetime timestamp time ts date created epoch", profile.unixTimes},
	{fieldAmount, "amount amt betrag bedrag montant importe importo valor", profile.numbers},
	{fieldAmount, "value price total sum", profile.numbers},
	{fieldLabel, "fraud fraude frode betrug chargeback disputed", profile.flags},
	{fieldCategory, "category mcc", profile.present},
	{fieldCurrency, "currency ccy", profile.present},
	{fieldLat, "latitude lat", profile.numbers},
	{fieldLon, "longitude lon long lng", profile.numbers},
	{fieldHomeCountry, "home issue issuer issuing bin", profile.countries},
	{fieldCountry, "country", profile.present},
	{fieldMerchant, "merchant terminal shop store payee vendor seller", profile.names},
	{fieldDevice, "device", profile.names},
	{fieldAccount, accountWords, func(p profile) bool { return p.repeatingID() && p.full() && !p.called("email") }},
	{fieldAccount, accountWords, profile.repeatingID},
	{fieldID, "transaction trans tx txn payment order event", profile.uniqueID},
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
	for _, c := range clues {
		if guess.has(c.field) || c.field == fieldLabel && f.hasLabels() {
			continue
		}
		telling, taken := strings.Fields(c.words), guess.columns()
		for i := range f.columns {
			named := c.words == "" || f.profile(i).called(telling...)
			if named && !slices.Contains(taken, i) && !f.ignored(i) && c.fits(f.profile(i)) {
				guess[c.field] = []int{i}
				break
			}
		}
	}
	if day := guess[fieldTime]; len(day) == 1 && f.profile(day[0]).days() {
		for i := range f.columns {
			if !f.ignored(i) && f.profile(i).clocks() {
				guess[fieldTime] = []int{day[0], i}
				break
			}
		}
	}
	return guess
}
