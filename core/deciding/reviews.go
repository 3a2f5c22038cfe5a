package deciding

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// ReviewQuery chooses open reviews, as a caller states it. A zero value chooses all.
type ReviewQuery struct {
	Account, Merchant, Rule string
	// MinAmount is compared with an amount without its sign.
	MinAmount   float64
	From, Until string
	Limit       int
	// Cursor is that of the page before.
	Cursor string
}

// Reviews is a page of the review queue.
type Reviews struct {
	// Records have no evidence.
	Records []*fraud.Record
	// Open counts the whole queue, whatever was asked for.
	Open int
	// Cursor is "" if there are no more.
	Cursor string
}

// Reviews returns a page of the payments that wait for a person, the highest expected loss first.
func (s *Service) Reviews(ctx context.Context, q ReviewQuery) (Reviews, error) {
	scope, err := s.reviewScope(q)
	if err != nil {
		return Reviews{}, err
	}
	page, err := s.store.Reviews(ctx, scope)
	reviews := Reviews{Records: page.Records, Open: page.Open}
	if next := page.Next; next != nil {
		reviews.Cursor = formatCursor(int64(math.Float64bits(next.Loss)), next.Time, next.Received)
	}
	return reviews, unavailable(err)
}

func (s *Service) reviewScope(q ReviewQuery) (scope ports.ReviewScope, err error) {
	errs := []error{tidy("account", &q.Account, maxText), tidy("merchant", &q.Merchant, maxText), checkLimit(q.Limit)}
	if !(q.MinAmount >= 0 && q.MinAmount <= maxAmount) {
		errs = append(errs, fmt.Errorf(`"min_amount" is %v; it must be from 0 to %v`, q.MinAmount, maxAmount))
	}
	scope = ports.ReviewScope{Account: s.Mask.Of(q.Account), Merchant: q.Merchant, Rule: q.Rule, MinAmount: q.MinAmount, Limit: cmp.Or(q.Limit, defaultPage)}
	if q.Cursor != "" {
		var loss int64
		scope.After = new(fraud.Rank)
		errs = append(errs, parseCursor(q.Cursor, &loss, &scope.After.Time, &scope.After.Received))
		if scope.After.Loss = math.Float64frombits(uint64(loss)); loss < 0 || math.IsNaN(scope.After.Loss) {
			errs = append(errs, errCursor)
		}
	}
	var errFrom, errUntil error
	scope.From, errFrom = parseTime("from", q.From, s.zone())
	scope.Until, errUntil = parseTime("until", q.Until, s.zone())
	return scope, cmp.Or(append(errs, errFrom, errUntil)...)
}
