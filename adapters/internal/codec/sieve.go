package codec

import (
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// A Sieve picks a page of reviews from those that an index offers it, in the order of their ranks.
type Sieve struct {
	scope        ports.ReviewScope
	names        Names
	lower, upper fraud.Position

	room, patience int
	last           fraud.Rank
	full           bool
}

// NewSieve returns one that looks at no more than mostExamined reviews.
func NewSieve(scope ports.ReviewScope, mostExamined int) *Sieve {
	s := &Sieve{scope: scope, names: NamesOf(scope.Account, scope.Merchant, scope.Rule), room: scope.Limit, patience: mostExamined}
	s.lower, s.upper = Bounds(ports.Scope{From: scope.From, Until: scope.Until})
	return s
}

// Offer reports whether a review belongs on the page, and whether to offer another.
func (s *Sieve) Offer(r *Review) (taken, more bool) {
	taken = s.admits(r)
	if s.full = s.patience == 0 || taken && s.room == 0; s.full {
		return false, false
	}
	if s.last, s.patience = r.Rank, s.patience-1; taken {
		s.room--
	}
	return taken, true
}

func (s *Sieve) admits(r *Review) bool {
	for i, name := range &s.names {
		if name != 0 && name != r.Names[i] {
			return false
		}
	}
	return r.Amount >= s.scope.MinAmount && s.lower.Time <= r.Time && r.Time < s.upper.Time
}

// Page takes the records of the reviews that were taken. It leaves out any that has been settled
// or forgotten since, which may be nil, and any whose name only had the digest of the one in scope.
func (s *Sieve) Page(records []*fraud.Record, open int) ports.ReviewPage {
	is := func(want, have string) bool { return want == "" || want == have }
	page := ports.ReviewPage{Open: open, Records: slices.DeleteFunc(records, func(r *fraud.Record) bool {
		return r == nil || !r.IsOpenReview() || !is(s.scope.Account, r.Account) || !is(s.scope.Merchant, r.Merchant) || !is(s.scope.Rule, r.Outcome.Rule)
	})}
	if s.full {
		page.Next = &s.last
	}
	return page
}
