package deciding

import (
	"context"
	"time"
)

// Hold returns the judge in force. Its scorers stay open until the caller releases it.
func (s *Service) Hold() *Judge {
	for {
		if j := s.judge.Load(); j.users.TryRLock() {
			return j
		}
	}
}

// Release ends a [Service.Hold].
func (j *Judge) Release() { j.users.RUnlock() }

// Reload puts another judge in force, for all requests at once. If that needs other windows, they
// are first filled from the store, while the old judge goes on deciding. Once Reload returns,
// the scorers of one of the two are unused: after an error the new judge's, and else the old one's.
func (s *Service) Reload(ctx context.Context, next *Judge) error {
	s.recalling.Lock()
	old := s.judge.Load()
	err := s.replace(ctx, next)
	s.recalling.Unlock()
	if err != nil {
		return unavailable(err)
	}
	defer time.AfterFunc(shadowGrace, old.dismiss).Stop()
	old.users.Lock() // for good
	return nil
}

// replace puts a judge in force, with a history that fits it and has no gap.
func (s *Service) replace(ctx context.Context, judge *Judge) error {
	s.mu.Lock()
	adopted := s.gap.Load() == nil && s.history.adopt(judge.Features)
	if adopted {
		s.judge.Store(judge)
	}
	s.mu.Unlock()
	if adopted {
		return nil
	}
	if err := s.store.Ready(); err != nil {
		return err
	}
	h, err := s.recall(ctx, judge.Features)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history.feed.Close()
	if s.history.received.After(h.received) {
		h.received = s.history.received
	}
	s.history = h
	s.judge.Store(judge)
	if g := s.gap.Swap(nil); g != nil {
		close(g.closed)
	}
	return nil
}
