package porttest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// BenchmarkReviews fills an empty store with decisions, of which a share are open reviews, and
// times the pages that a reviewer asks for.
func BenchmarkReviews(b *testing.B, store ports.Store, decisions int, share float64) {
	must := func(b *testing.B, err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	at := func(i int) time.Time { return time.Unix(1_700_000_000+int64(i), 0) }
	random, batch := rand.New(rand.NewPCG(1, 1)), []*fraud.Record(nil)
	for i := range decisions {
		score := random.Float32()
		r := &fraud.Record{Received: at(i), Outcome: &fraud.Outcome{Decision: fraud.Legitimate, Probabilities: []float32{1 - score, score}, Stage: "kestrel"}}
		r.ID, r.Account, r.Merchant = fmt.Sprintf("%016x", random.Uint64()), fmt.Sprint("a", random.IntN(20_000)), fmt.Sprint("m", random.IntN(5000))
		r.Time, r.Amount, r.Currency, r.Category, r.Country = at(i), 80*random.ExpFloat64(), "EUR", "groceries", "FR"
		if random.Float64() < share {
			r.Outcome.Decision = fraud.Review
		}
		if batch = append(batch, r); len(batch) == 5000 || i == decisions-1 {
			must(b, store.Save(b.Context(), batch))
			batch = nil
		}
	}
	times := func(name string, scope ports.ReviewScope) {
		scope.Limit = cmp.Or(scope.Limit, 100)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				page, err := store.Reviews(b.Context(), scope)
				must(b, err)
				b.ReportMetric(float64(len(page.Records)), "reviews")
			}
		})
	}
	times("first", ports.ReviewScope{})
	times("1000", ports.ReviewScope{Limit: 1000})
	times("deep", ports.ReviewScope{After: &fraud.Rank{Loss: 1}})
	times("account", ports.ReviewScope{Account: "a7"})
	times("merchant", ports.ReviewScope{Merchant: "m7"})
	times("one hour", ports.ReviewScope{From: at(0), Until: at(3600)})
	times("no match", ports.ReviewScope{MinAmount: 1e9})
	b.Run("history", func(b *testing.B) {
		for b.Loop() {
			n := 0
			for _, err := range store.Scan(b.Context(), ports.Scope{Account: fmt.Sprint("a", random.IntN(20_000)), Until: at(decisions * 9 / 10), NewestFirst: true}) {
				must(b, err)
				if n++; n > 20 {
					break
				}
			}
		}
	})
	for range int(float64(decisions) * share / 2 / 1000) {
		page, err := store.Reviews(b.Context(), ports.ReviewScope{Limit: 1000})
		for _, r := range page.Records {
			r.Labels = []fraud.Label{{Class: fraud.Legitimate}}
		}
		must(b, cmp.Or(err, store.Save(b.Context(), page.Records)))
	}
	times("first with half labelled", ports.ReviewScope{})
}
