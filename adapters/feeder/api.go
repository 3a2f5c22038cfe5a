package feeder

import (
	"context"
	"encoding/json"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// payment has the fields that the simulator gives.
type payment struct {
	ID            string    `json:"id"`
	Account       string    `json:"account"`
	Amount        float64   `json:"amount"`
	Time          time.Time `json:"time"`
	Currency      string    `json:"currency"`
	Merchant      string    `json:"merchant"`
	Category      string    `json:"category"`
	Country       string    `json:"country"`
	HomeCountry   string    `json:"home_country"`
	Lat           float64   `json:"lat"`
	Lon           float64   `json:"lon"`
	CardPresent   bool      `json:"card_present"`
	Device        string    `json:"device,omitempty"`
	AccountOpened time.Time `json:"account_opened"`
}

type label struct {
	ID    string         `json:"id"`
	Label fraud.Decision `json:"label"`
	Time  time.Time      `json:"time"`
}

type decision struct {
	ID       string
	Time     time.Time
	Decision fraud.Decision
}

// Request returns the body that asks for the decision on a simulated payment.
func Request(tx *fraud.Transaction) []byte {
	body, _ := json.Marshal(payment{ // which cannot fail on the simulator's values
		ID: tx.ID, Account: tx.Account, Amount: tx.Amount, Time: tx.Time, Currency: tx.Currency, Merchant: tx.Merchant,
		Category: tx.Category, Country: tx.Country, HomeCountry: tx.HomeCountry, Lat: tx.Place.Lat, Lon: tx.Place.Lon,
		CardPresent: tx.CardPresent == fraud.Yes, Device: tx.Device, AccountOpened: tx.AccountOpened,
	})
	return body
}

func (c *client) decide(ctx context.Context, tx fraud.Transaction) (fraud.Decision, error) {
	reply, err := call[decision](ctx, c, "/v1/decisions", Request(&tx))
	return reply.Decision, err
}

func (c *client) label(ctx context.Context, labels []label) error {
	body, err := json.Marshal(append([]label{}, labels...)) // which is never null
	if err == nil {
		_, err = call[struct{}](ctx, c, "/v1/labels", body)
	}
	return err
}

// latest returns a full page of the stored payments, the latest first.
func (c *client) latest(ctx context.Context) ([]decision, error) {
	page, err := call[struct{ Decisions []decision }](ctx, c, "/v1/decisions?limit=1000", nil)
	if err == nil && page.Decisions == nil {
		err = errStranger
	}
	return page.Decisions, err
}
