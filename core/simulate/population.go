package simulate

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// A category is a line of trade.
type category struct {
	name string
	// price is the median payment of a middling customer.
	price float64
	// online is the share of its honest payments that are made online.
	online float64
	// The weights with which everyday shoppers, splurgers, thieves and card
	// testers choose it.
	everyday, treat, loot, probe float64
}

var categories = []category{
	{name: "groceries", price: 32, online: 0.08, everyday: 27, loot: 4},
	{name: "restaurants", price: 24, online: 0.15, everyday: 17, treat: 1, loot: 3},
	{name: "transport", price: 14, online: 0.35, everyday: 11, loot: 1, probe: 1},
	{name: "fuel", price: 42, online: 0, everyday: 8, loot: 3},
	{name: "pharmacy", price: 18, online: 0.1, everyday: 5, loot: 1},
	{name: "utilities", price: 55, online: 1, everyday: 4, loot: 0.5},
	{name: "home", price: 45, online: 0.35, everyday: 6, treat: 5, loot: 3},
	{name: "clothing", price: 45, online: 0.45, everyday: 8, treat: 4, loot: 8},
	{name: "digital_goods", price: 9, online: 1, everyday: 7, loot: 3, probe: 6},
	{name: "charity", price: 12, online: 0.9, everyday: 1, probe: 3},
	{name: "travel", price: 90, online: 0.8, everyday: 2, treat: 6, loot: 7},
	{name: "electronics", price: 70, online: 0.6, everyday: 2, treat: 6, loot: 16},
	{name: "jewellery", price: 80, online: 0.35, everyday: 0.4, treat: 2, loot: 8},
	{name: "gift_cards", price: 40, online: 0.7, everyday: 0.5, treat: 0.3, loot: 14, probe: 1},
	{name: "money_transfer", price: 80, online: 1, everyday: 0.4, treat: 0.7, loot: 16},
}

func everyday(c *category) float64 { return c.everyday }
func treat(c *category) float64    { return c.treat }
func loot(c *category) float64     { return c.loot }
func probe(c *category) float64    { return c.probe }

// A country has towns scattered about its middle.
type country struct {
	code     string
	lat, lon float64
	// residents is its share of the customers, who are billed in its currency.
	residents float64
	currency  string
}

// Customers live where clocks show about UTC, so the log's hours are their own.
var countries = []country{
	{code: "GB", lat: 52.8, lon: -1.7, residents: 0.6, currency: "GBP"},
	{code: "IE", lat: 53.2, lon: -7.9, residents: 0.2, currency: "EUR"},
	{code: "PT", lat: 39.8, lon: -8.0, residents: 0.2, currency: "EUR"},
	{code: "FR", lat: 47.5, lon: 2.4},
	{code: "ES", lat: 40.2, lon: -3.7},
	{code: "NL", lat: 52.1, lon: 5.5},
	{code: "DE", lat: 50.9, lon: 10.2},
	{code: "IT", lat: 43.0, lon: 12.3},
	{code: "US", lat: 39.8, lon: -78.0},
	{code: "JP", lat: 36.1, lon: 138.3},
}

const (
	townsPerCountry = 6
	shopsPerTrade   = 3 // in each town
	meanAccountLife = 1000 * day
	// disputeWindow is how long a payment can be reported as fraud.
	disputeWindow = 30 * day
)

type town struct {
	country *country
	centre  fraud.Place
	shops   map[*category][]*merchant
}

type merchant struct {
	id            string
	category      *category
	town          *town
	breachedUntil time.Time
}

type customer struct {
	account string
	opened  time.Time
	home    *town
	// phone pays online and in shops, card only in shops, and laptop only online.
	phone, card, laptop string

	perDay   float64 // payments
	means    float64 // multiplies every price
	nightOwl bool
	// exposure multiplies the chance of an attack.
	exposure float64

	// where is the town that the customer is in until the day backOn.
	where  *town
	backOn time.Time
}

// A world is everything that lasts from one day to the next.
type world struct {
	dice
	today     time.Time
	towns     map[*country][]*town
	merchants []*merchant
	customers []customer
	// planned are the payments of today and later days, in no order.
	planned []*fraud.Entry
}

func newWorld(seed uint64, accounts int, today time.Time) *world {
	w := &world{dice: dice{rand.New(rand.NewPCG(seed, 0))}, today: today, towns: map[*country][]*town{}}
	for i := range countries {
		for range townsPerCountry {
			w.foundTown(&countries[i])
		}
	}
	for range accounts {
		w.customers = append(w.customers, w.newCustomer(today.Add(-w.wait(meanAccountLife))))
	}
	return w
}

func (w *world) foundTown(in *country) {
	t := &town{country: in, centre: w.near(fraud.Place{Lat: in.lat, Lon: in.lon}, 70), shops: map[*category][]*merchant{}}
	for i := range categories {
		trade := &categories[i]
		for range shopsPerTrade {
			m := &merchant{id: w.id("mer"), category: trade, town: t}
			t.shops[trade] = append(t.shops[trade], m)
			w.merchants = append(w.merchants, m)
		}
	}
	w.towns[in] = append(w.towns[in], t)
}

func (w *world) newCustomer(opened time.Time) customer {
	home := oneOf(w.dice, w.towns[weighted(w.dice, countries, func(c *country) float64 { return c.residents })])
	return customer{
		account: w.id("acc"), opened: opened, home: home, where: home,
		phone: w.id("dev"), card: w.id("dev"), laptop: w.id("dev"),
		perDay:   w.around(0.75, 0.6),
		means:    w.around(1, 0.45),
		nightOwl: w.chance(0.08),
		exposure: w.around(0.7, 0.8),
	}
}

// elsewhere picks a town in any country with the given chance, and else in the
// customer's own.
func (w *world) elsewhere(c *customer, anyCountry float64) *town {
	in := c.home.country
	if w.chance(anyCountry) {
		in = &countries[w.IntN(len(countries))]
	}
	return oneOf(w.dice, w.towns[in])
}

// A visit is someone using an account: when, from where, on what and how.
type visit struct {
	at     time.Time
	place  fraud.Place
	device string
	online bool
}

// record plans a payment, and returns it without a label.
func (w *world) record(c *customer, v visit, m *merchant, amount float64) *fraud.Entry {
	present := fraud.Yes
	if v.online {
		present = fraud.No
	}
	entry := &fraud.Entry{Transaction: fraud.Transaction{
		ID:            w.id("pay"),
		Account:       c.account,
		Amount:        math.Round(amount*100) / 100,
		Time:          v.at,
		Currency:      c.home.country.currency,
		Merchant:      m.id,
		Category:      m.category.name,
		Country:       m.town.country.code,
		HomeCountry:   c.home.country.code,
		Place:         v.place,
		CardPresent:   present,
		Device:        v.device,
		AccountOpened: c.opened,
	}}
	w.planned = append(w.planned, entry)
	return entry
}
