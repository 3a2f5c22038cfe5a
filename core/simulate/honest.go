package simulate

import (
	"math"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// The chances, on any day, that a customer does each thing.
const (
	tripChance     = 1.0 / 90
	newPhoneChance = 1.0 / 300
	splurgeChance  = 1.0 / 50
	spreeChance    = 1.0 / 90
	bingeChance    = 1.0 / 400
)

// live plans a customer's own payments for today.
func (w *world) live(c *customer) {
	if w.chance(float64(day) / float64(meanAccountLife)) {
		*c = w.newCustomer(w.today) // one account closes and another opens
	}
	if w.chance(newPhoneChance) {
		c.phone = w.id("dev")
	}
	if !w.today.Before(c.backOn) {
		c.where = c.home
		if w.chance(tripChance) {
			c.where, c.backOn = w.elsewhere(c, 0.55), w.today.AddDate(0, 0, w.between(2, 9))
		}
	}

	for range w.poisson(c.perDay) {
		w.buy(c, purchase{at: w.wakingTime(c), trade: weighted(w.dice, categories, everyday), size: 1})
	}
	if w.chance(splurgeChance) {
		w.buy(c, purchase{at: w.wakingTime(c), trade: weighted(w.dice, categories, treat), size: w.around(3.5, 0.5)})
	}
	if w.chance(spreeChance) { // from shop to shop
		at := w.wakingTime(c)
		for i := range w.between(3, 8) {
			w.buy(c, purchase{at: at, trade: weighted(w.dice, categories, everyday), size: 1.2, before: i})
			at = at.Add(w.wait(12 * time.Minute))
		}
	}
	if w.chance(bingeChance) { // small sums, late and fast, much as a card tester pays
		at, trade := w.today.Add(w.clock(23, 2.5)), weighted(w.dice, categories, probe)
		for i := range w.between(3, 12) {
			w.buy(c, purchase{at: at, trade: trade, size: 0.4, before: i})
			at = at.Add(w.wait(4 * time.Minute))
		}
	}
}

func (w *world) wakingTime(c *customer) time.Time {
	switch {
	case c.nightOwl && w.chance(0.6):
		return w.today.Add(w.clock(1, 2.5))
	case w.chance(0.55):
		return w.today.Add(w.clock(12.5, 2.5))
	}
	return w.today.Add(w.clock(18, 2.5))
}

// A purchase is what a customer sets out to buy.
type purchase struct {
	at    time.Time
	trade *category
	// size multiplies the usual price.
	size float64
	// before counts the earlier payments of the same burst.
	before int
}

func (w *world) buy(c *customer, p purchase) {
	v := visit{at: p.at, place: w.near(c.where.centre, 3), device: c.phone, online: w.chance(p.trade.online)}
	seller := c.where
	switch {
	case w.chance(0.03): // a borrowed device, or a browser that hides its own
		v.device = w.id("dev")
	case w.chance(0.6): // the phone
	case v.online:
		v.device = c.laptop
	default:
		v.device = c.card
	}
	if v.online {
		seller = w.elsewhere(c, 0.15)
		if w.chance(0.03) { // a proxy
			v.place = w.near(w.elsewhere(c, 0.3).centre, 3)
		}
	}
	m := oneOf(w.dice, seller.shops[p.trade])
	entry := w.record(c, v, m, w.around(p.trade.price*p.size*c.means, 0.55))

	entry.Label, entry.LabelTime = fraud.Legitimate, v.at.Add(disputeWindow)
	if w.chance(reviewChance(c, entry, p.before)) {
		entry.Label, entry.LabelTime = fraud.Review, v.at.Add(min(w.wait(12*time.Hour), disputeWindow))
	}
	if p.trade.treat > 0 && w.chance(0.03) {
		w.refund(c, v, m, entry.Amount)
	}
	if w.today.Before(m.breachedUntil) {
		w.compromisedMerchant(c, m)
	}
}

func (w *world) refund(c *customer, v visit, m *merchant, amount float64) {
	v.at = w.wakingTime(c).AddDate(0, 0, w.between(2, 14))
	entry := w.record(c, v, m, -amount)
	entry.Label, entry.LabelTime = fraud.Legitimate, v.at.Add(disputeWindow)
}

// reviewChance is the chance that the bank has to ask its customer about an honest
// payment. Each odd thing about the payment raises the odds.
func reviewChance(c *customer, e *fraud.Entry, burst int) float64 {
	const usualAmount = 40
	logOdds := -7.2 + 2.4*max(math.Log(e.Amount/(usualAmount*c.means)), 0) + 0.8*float64(min(burst, 6))
	for _, oddity := range []struct {
		seen   bool
		weight float64
	}{
		{e.Device != c.phone && e.Device != c.card && e.Device != c.laptop, 3},
		{e.Country != e.HomeCountry, 2},
		{c.where != c.home, 1},
		{e.Time.Hour() < 6, 1.6},
		{e.CardPresent == fraud.No, 1},
		{c.young(e.Time), 1},
	} {
		if oddity.seen {
			logOdds += oddity.weight
		}
	}
	return 1 / (1 + math.Exp(-logOdds))
}

func (c *customer) young(now time.Time) bool { return now.Sub(c.opened) < 60*day }
