package porttest

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// inQueue is what the pages of a scope should add up to.
func inQueue(records []*fraud.Record, scope ports.ReviewScope) []*fraud.Record {
	is := func(want, have string) bool { return want == "" || want == have }
	chosen := inScope(records, ports.Scope{Account: scope.Account, From: scope.From, Until: scope.Until})
	chosen = slices.DeleteFunc(chosen, func(r *fraud.Record) bool {
		return !r.IsOpenReview() || !is(scope.Merchant, r.Merchant) || !is(scope.Rule, r.Outcome.Rule) ||
			math.Abs(r.Amount) < scope.MinAmount || scope.After != nil && r.Rank().Compare(*scope.After) <= 0
	})
	slices.SortStableFunc(chosen, func(a, b *fraud.Record) int { return cmp.Compare(b.ExpectedLoss(), a.ExpectedLoss()) })
	return chosen
}

// SameQueue pages through a scope of a store that should hold just these records. They are so
// few that every page but the last must be full.
func SameQueue(ctx context.Context, store ports.Store, scope ports.ReviewScope, all []*fraud.Record) error {
	want, open := inQueue(all, scope), len(inQueue(all, ports.ReviewScope{}))
	for {
		page, err := store.Reviews(ctx, scope)
		n := min(scope.Limit, len(want))
		if err = cmp.Or(err, SameRecords(page.Records, want[:n])); err != nil {
			return fmt.Errorf("the reviews of %+v: %w", scope, err)
		}
		if want = want[n:]; page.Open != open || (page.Next == nil) != (len(want) == 0) {
			return fmt.Errorf("the reviews of %+v: %d are open and the next is %v, want %d open and %d more", scope, page.Open, page.Next, open, len(want))
		}
		if scope.After = page.Next; page.Next == nil {
			return nil
		}
	}
}

// queues checks the whole queue, and a part of it by each kind of name.
func queues(ctx context.Context, store ports.Store, all []*fraud.Record) (err error) {
	for _, scope := range []ports.ReviewScope{{}, {Account: "a"}, {Merchant: "m"}, {Rule: "limit"}} {
		scope.Limit = 100
		err = cmp.Or(err, SameQueue(ctx, store, scope, all))
	}
	return err
}

func (s *storeSuite) pagesReviews(ctx context.Context) error {
	all := Reviews(0, 300)
	if err := s.Save(ctx, all); err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(9, 9))
	pick := func() *fraud.Record { return all[random.IntN(len(all))] }
	name := func(some ...string) string {
		return append(some, "", "", "", "", "", "", "nobody")[random.IntN(len(some)+7)]
	}
	end := func() time.Time {
		return []time.Time{{}, {}, {}, {}, pick().Time, pick().Time.Add(1), year(1000), year(9999)}[random.IntN(8)]
	}
	for range 200 {
		scope := ports.ReviewScope{
			Account: name(pick().Account, pick().Account), Merchant: name("a", "caf\xe9"), Rule: name("a", "limit"), From: end(), Until: end(),
			MinAmount: []float64{0, 0, 7, 29}[random.IntN(4)], Limit: []int{3, 10, 1000}[random.IntN(3)],
			After: []*fraud.Rank{nil, nil, new(pick().Rank()), {Loss: 3.3}}[random.IntN(4)],
		}
		if err := SameQueue(ctx, s, scope, all); err != nil {
			return err
		}
	}
	return nil
}

func (s *storeSuite) requeues(ctx context.Context) error {
	const writers = 4
	all, cut := Reviews(0, 400), time.Unix(-5, 0)
	label := func(class fraud.Decision) func(*fraud.Record) {
		return func(r *fraud.Record) { r.Labels = append(r.Labels, fraud.Label{Class: class}) }
	}
	if err := s.Save(ctx, all); err != nil {
		return err
	}
	for round, change := range []func(*fraud.Record){
		label(fraud.Legitimate),
		label(fraud.Review),
		func(*fraud.Record) {},
		func(r *fraud.Record) { r.Amount, r.Merchant = r.Amount+3, "m" },
		func(r *fraud.Record) {
			r.Outcome = cmp.Or(r.Outcome, &fraud.Outcome{Decision: fraud.Review, Degraded: []string{"lost"}})
		},
	} {
		err := together(writers, func(w int) error {
			var changed []*fraud.Record
			for _, r := range all[w*len(all)/writers:][:len(all)/writers/2+round] {
				change(r)
				changed = append(changed, withoutEvidence(r))
			}
			_, err := s.Reviews(ctx, ports.ReviewScope{Limit: 50})
			return cmp.Or(err, s.Save(ctx, changed))
		})
		if err := cmp.Or(err, queues(ctx, s, all)); err != nil {
			return fmt.Errorf("after change %d: %w", round, err)
		}
	}
	if err := s.Forget(ctx, cut); err != nil {
		return err
	}
	return s.andReopened(func() error { return queues(ctx, s, inScope(all, ports.Scope{From: cut})) })
}

func (w writers) shareReviews(ctx context.Context) error {
	claims, decided := Reviews(0, 60), Reviews(0, 60)
	changes := make([]fraud.Change, len(claims))
	for i, r := range claims {
		r.Outcome, r.Labels, changes[i].Record = nil, nil, decided[i]
	}
	_, claimErr := w[0].Claim(ctx, claims)
	_, decideErr := w[1].Amend(ctx, changes)
	if err := cmp.Or(claimErr, decideErr, queues(ctx, w[2], decided)); err != nil {
		return err
	}
	// Most of the labels are for a revision that has passed, and must close nothing.
	for i, r := range Reviews(0, 60) {
		changes[i] = fraud.Change{Record: r, Since: r.Revision()}
		if r.Labels = append(r.Labels, fraud.Label{Class: fraud.Fraudulent}); i%3 == 0 {
			decided[i] = r
		} else {
			changes[i].Since.Decided = !changes[i].Since.Decided
		}
	}
	_, err := w[2].Amend(ctx, changes)
	return cmp.Or(err, queues(ctx, w[0], decided))
}
