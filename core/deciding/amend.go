package deciding

import (
	"context"

	"github.com/fraudd/fraudd/core/fraud"
)

// amend has change add to the record of each of some distinct ids, which the caller has locked,
// and saves those that gained. A record is nil if there is none. If another daemon gets in between,
// change is called again for that one. It is called for all before any is saved.
func (s *Service) amend(ctx context.Context, ids []string, change func(i int, stored *fraud.Record) error) error {
	indices := make([]int, len(ids))
	for i := range indices {
		indices[i] = i
	}
	for len(ids) > 0 {
		found, err := s.store.Find(ctx, ids)
		if err != nil {
			return unavailable(err)
		}
		var changes []fraud.Change
		var changed []int
		for k, r := range found {
			var since fraud.Revision
			if r != nil {
				since = r.Revision()
			}
			if err := change(indices[k], r); err != nil {
				return err
			}
			if r == nil || r.Revision() == since {
				continue
			}
			if since.Decided {
				r.Outcome.Evidence = nil // which need not be written again
			}
			changes, changed = append(changes, fraud.Change{Record: r, Since: since}), append(changed, indices[k])
		}
		if len(changes) == 0 {
			break
		}
		if err := s.store.Ready(); err != nil {
			return unavailable(err)
		}
		saved, err := s.journal.Amend(context.WithoutCancel(ctx), changes)
		if err != nil {
			return unavailable(err)
		}
		ids, indices = nil, nil
		for k, c := range changes {
			if !saved[k] {
				ids, indices = append(ids, c.ID), append(indices, changed[k])
			}
		}
	}
	return nil
}
