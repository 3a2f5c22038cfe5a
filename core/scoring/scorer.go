package scoring

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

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
	// Origin is nil for a scorer that fraudd did not train.
	Origin *Origin
	// Digest is that of its model, or "". Settings is that of the settings of a scorer with
	// no Origin, since those then shape its scores.
	Digest, Settings string
	// Baseline is that of its model, or nil.
	Baseline *Baseline
	// Plugin names the one that runs it, and Starter marks a model that came with fraudd. Both are only shown.
	Plugin  string
	Starter bool

	schema      Schema
	port        ports.Scorer
	calibration Calibration
	// chain is nil unless the scorer is an ensemble. Any other gives every row the route direct.
	chain  *chain
	direct *Route
	// rules holds the reason that each learned rule gives.
	rules []fraud.Reason
	// learned is nil unless its plugin learns rules.
	learned *learned
	// forReasons scores rows with inputs left out. It may be the scorer itself.
	forReasons *Scorer
	batches    sync.Pool
	// watcher may be nil.
	watcher Watcher
}

// NewScorer puts a name to a port. model is what the port was loaded with, or nil
// for a scorer that needs none, whose probabilities are then taken as they come.
func NewScorer(name string, port ports.Scorer, model *Model) *Scorer {
	if model == nil {
		return NewUntrained(name, port, nil, nil)
	}
	s := newScorer(name, port, model.Schema)
	s.calibration, s.Thresholds, s.Origin = model.Calibration, model.Thresholds, &model.Origin
	s.Digest, s.Baseline, s.rules = model.Digest(), model.Baseline, reasonsOf(model.Rules)
	s.learned = learnedOf(model)
	return s
}

// NewUntrained is [NewScorer] with no model, for a port with these settings. foreign is the
// file of another program's that it was loaded with, or nil.
func NewUntrained(name string, port ports.Scorer, settings, foreign []byte) *Scorer {
	schema := SchemaOf(port.Layout())
	for i := range schema.Inputs {
		schema.Inputs[i].Optional = foreign != nil // there is no telling what its training lacked
	}
	s := newScorer(name, port, schema)
	if s.Settings = digestOf(settings); s.Classes.AboutFraud() {
		s.Thresholds = policy.Unfitted()
	}
	if foreign != nil {
		s.Digest = digestOf(foreign)
	} else {
		s.forReasons = s.twin()
		s.forReasons.port = zeroing{port}
	}
	return s
}

func newScorer(name string, port ports.Scorer, schema Schema) *Scorer {
	s := &Scorer{Encoder: NewEncoder(schema), Name: name, Classes: schema.Classes, schema: schema, port: port, direct: &Route{Stage: name}}
	s.forReasons = s
	return s
}

// twin returns a scorer on the same plugin, with no chain.
func (s *Scorer) twin() *Scorer {
	t := newScorer(s.Name, s.port, s.schema)
	t.Thresholds, t.calibration = s.Thresholds, s.calibration
	return t
}

// Inputs lists what the scorer takes.
func (s *Scorer) Inputs() []fraud.Field {
	inputs := make([]fraud.Field, len(s.slots))
	for i := range inputs {
		inputs[i] = s.fields[i].Field
	}
	return inputs
}

// Parts returns the scorer and, if it is an ensemble, all the stages below it.
func (s *Scorer) Parts() []*Scorer {
	parts := []*Scorer{s}
	if s.chain != nil {
		for _, st := range s.chain.stages {
			parts = append(parts, st.Parts()...)
		}
	}
	return parts
}

// Takes reports whether the scorer's encoded rows have that layout's columns.
func (s *Scorer) Takes(layout fraud.Layout) bool {
	own := s.schema.Layout()
	return slices.Equal(own.Numbers, layout.Numbers) && slices.Equal(own.Texts, layout.Texts)
}

// Probabilities returns the calibrated probabilities of encoded rows, and their routes.
// It fails if any row loses any scorer.
func (s *Scorer) Probabilities(ctx context.Context, rows fraud.Rows) (fraud.Scores, []*Route, error) {
	scores, routes := fraud.NewScores(rows.N, len(s.Classes)), make([]*Route, rows.N)
	if err := s.score(ctx, rows, scores, routes); err != nil {
		return scores, nil, err
	}
	return scores, routes, whole(routes)
}

// score fills out and routes. An ensemble does without the stages that fail.
func (s *Scorer) score(ctx context.Context, rows fraud.Rows, out fraud.Scores, routes []*Route) error {
	if rows.N == 0 {
		return nil
	}
	err := s.raw(ctx, rows, out, routes)
	if err == nil {
		s.Calibrate(out)
	}
	return err
}

// raw is score without [Scorer.Calibrate].
func (s *Scorer) raw(ctx context.Context, rows fraud.Rows, out fraud.Scores, routes []*Route) error {
	if s.chain != nil {
		return s.walk(ctx, rows, out, routes)
	}
	for i := range routes {
		routes[i] = s.direct
	}
	return s.call(ctx, rows, out)
}

// Calibrate turns a plugin's scores into the scorer's, in place. An ensemble's leave
// its chain calibrated, and stay as they are.
func (s *Scorer) Calibrate(scores fraud.Scores) {
	if s.chain == nil {
		s.calibration.Apply(scores)
	}
}

func (s *Scorer) call(ctx context.Context, rows fraud.Rows, out fraud.Scores) error {
	if s.watcherOf(ctx) == nil {
		return s.named(s.port.Score(ctx, rows, out))
	}
	start := time.Now()
	err := s.port.Score(ctx, rows, out)
	s.watcher.Called(rows.N, time.Since(start))
	s.learned.count(rows)
	return s.named(err)
}

func (s *Scorer) named(err error) error {
	if err != nil {
		return fmt.Errorf("scorer %q: %w", s.Name, err)
	}
	return nil
}

// lostIn names the scorers whose failure is behind an error of this one.
func (s *Scorer) lostIn(err error) []string {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure.Degraded
	}
	return []string{s.Name}
}

// leading returns the class whose probability is a row's score: fraud, or for a
// plain classifier the likeliest.
func (s *Scorer) leading(p []float32) int {
	if s.Thresholds != nil {
		return len(p) - 1
	}
	return policy.Likeliest(p)
}

// Ready returns nil if the scorer's own plugin is expected to work now, and else the reason.
func (s *Scorer) Ready() error { return s.named(s.port.Ready()) }

// Close stops the scorer's own plugin once calls in flight have finished.
func (s *Scorer) Close() error { return s.port.Close() }
