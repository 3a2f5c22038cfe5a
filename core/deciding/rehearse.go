package deciding

import (
	"context"
	"time"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

// Rehearse decides on a payment against the history, with reasons. It stores nothing, changes no
// window and tells no watcher.
func (s *Service) Rehearse(ctx context.Context, p *Payment) (*fraud.Record, error) {
	now := time.Now()
	record, err := p.record(s.zone())
	if err == nil {
		err = admit(&record.Transaction, s.Mask, now)
	}
	if err != nil {
		return nil, err
	} else if s.gap.Load() != nil {
		return nil, unavailable(errRecalling)
	}
	if record.Stamped {
		record.Time = now.Truncate(time.Microsecond).UTC()
	}
	s.aside.Lock()
	defer s.aside.Unlock()
	l := s.peek(record)
	defer l.release()
	if err := l.decider.check(&record.Transaction); err != nil {
		return nil, err
	}
	l.scored = l.decider.decide(scoring.Unwatched(ctx), l.records, &l.features.Frame, l.horizon, true)
	return record, nil
}

// peek makes a lot of one payment that stays out of the history.
func (s *Service) peek(record *fraud.Record) *lot {
	s.mu.Lock()
	defer s.mu.Unlock()
	judge := s.Hold()
	l := &lot{inForce: judge, decider: judge.deciderOf(record.Account), records: []*fraud.Record{record}, features: judge.frames.Get().(*feature.Batch)}
	s.history.featurise(l.features, l.records, true)
	l.horizon = s.history.engine.Horizon()
	return l
}
