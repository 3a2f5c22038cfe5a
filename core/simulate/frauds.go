package simulate

import (
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// The chances, on any day, that each thing befalls an account or a merchant.
const (
	theftChance    = 1.0 / 2200
	testingChance  = 1.0 / 4000
	takeoverChance = 1.0 / 2000
	breachChance   = 1.0 / 5000
)

// attack plans the frauds that begin on an account today.
func (w *world) attack(c *customer) {
	exposure := c.exposure
	if c.young(w.today) {
		exposure *= 3
	}
	switch {
	case w.chance(exposure * theftChance):
		w.stolenCard(c)
	case w.chance(exposure * testingChance):
		w.cardTesting(c)
	case w.chance(exposure * takeoverChance):
		w.takeover(c)
	}
}

// stolenCard is a round of the shops, with the card itself near where it was
// taken or with a copy somewhere else.
func (w *world) stolenCard(c *customer) {
	r := w.newRaid(c, w.today.Add(w.clock(19, 5)))
	in := c.where
	r.device = c.card
	if w.chance(0.6) {
		in, r.device = w.elsewhere(c, 0.6), w.id("dev")
	}
	for range w.between(2, 7) {
		trade := weighted(w.dice, categories, func(c *category) float64 { return c.loot * (1 - c.online) })
		r.place = w.near(in.centre, 6)
		r.charge(oneOf(w.dice, in.shops[trade]), w.around(170, 0.7))
		r.at = r.at.Add(w.wait(12 * time.Minute))
	}
}

// cardTesting is a script that tries a card number with small sums, and may then
// spend in earnest.
func (w *world) cardTesting(c *customer) {
	r := w.newRemoteRaid(c)
	for range w.between(3, 11) {
		r.chargeOnline(probe, w.around(2, 0.8))
		r.at = r.at.Add(w.wait(90 * time.Second))
	}
	for range w.between(0, 2) {
		r.at = r.at.Add(w.wait(20 * time.Minute))
		r.chargeOnline(loot, w.around(260, 0.7))
	}
}

// takeover is someone inside the account, who sees what it can bear and drains it.
func (w *world) takeover(c *customer) {
	r := w.newRemoteRaid(c)
	if w.chance(0.15) { // through malware on the customer's own machine
		r.device, r.place, r.disguise = c.laptop, w.near(c.where.centre, 3), 0
	}
	pace := time.Duration(w.around(8, 0.9) * float64(time.Minute))
	for range w.between(2, 10) {
		r.chargeOnline(loot, w.around(280*c.means, 0.7))
		r.at = r.at.Add(w.wait(pace))
	}
}

// breachMerchants hands some merchants over to criminals for a few weeks.
func (w *world) breachMerchants() {
	for _, m := range w.merchants {
		if w.chance(breachChance) {
			m.breachedUntil = w.today.AddDate(0, 0, w.between(10, 25))
		}
	}
}

// compromisedMerchant may charge a customer who has just paid it again, days
// later, in sums meant to pass unnoticed.
func (w *world) compromisedMerchant(c *customer, m *merchant) {
	if !w.chance(0.25) {
		return
	}
	r := w.newRaid(c, w.today.AddDate(0, 0, w.between(2, 5)).Add(w.clock(3, 4)))
	r.online, r.place, r.device = true, w.near(m.town.centre, 3), w.id("dev")
	for range w.between(1, 3) {
		r.charge(m, w.around(2*m.category.price, 0.5))
		r.at = r.at.Add(w.wait(10 * time.Minute))
	}
}

// A raid is a run of frauds on one account, which its owner reports all at once.
type raid struct {
	visit
	world    *world
	victim   *customer
	reported time.Time
	// disguise is the chance of a new device for each online payment.
	disguise float64
}

func (w *world) newRaid(c *customer, at time.Time) *raid {
	noticed := min(time.Hour+w.wait(6*day), disputeWindow)
	return &raid{visit: visit{at: at}, world: w, victim: c, reported: at.Add(noticed)}
}

// newRemoteRaid is made online, from anywhere, and more often than not at night.
func (w *world) newRemoteRaid(c *customer) *raid {
	r := w.newRaid(c, w.today.Add(w.clock(2.5, 5)))
	r.online, r.device, r.disguise = true, w.id("dev"), w.Float64()
	r.place = w.near(w.elsewhere(c, 0.5).centre, 10)
	return r
}

func (r *raid) chargeOnline(taste func(*category) float64, amount float64) {
	w := r.world
	if w.chance(r.disguise) {
		r.device = w.id("dev")
	}
	trade := weighted(w.dice, categories, func(c *category) float64 { return taste(c) * c.online })
	r.charge(oneOf(w.dice, w.elsewhere(r.victim, 0.6).shops[trade]), amount)
}

// charge makes a fraudulent payment, unless the report has stopped the card.
func (r *raid) charge(m *merchant, amount float64) {
	if r.at.Before(r.reported) {
		entry := r.world.record(r.victim, r.visit, m, amount)
		entry.Label, entry.LabelTime = fraud.Fraudulent, r.reported
	}
}
