package deciding

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
	"github.com/fraudd/fraudd/core/spelling"
)

// Limits on a payment, whichever way it comes. Lengths are in bytes.
const (
	maxID         = 128
	maxText       = 1024
	maxName       = 128
	maxAttributes = 100
	maxFeatures   = 4096
	maxAmount     = 1e15
	// maxAhead allows for the callers' clocks.
	maxAhead = time.Hour
)

// Payment is a transaction as a caller states it. A zero value is one that was not given.
type Payment struct {
	ID, Account, Currency, Merchant, Category, Country, HomeCountry, Device string
	Time, AccountOpened                                                     string
	Amount, Lat, Lon                                                        *float64
	CardPresent                                                             *bool
	Attributes                                                              map[string]string
	Features                                                                map[string]float32
	// Explain asks for the scorer's reasons. It is no part of what makes two payments the same.
	Explain bool
}

// admitted returns the record of a payment that has been checked, in the form in which it is kept.
func (p *Payment) admitted(zone *time.Location, mask fraud.Mask, now time.Time) (*fraud.Record, error) {
	r, err := p.record(zone)
	if err != nil {
		return nil, err
	}
	return r, admit(&r.Transaction, mask, now)
}

// record reads a payment, whose times are in zone unless they name their own.
func (p *Payment) record(zone *time.Location) (*fraud.Record, error) {
	r := &fraud.Record{Stamped: p.Time == "", Transaction: fraud.Transaction{
		ID: p.ID, Account: p.Account, Currency: p.Currency, Merchant: p.Merchant, Category: p.Category,
		Country: p.Country, HomeCountry: p.HomeCountry, Device: p.Device, Attributes: p.Attributes, Features: p.Features,
	}}
	switch {
	case p.Amount == nil:
		return nil, errors.New(`"amount" is missing`)
	case p.Lat != nil && p.Lon != nil:
		r.Place = fraud.Place{Lat: *p.Lat, Lon: *p.Lon, Known: true}
	case p.Lat != nil || p.Lon != nil:
		return nil, errors.New(`"lat" and "lon" go together; send both or neither`)
	}
	if r.Amount = *p.Amount; p.CardPresent != nil {
		r.CardPresent = fraud.No
		if *p.CardPresent {
			r.CardPresent = fraud.Yes
		}
	}
	var errTime, errOpened error
	r.Time, errTime = parseTime("time", p.Time, zone)
	r.AccountOpened, errOpened = parseTime("account_opened", p.AccountOpened, zone)
	return r, cmp.Or(errTime, errOpened)
}

// parseTime returns zero for "".
func parseTime(field, text string, zone *time.Location) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	t, err := spelling.Time(text, zone)
	if err != nil {
		return t, fmt.Errorf("%q: %w", field, err)
	}
	return t.Truncate(time.Microsecond), nil
}

func checkNotAhead(field string, t, now time.Time) error {
	if t.Sub(now) > maxAhead {
		return fmt.Errorf("%q is %s, which is more than an hour in the future; check its unit and its zone", field, t.UTC().Format(time.RFC3339))
	}
	return nil
}

// admit checks a payment, and gives it the form in which it is kept. Its texts are then as
// they would be read from a file, and it has no card number in the clear.
func admit(tx *fraud.Transaction, mask fraud.Mask, now time.Time) error {
	err := cmp.Or(
		tidy("id", &tx.ID, maxID), tidy("account", &tx.Account, maxText), tidy("currency", &tx.Currency, maxText),
		tidy("merchant", &tx.Merchant, maxText), tidy("category", &tx.Category, maxText), tidy("country", &tx.Country, maxText),
		tidy("home_country", &tx.HomeCountry, maxText), tidy("device", &tx.Device, maxText),
		checkNotAhead("time", tx.Time, now), admitAttributes(tx, mask), admitFeatures(tx),
	)
	switch {
	case err != nil:
		return err
	case tx.ID == "":
		return errors.New(`"id" is missing`)
	case tx.Account == "":
		return errors.New(`"account" is missing`)
	case !(math.Abs(tx.Amount) <= maxAmount):
		return fmt.Errorf(`"amount" is %v; it must be from %v to %v`, tx.Amount, -maxAmount, maxAmount)
	case !(math.Abs(tx.Place.Lat) <= 90):
		return fmt.Errorf(`"lat" is %v; it must be from -90 to 90`, tx.Place.Lat)
	case !(math.Abs(tx.Place.Lon) <= 360):
		return fmt.Errorf(`"lon" is %v; it must be from -360 to 360`, tx.Place.Lon)
	}
	tx.Account = mask.Of(tx.Account)
	tx.Time, tx.AccountOpened = tx.Time.Truncate(time.Microsecond).UTC(), tx.AccountOpened.Truncate(time.Microsecond).UTC()
	return nil
}

// tidy never repeats the text, which may be a card number.
func tidy(field string, text *string, limit int) error {
	switch {
	case *text == "":
		return nil
	case len(*text) > limit:
		return fmt.Errorf("%q has %d bytes, and may have %d", field, len(*text), limit)
	case spelling.IsPlain(*text):
		return nil
	case !utf8.ValidString(*text) || strings.ContainsFunc(strings.TrimSpace(*text), unicode.IsControl):
		return fmt.Errorf("%q has a control character or is not UTF-8", field)
	}
	if tidied := spelling.Text([]byte(*text)); string(tidied) != *text {
		*text = string(tidied)
	}
	return nil
}

func admitAttributes(tx *fraud.Transaction, mask fraud.Mask) error {
	if err := checkNames("attributes", tx.Attributes, maxAttributes); err != nil {
		return err
	}
	for key, text := range tx.Attributes {
		if err := tidy("attributes."+key, &text, maxText); err != nil {
			return err
		}
		if tx.Attributes[key] = mask.Of(text); text == "" {
			delete(tx.Attributes, key)
		}
	}
	return nil
}

func admitFeatures(tx *fraud.Transaction) error {
	for key, x := range tx.Features {
		if tx.Features[key] = fraud.Narrow(float64(x)); fraud.IsMissing(x) {
			delete(tx.Features, key)
		}
	}
	return checkNames("features", tx.Features, maxFeatures)
}

// checkNames sees that each key can head a column of an export.
func checkNames[V string | float32](field string, values map[string]V, limit int) error {
	if len(values) > limit {
		return fmt.Errorf("%q has %d entries, and may have %d", field, len(values), limit)
	}
	var folded map[string]bool
	for key := range values {
		if tidied := key; tidy(field, &tidied, maxName) != nil || tidied != key || key == "" {
			return fmt.Errorf("%q: %.40q cannot be a name; use up to %d bytes of plain text, with no space at either end", field, key, maxName)
		}
		if fold := name.Fold(key); fold != key {
			if _, twice := values[fold]; twice || folded[fold] {
				return fmt.Errorf("%q has %q twice, in different letter case", field, fold)
			}
			if folded == nil {
				folded = make(map[string]bool, len(values))
			}
			folded[fold] = true
		}
	}
	return nil
}
