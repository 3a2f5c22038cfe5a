package scoring

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
)

// Watcher is told what one scorer does, apart from the search for reasons. Its methods are called
// concurrently and must be quick. They neither keep nor change a batch.
type Watcher interface {
	// Called is told of each call to the scorer's plugin, whether or not that fails.
	Called(rows int, took time.Duration)
	// Cleared is told how many rows the scorer has settled as a pre-filter.
	Cleared(rows int)
	// ScoredRows is told of each batch of ready rows, and ScoredPayments of each of payments.
	ScoredRows(*Batch)
	ScoredPayments(*Batch)
}

// Watch sets the watcher of a scorer that is neither in use nor a stage yet.
func (s *Scorer) Watch(w Watcher) {
	if s.watcher = w; s.forReasons == s {
		s.forReasons = s.twin()
	}
}

type unwatchedKey struct{}

// Unwatched marks work that is not traffic, so that no watcher is told of it.
func Unwatched(ctx context.Context) context.Context {
	return context.WithValue(ctx, unwatchedKey{}, true)
}

// watcherOf returns nil if there is none to tell.
func (s *Scorer) watcherOf(ctx context.Context) Watcher {
	if s.watcher == nil || ctx.Value(unwatchedKey{}) != nil {
		return nil
	}
	return s.watcher
}

// Runs yields the results of a scored batch in order, but of neighbours that differ only in their
// scores and reasons, just the first and how many they are.
func (b *Batch) Runs() iter.Seq2[Result, int] {
	return func(yield func(Result, int) bool) {
		for from, to := 0, 0; from < b.Len(); from = to {
			if to = b.endOfRun(from); !yield(b.Result(from), to-from) {
				return
			}
		}
	}
}

func (b *Batch) endOfRun(from int) int {
	decide := func(i int) fraud.Decision {
		if b.scorer.Thresholds == nil {
			return fraud.Decision(b.scorer.Classes[policy.Likeliest(b.scores.Row(i))])
		}
		return b.thresholds.Decide(b.scores.Row(i))
	}
	to, decision := from+1, decide(from)
	for to < b.Len() && b.routes[to] == b.routes[from] && decide(to) == decision &&
		(b.book == nil || b.fired[to] == b.fired[from] && b.doubted[to] == b.doubted[from]) {
		to++
	}
	return to
}

// Lacking yields each input that [Batch.Missing] names for any row, and for how many.
func (b *Batch) Lacking() iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		if b.rows.TextWidth == 0 && !slices.ContainsFunc(b.rows.Numbers, fraud.IsMissing) {
			return
		}
		for s := range b.scorer.slots {
			slot, rows := &b.scorer.slots[s], 0
			for i := 0; i < b.Len() && !slot.Optional; i++ {
				if slot.isMissing(&b.rows, i) {
					rows++
				}
			}
			if rows > 0 && !yield(slot.Name, rows) {
				return
			}
		}
	}
}
