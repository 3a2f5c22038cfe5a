package deciding

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/ports"
)

const (
	followPeriod      = 100 * time.Millisecond
	maintenancePeriod = 5 * time.Minute
	// gapPatience is how long after a gap was found requests still wait for it to be closed.
	gapPatience = time.Second
)

var errRecalling = errors.New("the history is being read from it again")

// A gap lasts from when the history is found to differ from the store until it has been read anew.
type gap struct {
	found  time.Time
	closed chan struct{}
}

// noteGap passes on an error of the history, whose lock the caller holds.
func (s *Service) noteGap(err error) error {
	if errors.Is(err, ports.ErrGap) && s.gap.CompareAndSwap(nil, &gap{time.Now(), make(chan struct{})}) {
		s.Warn(err)
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
	return err
}

// awaitStore is StoreReady, but waits for a gap that is quick to close.
func (s *Service) awaitStore() error {
	if g := s.gap.Load(); g != nil && s.store.Ready() == nil {
		select {
		case <-g.closed:
		case <-time.After(time.Until(g.found.Add(gapPatience))):
		}
	}
	return s.StoreReady()
}

// follow keeps the history close behind the journal while no payment does, and closes gaps.
func (s *Service) follow(ctx context.Context) {
	for tick := time.Tick(followPeriod); ctx.Err() == nil; {
		select {
		case <-tick:
		case <-s.wake:
		case <-ctx.Done():
		}
		if s.store.Ready() != nil {
			continue
		}
		s.mu.Lock()
		_ = s.noteGap(s.history.keepUp(ctx)) // any other is the store's to report
		s.mu.Unlock()
		if err := s.closeGap(ctx); err != nil && ctx.Err() == nil && !errors.Is(err, ports.ErrGap) {
			s.Warn(err)
		}
	}
}

func (s *Service) closeGap(ctx context.Context) error {
	if s.gap.Load() == nil {
		return nil
	}
	s.recalling.Lock()
	defer s.recalling.Unlock()
	return s.replace(ctx, s.judge.Load())
}

// maintain saves checkpoints, and deletes what is past its retention.
func (s *Service) maintain(ctx context.Context) {
	for tick := time.Tick(maintenancePeriod); ; {
		err := s.checkpoint(ctx)
		if s.Retention > 0 { // even without the checkpoint, since it may be what frees the disk
			err = errors.Join(err, s.store.Forget(ctx, time.Now().Add(-s.Retention)))
		}
		if err != nil && ctx.Err() == nil {
			s.Warn(err)
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

// checkpoint saves the engine's long memory, once all that it had seen is known to be stored.
func (s *Service) checkpoint(ctx context.Context) error {
	if s.StoreReady() != nil {
		return nil //nolint:nilerr // an outage is the store's to report
	}
	var c *feature.Checkpoint
	s.mu.Lock()
	h := s.history
	if h.changed {
		c, h.changed = h.engine.Checkpoint(), false
	}
	s.mu.Unlock()
	if c == nil {
		return nil
	}
	s.journal.settle()
	s.mu.Lock()
	sound := s.history == h && s.noteGap(h.read(ctx)) == nil
	s.mu.Unlock()
	if !sound {
		return nil
	}
	saved, err := c.Marshal()
	if err == nil {
		err = s.store.SaveCheckpoint(ctx, saved)
	}
	return err
}

// CheckRetention returns an error if payments would be deleted while windows still need them.
func (j *Judge) CheckRetention(retention time.Duration) error {
	if reach := j.Features.Reach(); retention > 0 && retention < reach {
		return fmt.Errorf("the features look back %.4g days, and would change at a restart; keep payments at least that long", reach.Hours()/24)
	}
	return nil
}
