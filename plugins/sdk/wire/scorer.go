package wire

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
)

// ErrClosed is the error of a scorer that has been closed.
var ErrClosed = errors.New("the scorer is closed")

var errLate = errors.New("the plugin did not answer within its timeout")

// drainTimeout is how long Close waits for calls in flight.
const drainTimeout = 3 * time.Second

// Scorer scores through a loaded plugin. It meets the Scorer port's contract.
type Scorer struct {
	service  pluginv1.PluginServiceClient
	layout   fraud.Layout
	timeout  time.Duration
	explains bool
	rules    *fraud.RuleSet
	batcher  *batcher
	sharing  sharing

	life  context.Context // of every stream
	end   context.CancelFunc
	calls sync.WaitGroup

	mu     sync.Mutex
	closed bool
}

func newScorer(service pluginv1.PluginServiceClient, layout fraud.Layout, about Description, timeout time.Duration) *Scorer {
	s := &Scorer{service: service, layout: layout, timeout: timeout}
	s.life, s.end = context.WithCancel(context.Background())
	s.sharing.claimed = canShare && about.Shares
	s.batcher = newBatcher(layout, about.MaxStreams, timeout, func() lane { return newLane(&stream{service: service, life: s.life}, &s.sharing) })
	return s
}

// sharing is what the lanes to one plugin know of its shared memory.
type sharing struct {
	claimed bool
	// refused says that the plugin cannot reach the host's memory, and failed that the latest
	// offer came to nothing, for that reason or another.
	refused, failed atomic.Bool
}

// Shares reports whether rows reach the plugin through shared memory, and not gRPC.
func (s *Scorer) Shares() bool { return s.sharing.claimed && !s.sharing.failed.Load() }

// FellBack reports whether they go through gRPC although the plugin claims the shared lane.
func (s *Scorer) FellBack() bool { return s.sharing.claimed && s.sharing.failed.Load() }

// Layout names the columns that Score takes and gives.
func (s *Scorer) Layout() fraud.Layout { return s.layout }

// Score fills out. Concurrent calls share messages, and a large batch takes turns
// with them. The timeout covers the whole wait, and starts anew for each piece of a
// batch too large for one message.
//
// Once the plugin has answered nothing at all for the timeout, Score fails at once
// until a probe is answered.
func (s *Scorer) Score(ctx context.Context, rows fraud.Rows, out fraud.Scores) error {
	if !s.enter() {
		return ErrClosed
	}
	defer s.calls.Done()
	return s.inWords(s.batcher.score(ctx, rows, out))
}

// Probe is ProbeWith the row that the protocol sets aside for it.
func (s *Scorer) Probe(ctx context.Context, grace time.Duration) error {
	if err := s.ProbeWith(ctx, RowOf(1, s.layout), grace); err != nil {
		return fmt.Errorf("scoring a test row of ones and empty texts: %w", err)
	}
	return nil
}

// ProbeWith scores a row by itself and ahead of all others, so that a plugin that is
// only busy passes. The plugin may be silent for longer than its timeout, by grace.
func (s *Scorer) ProbeWith(ctx context.Context, row fraud.Rows, grace time.Duration) error {
	if !s.enter() {
		return ErrClosed
	}
	defer s.calls.Done()
	return s.inWords(s.batcher.probe(ctx, row, fraud.NewScores(row.N, len(s.layout.Classes)), grace))
}

// RowOf returns a row whose numbers are all x and whose texts are all empty.
func RowOf(x float32, layout fraud.Layout) fraud.Rows {
	row := fraud.NewRows(1, len(layout.Numbers), len(layout.Texts))
	row.Numbers = slices.Repeat([]float32{x}, row.Width)
	return row
}

// inWords returns an error as the caller should see it.
func (s *Scorer) inWords(err error) error {
	switch {
	case err == nil:
		return nil
	case s.life.Err() != nil:
		return ErrClosed
	case errors.Is(err, errLate):
		return fmt.Errorf("%w of %v", err, s.timeout)
	}
	return err
}

func (s *Scorer) enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.calls.Add(1)
	}
	return !s.closed
}

// Ready returns nil unless the scorer is closed or its plugin has fallen silent.
func (s *Scorer) Ready() error {
	if !s.enter() {
		return ErrClosed
	}
	defer s.calls.Done()
	return s.inWords(s.batcher.ready())
}

// Close lets calls in flight finish, for a few seconds, and ends the streams.
func (s *Scorer) Close() error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()

	defer time.AfterFunc(drainTimeout, s.end).Stop()
	s.calls.Wait()
	s.end()
	return nil
}
