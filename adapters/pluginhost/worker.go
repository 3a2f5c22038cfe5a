package pluginhost

import (
	"context"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire"
)

// loadTimeout covers a large model and a slow first call.
const loadTimeout = 2 * time.Minute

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
	p.latest.Store(w.scorer)
	p.noteLane(w)
	return w, nil
}

// noteLane warns the first time that the plugin does without the shared lane which it claims.
func (p *Plugin) noteLane(w *worker) {
	if w.scorer.FellBack() && !p.fellBack.Swap(true) {
		p.log.Warn("the plugin could not share memory with fraudd, so rows reach it through gRPC, which is slower")
	}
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
		return errCannotTrain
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
