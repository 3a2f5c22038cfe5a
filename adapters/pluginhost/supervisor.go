package pluginhost

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire"
	"github.com/fraudd/fraudd/ports"
)

const (
	probeEvery = 2 * time.Second
	// probeGrace is how much longer than its timeout a plugin must be silent to count as frozen.
	probeGrace = 500 * time.Millisecond
	// probeGap keeps a stream of failing calls from becoming a stream of probes.
	probeGap = 50 * time.Millisecond

	// The first restart is at once. Later ones wait from minBackoff, doubling up to
	// maxBackoff, until a process has lived for steadyAfter. After one that did get as
	// far as scoring, the wait is at most maxRelapse.
	minBackoff  = 20 * time.Millisecond
	maxRelapse  = 320 * time.Millisecond
	maxBackoff  = 5 * time.Second
	steadyAfter = 500 * time.Millisecond
)

// supervisor is a [ports.Scorer] that keeps a worker alive.
type supervisor struct {
	plugin *Plugin
	fit    *fraud.Fit
	layout fraud.Layout

	state   atomic.Pointer[state]
	breaker breaker
	// doubt asks for a probe now, because a call has failed.
	doubt chan struct{}
	stop  context.CancelFunc
	done  chan struct{}
}

// state is a scorer, or the reason that there is none.
type state struct {
	scorer *wire.Scorer
	err    error
}

func (p *Plugin) supervise(ctx context.Context, fit *fraud.Fit) (ports.Scorer, error) {
	w, err := p.startWorker(ctx, fit)
	if err != nil {
		return nil, err
	}
	s := &supervisor{plugin: p, fit: fit, layout: w.scorer.Layout(), doubt: make(chan struct{}, 1), done: make(chan struct{})}
	s.state.Store(&state{scorer: w.scorer})
	ctx, s.stop = context.WithCancel(context.Background())
	go s.run(ctx, w)
	return withChain(s, w.chain), nil
}

func (s *supervisor) Layout() fraud.Layout { return s.layout }

func (s *supervisor) Ready() error {
	now := s.state.Load()
	if now.err != nil {
		return now.err
	}
	return now.scorer.Ready()
}

func (s *supervisor) Score(ctx context.Context, rows fraud.Rows, out fraud.Scores) error {
	now := s.state.Load()
	if now.err != nil {
		return now.err
	}
	err := now.scorer.Score(ctx, rows, out)
	s.breaker.note(rows, err)
	return s.doubtIf(err)
}

func (s *supervisor) Explain(ctx context.Context, rows fraud.Rows, out []fraud.Remarks) error {
	now := s.state.Load()
	if now.err != nil {
		return now.err
	}
	return s.doubtIf(now.scorer.Explain(ctx, rows, out))
}

func (s *supervisor) doubtIf(err error) error {
	if err != nil {
		select {
		case s.doubt <- struct{}{}:
		default:
		}
	}
	return err
}

func (s *supervisor) Close() error {
	s.stop()
	<-s.done
	return nil
}

func (s *supervisor) refuse(reason error) { s.state.Store(&state{err: reason}) }

// run replaces each worker that fails, until ctx is done.
func (s *supervisor) run(ctx context.Context, w *worker) {
	defer close(s.done)
	var backoff time.Duration
	for w != nil {
		born := time.Now()
		err := s.watch(ctx, w)
		if ctx.Err() != nil {
			s.refuse(wire.ErrClosed)
			w.close()
			return
		}
		s.refuse(fmt.Errorf("restarting: %w", err))
		s.plugin.log.Warn("plugin failed, restarting it", "error", err)
		w.process.killGroup()
		w.close()

		if cut, ok := errors.AsType[tripped](err); ok {
			backoff = cut.pause
		} else if time.Since(born) >= steadyAfter {
			backoff = 0
		} else {
			backoff = min(backoff, maxRelapse)
		}
		w, backoff = s.restart(ctx, backoff)
	}
	s.refuse(wire.ErrClosed)
}

// watch returns once the worker has failed or ctx is done.
func (s *supervisor) watch(ctx context.Context, w *worker) error {
	ticker := time.NewTicker(probeEvery)
	defer ticker.Stop()
	born, doubt := time.Now(), s.doubt
	var rested <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-w.process.exited:
			return w.process.exitError()
		case <-rested:
			doubt = s.doubt
			continue
		case <-doubt:
		case <-ticker.C:
			s.breaker.age()
			s.plugin.noteLane(w)
		}
		if err := w.scorer.Probe(ctx, probeGrace); err != nil {
			s.refuse(err) // explaining it can take a moment
			if w.scorer.Ready() != nil {
				return s.breaker.froze(err)
			}
			return w.explain(err)
		}
		if time.Since(born) >= trialPeriod {
			if err := s.breaker.judge(ctx, w.scorer); err != nil {
				return err
			}
		}
		doubt, rested = nil, time.After(probeGap)
	}
}

// restart tries until it has a worker, or returns nil once ctx is done. It waits for
// backoff first, and returns the next.
func (s *supervisor) restart(ctx context.Context, backoff time.Duration) (*worker, time.Duration) {
	for {
		select {
		case <-ctx.Done():
			return nil, 0
		case <-time.After(backoff):
		}
		backoff = min(max(2*backoff, minBackoff), maxBackoff)

		w, err := s.plugin.startWorker(ctx, s.fit)
		if err == nil && !w.scorer.Layout().Equal(s.layout) {
			w.close()
			err = errors.New("the plugin now names other inputs or classes; restart fraudd to use them")
		}
		if err == nil {
			s.breaker.reset()
			s.plugin.restarts.Add(1)
			s.state.Store(&state{scorer: w.scorer})
			s.plugin.log.Warn("plugin restarted", "pid", w.process.cmd.Process.Pid)
			return w, backoff
		}
		if ctx.Err() == nil {
			s.refuse(fmt.Errorf("restarting: %w", err))
			s.plugin.log.Warn("plugin did not restart", "error", err, "retry_in", backoff.String())
		}
	}
}
