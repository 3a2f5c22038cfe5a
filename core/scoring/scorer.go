package scoring

import (
	"context"
	"fmt"
	"sync"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/ports"
)

// Scorer is a running scorer under its configured name, with what the host knows
// about it. It is safe for concurrent use.
type Scorer struct {
	*Encoder
	Name       string
	Classes    fraud.Classes
	Thresholds policy.ByMode
	// Origin is nil for a scorer that was not trained.
	Origin *Origin

	port        ports.Scorer
	calibration Calibration
	rules       []Reason
	batches     sync.Pool
}

// NewScorer puts a name to a port. model is what the port was loaded with, or nil
// for a scorer that needs none, whose probabilities are then taken as they come.
func NewScorer(name string, port ports.Scorer, model *Model) *Scorer {
	s := &Scorer{Name: name, port: port}
	schema := SchemaOf(port.Layout())
	if model != nil {
		schema, s.calibration, s.Thresholds, s.Origin = model.Schema, model.Calibration, model.Thresholds, &model.Origin
		s.rules = reasonsOf(model.Rules)
	} else if schema.Classes.AboutFraud() {
		s.Thresholds = policy.Unfitted()
	}
	s.Encoder, s.Classes = NewEncoder(schema), schema.Classes
	return s
}

// Probabilities fills out with the calibrated probabilities of encoded rows.
func (s *Scorer) Probabilities(ctx context.Context, rows fraud.Rows, out fraud.Scores) error {
	if rows.N == 0 {
		return nil
	}
	if err := s.port.Score(ctx, rows, out); err != nil {
		return fmt.Errorf("scorer %q: %w", s.Name, err)
	}
	s.calibration.Apply(out)
	return nil
}

// leading returns the class whose probability is a row's score: fraud, or for a
// plain classifier the likeliest.
func (s *Scorer) leading(p []float32) int {
	if s.Thresholds != nil {
		return len(p) - 1
	}
	return policy.Likeliest(p)
}

// Ready returns nil if the scorer is expected to work now, and else the reason.
func (s *Scorer) Ready() error {
	if err := s.port.Ready(); err != nil {
		return fmt.Errorf("scorer %q: %w", s.Name, err)
	}
	return nil
}

// Close stops the scorer once calls in flight have finished.
func (s *Scorer) Close() error { return s.port.Close() }
