package deciding

import (
	"context"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// Neighbours returns the payments of a record's account that are next to it in time, up to so many
// on each side and imported ones too. The latest is first in both.
func (s *Service) Neighbours(ctx context.Context, r *fraud.Record, before, after int) (earlier, later []*fraud.Record, err error) {
	take := func(n int, backwards bool) (found []*fraud.Record, _ error) {
		for other, err := range s.store.Scan(ctx, ports.Scope{Account: r.Account, After: new(r.Position()), NewestFirst: backwards}) {
			if err != nil || len(found) == n {
				return found, unavailable(err)
			}
			found = append(found, other)
		}
		return found, nil
	}
	if earlier, err = take(before, true); err == nil {
		later, err = take(after, false)
	}
	slices.Reverse(later)
	return earlier, later, err
}
