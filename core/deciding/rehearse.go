package deciding

import (
	"context"
	"time"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

// Rehearse decides on a payment against the history, with reasons. It stores nothing, changes no
// window and tells no watcher. A payment with the id and time of a stored one takes its place.
func (s *Service) Rehearse(ctx context.Context, p *Payment) (*fraud.Record, error) {
	now := time.Now()
	record, err := p.admitted(s.zone(), s.Mask, now)
	if err != nil {
		return nil, err
	} else if s.gap.Load() != nil {
		return nil, unavailable(errRecalling)
	}
	records := []*fraud.Record{record}
	if record.Stamped {
		record.Time = now.Truncate(time.Microsecond).UTC()
	} else if found, err := s.store.Find(ctx, []string{record.ID}); err != nil {
		return nil, unavailable(err)
	} else if stored := found[0]; stored != nil && stored.Time.Equal(record.Time) {
		records = []*fraud.Record{{Transaction: stored.Transaction}, record}
	}
	s.aside.Lock()
	defer s.aside.Unlock()
	l := s.peek(records)
	defer l.release()
	if err := l.decider.check(&record.Transaction); err != nil {
		return nil, err
	}
	l.scored = l.decider.decide(scoring.Unwatched(ctx), l.records, &l.features.Frame, l.horizon, true)
	return record, nil
}

// peek makes a lot that stays out of the history. Its last payment takes the place of its first.
func (s *Service) peek(records []*fraud.Record) *lot {
	s.mu.Lock()
	defer s.mu.Unlock()
	judge := s.Hold()
	l := &lot{inForce: judge, decider: judge.deciderOf(records[len(records)-1].Account), records: records, features: judge.frames.Get().(*feature.Batch)}
	s.history.load(l.features, records)
	l.features.Variants = true
	s.history.engine.Peek(l.features)
	l.horizon = s.history.engine.Horizon()
	return l
}
