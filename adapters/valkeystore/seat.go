package valkeystore

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/fraudd/fraudd/ports"
)

const (
	// lease is how long a seat stays taken if it is not renewed.
	lease = 10 * time.Second
	// soleSeat is that of a writer who keeps all others out.
	soleSeat = -1
)

var errUnseated = errors.New("the lease on its seat has run out")

type seat struct {
	number int
	// asked is from before the server began the lease, so the holder is the first to see it end.
	asked time.Time
}

// Seat changes only if another daemon took it while the store was out of reach.
func (s *Store) Seat() int {
	if held := s.seat.Load(); held != nil {
		return max(held.number, 0)
	}
	return 0
}

// seated returns nil if no other writer can have the seat.
func (s *Store) seated() error {
	switch held := s.seat.Load(); {
	case held == nil:
		return s.named(errors.New("it is open only for reading"))
	case time.Since(held.asked) >= s.lease:
		return s.named(errUnseated)
	}
	return nil
}

// renewSeat does so only now and then, since it costs the server a sync.
func (s *Store) renewSeat(ctx context.Context) error {
	if held := s.seat.Load(); held != nil && time.Since(held.asked) < s.lease/5 {
		return nil
	}
	renewed, err := s.leaseSeat(ctx, s.lease)
	if err == nil {
		s.seat.Store(renewed)
	}
	return err
}

// leaseSeat gives the seat up if the term is 0.
func (s *Store) leaseSeat(ctx context.Context, term time.Duration) (*seat, error) {
	// At random, two are unlikely to meet even if a failover loses a lease.
	wanted := rand.N(ports.Seats)
	if held := s.seat.Load(); held != nil {
		wanted = held.number
	} else if s.Purpose != ToServe {
		wanted = soleSeat
	}
	asked := time.Now()
	c := s.onMeta(takeSeat, s.holder, strconv.FormatInt(term.Milliseconds(), 10), strconv.Itoa(wanted), strconv.Itoa(ports.Seats))
	if err := s.try(ctx, c); err != nil {
		return nil, err
	}
	number, err := c.reply.AsInt64()
	return &seat{int(number), asked}, err
}
