package wire

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
)

// ErrClosed is the error of a scorer that has been closed.
var ErrClosed = errors.New("the scorer is closed")

const (
	// drainTimeout is how long Close waits for calls in flight.
	drainTimeout = 3 * time.Second
	// maxStreams bounds what a plugin may ask for.
	maxStreams = 256
)

// Scorer scores through a loaded plugin, on a pool of streams that stay open. The
// caller's own goroutine sends and receives. It meets the Scorer port's contract.
type Scorer struct {
	service  pluginv1.PluginServiceClient
	layout   fraud.Layout
	timeout  time.Duration
	explains bool
	rules    *fraud.RuleSet

	life  context.Context // of every stream
	end   context.CancelFunc
	turns chan struct{} // holds a token for each stream in use
	calls sync.WaitGroup

	mu     sync.Mutex
	idle   []*stream // a stack, so that light traffic keeps to one warm stream
	closed bool
}

func newScorer(service pluginv1.PluginServiceClient, layout fraud.Layout, streams int, timeout time.Duration) *Scorer {
	s := &Scorer{service: service, layout: layout, timeout: timeout, turns: make(chan struct{}, min(streams, maxStreams))}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// Layout names the columns that Score takes and gives.
func (s *Scorer) Layout() fraud.Layout { return s.layout }

// Score fills out. A large batch goes in pieces, each with the whole timeout, and
// other calls take turns with them.
func (s *Scorer) Score(ctx context.Context, rows fraud.Rows, out fraud.Scores) error {
	return s.score(ctx, rows, out, s.timeout)
}

// Probe scores the row that the protocol sets aside for it. It waits for longer
// than the calls ahead of it can, by grace, so that a busy plugin still passes.
func (s *Scorer) Probe(ctx context.Context, grace time.Duration) error {
	row := fraud.NewRows(1, len(s.layout.Numbers), len(s.layout.Texts))
	for j := range row.Numbers {
		row.Numbers[j] = 1
	}
	if err := s.score(ctx, row, fraud.NewScores(1, len(s.layout.Classes)), s.timeout+grace); err != nil {
		return fmt.Errorf("scoring a test row of ones and empty texts: %w", err)
	}
	return nil
}

func (s *Scorer) score(ctx context.Context, rows fraud.Rows, out fraud.Scores, timeout time.Duration) error {
	if !s.enter() {
		return ErrClosed
	}
	defer s.calls.Done()

	if err := ctx.Err(); err != nil {
		return err
	}
	for from, to := range pieces(rows) {
		if err := s.scorePiece(ctx, rows.Slice(from, to), out.Slice(from, to), timeout); err != nil {
			return err
		}
	}
	if err := out.Check(); err != nil {
		return fmt.Errorf("the plugin's answer is unusable: %w", err)
	}
	return nil
}

func (s *Scorer) scorePiece(ctx context.Context, rows fraud.Rows, out fraud.Scores, timeout time.Duration) error {
	left, err := s.awaitTurn(ctx, timeout)
	if err == nil {
		st := s.take()
		err = st.score(ctx, rows, out, left)
		s.release(st)
	}
	return s.inWords(err, timeout)
}

// inWords returns the error of a piece as the caller should see it.
func (s *Scorer) inWords(err error, timeout time.Duration) error {
	switch {
	case err == nil:
		return nil
	case s.life.Err() != nil:
		return ErrClosed
	case errors.Is(err, errLate):
		return fmt.Errorf("%w of %v", err, timeout)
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

// awaitTurn waits for the right to a stream, and returns what is left of timeout.
func (s *Scorer) awaitTurn(ctx context.Context, timeout time.Duration) (time.Duration, error) {
	select {
	case s.turns <- struct{}{}:
		return timeout, nil
	default:
	}
	start := time.Now()
	select {
	case s.turns <- struct{}{}:
		return timeout - time.Since(start), nil
	case <-time.After(timeout):
		return 0, errLate
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (s *Scorer) take() *stream {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.idle) == 0 {
		return newStream(s.life, s.service)
	}
	st := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	return st
}

func (s *Scorer) release(st *stream) {
	if !st.spent {
		s.mu.Lock()
		s.idle = append(s.idle, st)
		s.mu.Unlock()
	}
	<-s.turns
}

// Ready returns nil until the scorer is closed.
func (s *Scorer) Ready() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return ErrClosed
	}
	return nil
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
