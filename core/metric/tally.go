package metric

import (
	"maps"
	"math"
	"strings"
)

// Tally counts payments, and their money by currency, which is "" where they name none. A
// refund counts by its size.
type Tally struct {
	Payments int                `json:"payments"`
	Money    map[string]float64 `json:"money"`
}

// Currency is the key of a currency's money in a [Tally].
func Currency(code string) string { return strings.ToUpper(code) }

// NewTally returns a tally of no payments.
func NewTally() Tally { return Tally{Money: make(map[string]float64)} }

// Add counts one payment.
func (t *Tally) Add(amount float64, currency string) {
	t.Payments++
	t.Money[Currency(currency)] += min(math.Abs(amount), math.MaxFloat32) // so that no sum is infinite
}

// Clone returns a tally that later payments leave alone.
func (t Tally) Clone() Tally { return Tally{t.Payments, maps.Clone(t.Money)} }
