package valkeystore

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"sync"
	"time"
)

const (
	checkPeriod = 250 * time.Millisecond
	auditPeriod = 30 * time.Second
	// Events are kept for between one and two of eventAge, unless all shards' come to more than eventBytes.
	eventAge   = 5 * time.Minute
	eventBytes = 256 << 20
)

// health is what the last check found. No call is tried while the store is down. While it is
// only unwritable, reading and forgetting go on.
type health struct{ down, unwritable error }

func (h *health) err() error { return cmp.Or(h.down, h.unwritable) }

// Ready fails while any shard is out of reach or of memory, or the seat is not held.
func (s *Store) Ready() error {
	if err := s.health.Load().err(); err != nil {
		return s.named(err)
	}
	return s.seated()
}

func (s *Store) reachable() error { return s.named(s.health.Load().down) }

func (s *Store) startWatching() {
	ctx, stop := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(func() { s.watch(ctx) })
	watching.Go(func() { s.audit(ctx) })
	s.stopWatching = func() {
		stop()
		watching.Wait()
	}
}

func (s *Store) watch(ctx context.Context) {
	for tick := time.Tick(checkPeriod); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		h := s.examine(ctx)
		if ctx.Err() != nil {
			return
		}
		switch was := s.health.Swap(h); {
		case h.err() != nil && was.err() == nil:
			s.Logger.Error("the store is unavailable", "error", s.named(h.err()))
		case h.err() == nil && was.err() != nil:
			s.Logger.Info("the store is available again")
		}
	}
}

// audit tells of a server that has been restarted or reconfigured with weaker settings. It refuses
// nothing, since an operator may have chosen that over an outage.
func (s *Store) audit(ctx context.Context) {
	for tick := time.Tick(s.auditPeriod); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		if err := s.inspect(ctx); errors.Is(err, ErrNotDurable) || errors.Is(err, errEvicts) {
			s.Logger.Error("the store may now lose decisions", "error", s.named(err))
		}
	}
}

// examine also does a writer's chores: it trims the streams and renews the seat.
func (s *Store) examine(ctx context.Context) *health {
	checks := []*call{s.onMeta(checkMeta)}
	if s.stage != restoring { // which may have been cut short among the shards
		checks = append(checks, s.onShards(checkShard)...)
	}
	if err := s.try(ctx, checks...); err != nil || s.Purpose == ToRead {
		return &health{down: err}
	}
	chores := s.onShards(checkRoom)
	if s.Purpose == ToServe {
		chores = append(chores, s.onShards(trimEvents, strconv.Itoa(s.eventBytes/len(s.shards)), strconv.Itoa(int(s.eventAge.Seconds())))...)
	}
	return &health{unwritable: cmp.Or(s.renewSeat(ctx), s.try(ctx, chores...))}
}
