package fraud_test

import (
	"strings"
	"testing"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/fuzztest"
	"github.com/fraudd/fraudd/core/spelling"
)

// Any value of a payment may be read as a card number, a time or a text.
func FuzzValue(f *testing.F) {
	for _, seed := range []string{`="4111 1111-1111 1111"`, "4.111111111111111E+15", "4111.1111.1111.1111,00", "2025-03-31 14:00:00 +0100", "'=1+1", " Zoe\u0308\u00a0", "5411.0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		fuzztest.Budget(t, 1<<20+1000*len(value))
		if digits := fraud.CardDigits(value); fraud.IsCardNumber(value) {
			if !fraud.IsCardNumber(digits) || strings.Trim(digits, "0123456789") != "" {
				t.Errorf("the card's digits are %q", digits)
			}
			if hidden := fraud.HideCards(value); strings.Contains(hidden, digits) {
				t.Errorf("the card shows in %q", hidden)
			}
		} else if fraud.HideCards(value); digits != value {
			t.Errorf("what is no card became %q", digits)
		}
		if at, err := spelling.Time(value, time.UTC); err == nil && !time.Unix(0, at.UnixNano()).Equal(at) {
			t.Errorf("%v cannot be counted in nanoseconds", at)
		}
		if back := spelling.Unguard(spelling.Guard(value)); back != value {
			t.Errorf("it reads back as %q", back)
		}
		if text := spelling.Text([]byte(value)); spelling.IsPlain(value) && string(text) != value {
			t.Errorf("plain text became %q", text)
		}
	})
}
