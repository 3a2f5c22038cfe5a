package deciding

import (
	"fmt"
	"maps"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
)

// difference names a field in which a payment is not the one that is stored, or returns "".
func difference(stored, sent *fraud.Record) string {
	a, b := &stored.Transaction, &sent.Transaction
	wasImported := stored.Outcome != nil && stored.Outcome.Evidence == nil // and a log does not say what was stamped
	for _, field := range []struct {
		name string
		same bool
	}{
		{"account", a.Account == b.Account}, {"amount", a.Amount == b.Amount},
		{"time", a.Time.Equal(b.Time) || sent.Stamped && (stored.Stamped || wasImported)},
		{"currency", a.Currency == b.Currency}, {"merchant", a.Merchant == b.Merchant}, {"category", a.Category == b.Category},
		{"country", a.Country == b.Country}, {"home_country", a.HomeCountry == b.HomeCountry},
		{"lat or lon", a.Place == b.Place}, {"card_present", a.CardPresent == b.CardPresent}, {"device", a.Device == b.Device},
		{"account_opened", a.AccountOpened.Equal(b.AccountOpened)},
		{"attribute", sameEntries(a.Attributes, b.Attributes)}, {"feature", sameEntries(a.Features, b.Features)},
	} {
		if !field.same {
			return field.name
		}
	}
	return ""
}

// sameEntries ignores the letter case of names, as the columns of an export do.
func sameEntries[V string | float32](a, b map[string]V) bool {
	folded := func(entries map[string]V) map[string]V {
		byFold := make(map[string]V, len(entries))
		for key, value := range entries {
			byFold[name.Fold(key)] = value
		}
		return byFold
	}
	return maps.Equal(a, b) || maps.Equal(folded(a), folded(b))
}

// conflict returns an error unless a payment is the one that is stored under its id.
func conflict(stored, sent *fraud.Record) error {
	if field := difference(stored, sent); field != "" {
		return fmt.Errorf("%w: %q came before with another %s; give each payment an id of its own", ErrConflict, sent.ID, field)
	}
	return nil
}
