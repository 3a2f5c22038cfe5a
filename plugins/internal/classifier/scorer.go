package classifier

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/objection"
)

// Scorer scores with a trained network. A plugin embeds it.
type Scorer struct {
	model  *model
	passes sync.Pool
}

// Restore makes s score with a fit of the named plugin.
func (s *Scorer) Restore(plugin string, fit fraud.Fit, blueprint Blueprint) error {
	m, err := modelOf(fit, blueprint)
	if err != nil {
		return objection.Unusable(plugin, err)
	}
	s.model = m
	s.passes = sync.Pool{New: func() any { return m.newPass(Chunk) }}
	return nil
}

// Inputs names the numbers that the loaded model was trained on.
func (s *Scorer) Inputs() []string {
	if s.model == nil {
		return nil
	}
	return s.model.layout.Numbers
}

// Chunk is how many rows go through the network at once: enough to hide the cost of
// the calls, few enough to stay in cache, and a whole number of tiles and vectors.
const Chunk = 144

// Score gives every row its probabilities. They do not depend on the other rows.
func (s *Scorer) Score(_ context.Context, rows fraud.Rows, out fraud.Scores) error {
	m := s.model
	if m == nil {
		return errors.New("no model is loaded: train one with fraudd train, and name its file as the scorer's model")
	}
	if rows.Width != len(m.layout.Numbers) || out.Classes != len(m.layout.Classes) {
		return fmt.Errorf("the model has %d inputs and %d classes, not %d and %d",
			len(m.layout.Numbers), len(m.layout.Classes), rows.Width, out.Classes)
	}
	p := s.passes.Get().(*pass)
	defer s.passes.Put(p)
	for from := 0; from < rows.N; from += Chunk {
		to := min(from+Chunk, rows.N)
		logits := m.logits(p, rows.Numbers[from*rows.Width:to*rows.Width])
		p.softmax.Probabilities(out.Slice(from, to).P, logits)
	}
	return nil
}
