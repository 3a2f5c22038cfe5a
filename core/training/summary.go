package training

import "github.com/fraudd/fraudd/core/rule"

// Summary is the record of one training run that is kept beside its models.
type Summary struct {
	Digest  string     `json:"data_digest"`
	Seed    uint64     `json:"seed"`
	Refit   bool       `json:"refit"`
	Rows    RowCounts  `json:"rows"`
	LeftOut []Omission `json:"left_out,omitempty"`

	Scorers map[string]ScorerSummary `json:"scorers"`
}

// RowCounts is the size of each part of a [Split].
type RowCounts struct {
	Train      int `json:"train"`
	Validation int `json:"validation"`
	Gap        int `json:"gap,omitempty"`
	Test       int `json:"test"`
}

// ScorerSummary is one scorer's part of a [Summary].
type ScorerSummary struct {
	Plugin     string  `json:"plugin"`
	Parameters int     `json:"parameters,omitempty"`
	Folds      int     `json:"folds,omitempty"`
	Test       *Report `json:"test"`

	Funnel       *Funnel       `json:"funnel,omitempty"`
	Rules        *rule.Book    `json:"rules,omitempty"`
	Seeds        *Seeds        `json:"seeds,omitempty"`
	Augmentation *Augmentation `json:"augmentation,omitempty"`
}

// Augmentation says what new frauds a scorer learned from, and how it did without.
type Augmentation struct {
	Augmenter string `json:"augmenter"`
	Rows      int    `json:"rows"`
	// TestWithout is on the same test rows, or nil if the scorer was not tested.
	TestWithout *Report `json:"test_without"`
	// Portrait is for drawing.
	Portrait *Portrait `json:"-"`
}

// NewSummary returns the summary of a plan that no scorer has been fitted to yet.
func NewSummary(p *Plan) *Summary {
	s := p.Split
	return &Summary{
		Digest: p.origin.Digest, Seed: p.origin.Seed, Refit: p.origin.Refit,
		Rows:    RowCounts{Train: len(s.Train), Validation: len(s.Validation), Gap: len(s.Gap), Test: len(s.Test)},
		LeftOut: p.Omitted,
		Scorers: make(map[string]ScorerSummary),
	}
}

// Add records how a scorer's training came out.
func (s *Summary) Add(scorer string, o *Outcome) {
	s.Scorers[scorer] = ScorerSummary{Plugin: o.Model.Plugin, Parameters: o.Model.Parameters, Folds: o.Folds, Test: o.Test, Funnel: o.Funnel, Rules: o.Rules, Seeds: o.Seeds, Augmentation: o.Augmentation}
}
