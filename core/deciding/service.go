package deciding

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// Any error of a [Service] that is none of these is a mistake in the request.
var (
	ErrConflict = errors.New("the id is taken")
	ErrNotFound = errors.New("no payment has the id")
	// ErrUnavailable says that the store failed. The request may be sent again as it is.
	ErrUnavailable = errors.New("the store is unavailable")
)

func unavailable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

// Options say how a [Service] keeps payments.
type Options struct {
	Mask fraud.Mask
	// Retention is the age at which a payment is deleted, or 0 for never.
	Retention time.Duration
	// Warn is told of failures that no request sees.
	Warn func(error)
	// Watcher may be nil.
	Watcher Watcher
}

// Watcher is told what becomes of payments. Its methods are called concurrently and must be
// quick. They neither keep nor change a record.
type Watcher interface {
	// Decided is told of each decision once it is stored, and not of its repeats.
	Decided(*fraud.Record)
	// Unstored is told of each request for a decision that failed with [ErrUnavailable].
	Unstored()
	// Shadowed is told of each decision once its shadows are stored, and Unshadowed of how many
	// have had to go without.
	Shadowed(*fraud.Record)
	Unshadowed(n int)
}

type unwatched struct{}

func (unwatched) Decided(*fraud.Record)  {}
func (unwatched) Unstored()              {}
func (unwatched) Shadowed(*fraud.Record) {}
func (unwatched) Unshadowed(int)         {}

// Service decides on payments, and keeps them. It is safe for concurrent use. Unless its store
// is a [ports.SharedStore], it must be the only one to write there.
type Service struct {
	Options
	store   ports.Store
	journal journal
	ids     idLocks
	judge   atomic.Pointer[Judge]

	// intake guards the closing of the queue.
	intake sync.RWMutex
	closed bool
	queue  chan *request
	// shadows holds the lots that have been answered, and are yet to be shadowed.
	shadows chan *lot

	// mu guards the history, and keeps the judge the one whose features it has.
	mu      sync.Mutex
	history *history
	// gap is nil unless the history must be read anew.
	gap atomic.Pointer[gap]
	// recalling is held by the one who may replace the history.
	recalling sync.Mutex
	wake      chan struct{}

	// aside is held while a payment is tried or explained, so that those never crowd out a decision.
	aside sync.Mutex

	stop              context.CancelFunc
	settling, running sync.WaitGroup
}

// Open recalls the history in the store, and starts deciding. The store and the judge's scorers
// stay the caller's to close.
func Open(ctx context.Context, judge *Judge, store ports.Store, opts Options) (_ *Service, err error) {
	s := &Service{
		Options: opts, store: store, journal: journalOf(store),
		queue: make(chan *request, longestQueue), shadows: make(chan *lot, longestShadowQueue), wake: make(chan struct{}, 1),
	}
	if s.Watcher == nil {
		s.Watcher = unwatched{}
	}
	s.judge.Store(judge)
	if s.history, err = s.recall(ctx, judge.Features); err != nil {
		return nil, err
	}
	if err := s.checkpoint(ctx); err != nil {
		s.Warn(err)
	}
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.settling.Go(s.collect)
	s.running.Go(s.shadow)
	s.running.Go(func() { s.follow(ctx) })
	s.running.Go(func() { s.maintain(ctx) })
	return s, nil
}

// Ready returns nil if the scorers and the store are expected to work now.
func (s *Service) Ready() error {
	return errors.Join(s.judge.Load().Ready(), unavailable(s.StoreReady()))
}

// StoreReady returns nil if a new payment is expected to find its history and be stored.
func (s *Service) StoreReady() error {
	if err := s.store.Ready(); err != nil || s.gap.Load() == nil {
		return err
	}
	return errRecalling
}

func (s *Service) zone() *time.Location { return zoneOf(s.judge.Load().Features) }

// OnFailure is the decision for a payment that could not be stored.
func (s *Service) OnFailure() fraud.Decision { return s.judge.Load().OnFailure }

// Close finishes the decisions that have begun, and refuses any others. Call it once, and not
// during a reload.
func (s *Service) Close() error {
	s.intake.Lock()
	s.closed = true
	close(s.queue)
	s.intake.Unlock()
	s.settling.Wait()
	close(s.shadows)
	s.stop()
	defer time.AfterFunc(shadowGrace, s.judge.Load().dismiss).Stop()
	s.running.Wait()
	defer s.history.feed.Close()
	return s.checkpoint(context.Background())
}
