package dataset

import (
	"math"
	"slices"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// Log is a file's payments in the file's order, stored by column. A column that
// the file lacks is empty.
type Log struct {
	zone *time.Location
	measures
	ids        packed
	texts      [len(textFields)]fraud.Text
	attributes []fraud.Column
	features   []fraud.Column
	// recorded holds, by name, the columns that [Log.Trials] needs, and those of the labels' authors.
	recorded map[string]fraud.Column
	labels   *fraud.Labels
	lines    []int32
}

var _ fraud.Log = (*Log)(nil)

// measures are the columns of a log that are not text.
type measures struct {
	// times follows timeFields.
	times            [3][]instant
	amount, lat, lon []float64
	cardPresent      []fraud.Flag
}

var textFields = [...]string{fieldAccount, fieldCurrency, fieldMerchant, fieldCategory, fieldCountry, fieldHomeCountry, fieldDevice, fieldDecision}

// Len counts the payments.
func (l *Log) Len() int { return len(l.lines) }

// Labels returns nil if the file has no label column.
func (l *Log) Labels() *fraud.Labels { return l.labels }

// Line returns the line of payment i, or its row in a Parquet file, counted from 1.
func (l *Log) Line(i int) int { return int(l.lines[i]) }

// Refunds counts the payments whose amount is negative.
func (l *Log) Refunds() (n int) {
	for _, amount := range l.amount {
		if amount < 0 {
			n++
		}
	}
	return n
}

// Time returns that of payment i.
func (l *Log) Time(i int) time.Time { return l.times[0][i].in(l.zone) }

// AsServed returns the log as a daemon with that mask and zone would hold it.
func (l *Log) AsServed(mask fraud.Mask, zone *time.Location) *Log {
	masked := func(text fraud.Text) fraud.Text {
		text.Values = slices.Clone(text.Values)
		for i, value := range text.Values {
			text.Values[i] = mask.Of(value)
		}
		return text
	}
	served, account := *l, slices.Index(textFields[:], fieldAccount)
	served.zone, served.texts[account], served.attributes = zone, masked(l.texts[account]), slices.Clone(l.attributes)
	for i, c := range l.attributes {
		served.attributes[i].Text = new(masked(*c.Text))
	}
	return &served
}

// At returns payment i.
func (l *Log) At(i int) fraud.Entry {
	var e fraud.Entry
	e.Amount = l.amount[i]
	if l.ids.ends != nil {
		e.ID = string(l.ids.at(i))
	}
	for field, t := range [...]*time.Time{&e.Time, &e.AccountOpened, &e.LabelTime} {
		if l.times[field] != nil {
			*t = l.times[field][i].in(l.zone)
		}
	}
	for field, s := range [len(textFields)]*string{&e.Account, &e.Currency, &e.Merchant, &e.Category, &e.Country, &e.HomeCountry, &e.Device, (*string)(&e.Decision)} {
		if l.texts[field].Codes != nil {
			*s = l.texts[field].At(i)
		}
	}
	if l.lat != nil && l.lon != nil && !math.IsNaN(l.lat[i]+l.lon[i]) {
		e.Place = fraud.Place{Lat: l.lat[i], Lon: l.lon[i], Known: true}
	}
	if l.cardPresent != nil {
		e.CardPresent = l.cardPresent[i]
	}
	if l.labels != nil && l.labels.Of[i] != fraud.Unlabelled {
		e.Label, e.LabelAuthor = fraud.Decision(l.labels.Classes[l.labels.Of[i]]), l.author(i)
	}
	for _, c := range l.attributes {
		if s := c.Text.At(i); s != "" {
			e.Attributes = with(e.Attributes, c.Name, s)
		}
	}
	for _, c := range l.features {
		if x := c.Numbers[i]; !fraud.IsMissing(x) {
			e.Features = with(e.Features, c.Name, x)
		}
	}
	return e
}

func with[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value
	return m
}
