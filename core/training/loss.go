package training

import (
	"regexp"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
)

// loss is the money of one fraud.
type loss struct {
	amount   float64
	currency string
}

const ofPayment = `^((transaction|trans|txn|tx|payment|purchase|order)[ _.-]?)?`

var (
	amountName   = regexp.MustCompile(ofPayment + `(amount|amt)$`)
	currencyName = regexp.MustCompile(ofPayment + `(currency|ccy)$`)
)

// losses returns the money of each fraud, by its index among the rows, or nil if the data has no
// money. column names the input of a table that it is read from.
func (s subject) losses() (losses map[int]loss, column string) {
	losses = make(map[int]loss)
	if s.history != nil {
		for i, row := range s.chosen {
			if s.isFraud(i) {
				losses[i] = s.history.losses[row]
			}
		}
		return losses, ""
	}
	amount, currency := s.soleInput(amountName, false), s.soleInput(currencyName, true)
	if amount < 0 {
		return nil, ""
	}
	negative := 0
	for i := range s.rows.N {
		x := s.scorer.Number(s.rows, i, amount)
		if x < 0 {
			negative++
		}
		if !s.isFraud(i) {
			continue
		}
		var l loss
		if fraud.IsFinite(x) {
			l.amount = float64(x)
		}
		if currency >= 0 {
			l.currency = s.scorer.Word(s.rows, i, currency)
		}
		losses[i] = l
	}
	if 4*negative > s.rows.N { // refunds are rarer than that, so the column was standardised
		return nil, ""
	}
	return losses, s.scorer.Inputs()[amount].Name
}

// soleInput returns the index of the one input with such a name, or -1 if there are none or several.
func (s subject) soleInput(pattern *regexp.Regexp, text bool) int {
	found := -1
	for i, input := range s.scorer.Inputs() {
		if input.Text == text && pattern.MatchString(name.Fold(input.Name)) {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}
