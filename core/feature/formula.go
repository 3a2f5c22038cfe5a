package feature

import (
	"math"
	"strings"

	"github.com/fraudd/fraudd/core/fraud"
)

func reading(window int) formula {
	return func(_ *fraud.Transaction, r *readings) float64 { return r[window] }
}

// countingThis adds the payment itself, so that a lone one counts 1, as in the
// card's example of an ordinary payment.
func countingThis(window int) formula {
	return func(_ *fraud.Transaction, r *readings) float64 { return r[window] + 1 }
}

// amountRatio goes by size, so that a refund is as unusual as the purchase was.
func amountRatio(tx *fraud.Transaction, r *readings) float64 {
	return math.Abs(tx.Amount) / r[meanPurchase]
}

func hourOfDay(tx *fraud.Transaction, _ *readings) float64 {
	h, m, s := tx.Time.Clock()
	return float64(h*3600+m*60+s) / 3600
}

// dayOfWeek counts from Monday, where package time counts from Sunday.
func dayOfWeek(tx *fraud.Transaction, _ *readings) float64 {
	return float64((tx.Time.Weekday() + 6) % 7)
}

// evenRiskRate is the fraud rate whose risk is one half.
const evenRiskRate = 0.05

// merchantRisk spreads fraud rates, which crowd near zero, over 0 to 1.
func merchantRisk(tx *fraud.Transaction, r *readings) float64 {
	rate := r[categoryRate]
	if tx.Category == "" {
		rate = r[merchantRate]
	}
	return rate / (rate + evenRiskRate)
}

// international takes home, if it is not given, to be where the account makes at
// least half of its payments.
func international(tx *fraud.Transaction, r *readings) float64 {
	switch {
	case tx.Country == "":
		return math.NaN()
	case tx.HomeCountry != "":
		return flag(!strings.EqualFold(tx.Country, tx.HomeCountry))
	case r[inAnyCountry] > 0:
		return flag(r[inThisCountry] < r[inAnyCountry]/2)
	}
	return math.NaN()
}

func cardPresent(tx *fraud.Transaction, _ *readings) float64 {
	if tx.CardPresent == fraud.Unknown {
		return math.NaN()
	}
	return flag(tx.CardPresent == fraud.Yes)
}

func deviceMatch(tx *fraud.Transaction, r *readings) float64 {
	if tx.Device == "" || math.IsNaN(r[anyDeviceAge]) {
		return math.NaN()
	}
	return flag(!math.IsNaN(r[thisDeviceAge]))
}

func accountAgeDays(tx *fraud.Transaction, r *readings) float64 {
	switch {
	case !tx.AccountOpened.IsZero():
		return max(tx.Time.Sub(tx.AccountOpened).Seconds(), 0) / day.Seconds()
	case math.IsNaN(r[accountAge]):
		return 0
	}
	return r[accountAge] / day.Seconds()
}

func flag(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}
