// Package scoringtest has a scoring service whose answers can be worked out in
// one's head, for tests of the interfaces in front of it.
package scoringtest

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/scoring"
)

// Service has one scorer, "sum", with [policy.Unfitted] thresholds. Its score is
// risk + amount/1000, plus a half if the optional country is "XX" and not "DE".
func Service() (*scoring.Service, *Sum) {
	schema := scoring.Schema{
		Inputs:  []scoring.Input{{Name: "risk"}, {Name: "amount"}, {Name: "country", Vocabulary: []string{"DE", "XX"}, Optional: true}},
		Unused:  []string{"label"},
		Classes: fraud.TwoClasses(),
	}
	sum := &Sum{Schema: schema, Weights: map[int]float32{1: 0.001, 2: 0, 3: 0.5}}
	scorer := scoring.NewScorer("sum", sum, &scoring.Model{Schema: schema, Thresholds: policy.Unfitted()})
	return &scoring.Service{Scorers: []*scoring.Scorer{scorer}, Default: "sum", Mode: policy.Standard, OnFailure: fraud.Review}, sum
}

// Sum is a scorer that adds up the numbers that a row has, to at most 1.
type Sum struct {
	Schema scoring.Schema
	// Weights are by column, and default to 1.
	Weights map[int]float32
	closed  atomic.Bool
}

// Layout is that of the schema.
func (s *Sum) Layout() fraud.Layout { return s.Schema.Layout() }

// Score fails once the scorer is closed.
func (s *Sum) Score(_ context.Context, rows fraud.Rows, out fraud.Scores) error {
	for i := range rows.Len() {
		var sum float32
		for j, x := range rows.Row(i) {
			if weight, ok := s.Weights[j]; ok {
				x *= weight
			}
			if !fraud.IsMissing(x) {
				sum += x
			}
		}
		out.SetFraud(i, min(max(sum, 0), 1))
	}
	return s.Ready()
}

// Explain has nothing to add.
func (s *Sum) Explain(context.Context, fraud.Rows, []fraud.Remarks) error { return s.Ready() }

// Ready fails once the scorer is closed.
func (s *Sum) Ready() error {
	if s.closed.Load() {
		return errors.New("it has stopped")
	}
	return nil
}

// Close makes the scorer fail.
func (s *Sum) Close() error {
	s.closed.Store(true)
	return nil
}
