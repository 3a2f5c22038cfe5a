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
	// loadTimeout covers a large model and a slow first call.
	loadTimeout = 2 * time.Minute

	probeEvery = 2 * time.Second
	// probeGrace is how much longer than its timeout a plugin must be silent to count as frozen.
	probeGrace = time.Second

	// The first restart is at once. Later ones wait from minBackoff, doubling up to
	// maxBackoff, until a process has lived for steadyAfter.
	minBackoff  = 20 * time.Millisecond
	maxBackoff  = 5 * time.Second
	steadyAfter = time.Second
)

// worker is a session that is ready to score.
type worker struct {
	*session
	scorer *wire.Scorer
}

func (p *Plugin) startWorker(ctx context.Context, fit *fraud.Fit) (*worker, error) {
	s, err := p.open(ctx)
	if err != nil {
		return nil, err
	}
	w := &worker{session: s}
	err = within(ctx, loadTimeout, "become ready to score", func(ctx context.Context) (err error) {
		if err := s.checkTakes(fit); err != nil {
			return err
		}
		if w.scorer, err = s.client.Load(ctx, fit, s.about, p.spec.Timeout); err != nil {
			return err
		}
		return w.scorer.Probe(ctx, loadTimeout)
	})
	if err != nil {
		err = s.explain(err)
		w.close()
		return nil, err
	}
	return w, nil
}

// checkTakes returns an error unless the plugin can score with the fit, or with nil.
func (s *session) checkTakes(fit *fraud.Fit) error {
	switch {
	case !s.about.Scores:
		return errCannotScore
	case fit == nil:
		if s.about.Trains && (s.chain == nil || !s.chain.Fixed) {
			return ErrNeedsModel
		}
	case fit.Foreign != nil && s.about.Imports:
	case !s.about.Trains:
		return ErrCannotTrain
	case fit.Foreign != nil:
		return errCannotImport
	}
	return nil
}

// close drains the calls in flight and then stops the process.
func (w *worker) close() {
	if w.scorer != nil {
		_ = w.scorer.Close()
	}
	w.session.close()
}

// supervisor is a [ports.Scorer] that keeps a worker alive.
type supervisor struct {
	plugin *Plugin
	fit    *fraud.Fit
	layout fraud.Layout

	state atomic.Pointer[state]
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

func (s *supervisor) Ready() error { return s.state.Load().err }

func (s *supervisor) Score(ctx context.Context, rows fraud.Rows, out fraud.Scores) error {
	now := s.state.Load()
	if now.err != nil {
		return now.err
	}
	return s.doubtIf(now.scorer.Score(ctx, rows, out))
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

		if time.Since(born) >= steadyAfter {
			backoff = 0
		}
		w, backoff = s.restart(ctx, backoff)
	}
	s.refuse(wire.ErrClosed)
}

// watch returns once the worker has failed or ctx is done.
func (s *supervisor) watch(ctx context.Context, w *worker) error {
	ticker := time.NewTicker(probeEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-w.process.exited:
			return w.process.exitError()
		case <-s.doubt:
		case <-ticker.C:
		}
		if err := w.scorer.Probe(ctx, probeGrace); err != nil {
			s.refuse(err) // explaining it can take a moment
			return w.explain(err)
		}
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
