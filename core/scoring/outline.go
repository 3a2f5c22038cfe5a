package scoring

import (
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/rule"
)

// Outline is what a person is shown of a running scorer.
type Outline struct {
	Name       string        `json:"name"`
	Plugin     string        `json:"plugin"`
	Starter    bool          `json:"starter,omitempty"`
	Digest     string        `json:"digest,omitempty"`
	Inputs     int           `json:"inputs"`
	Thresholds policy.ByMode `json:"thresholds,omitempty"`
	// Unlabelled says that its score only ranks.
	Unlabelled bool `json:"unlabelled,omitempty"`
	// Trained is zero unless the scorer learned from a log.
	Trained Period `json:"trained,omitzero"`
	// Prefilters and Members are the stages of an ensemble.
	Prefilters []string `json:"prefilters,omitempty"`
	Members    []string `json:"members,omitempty"`
	// Learned is nil unless its plugin learns rules.
	Learned *LearnedRules `json:"learned,omitempty"`
}

// LearnedRules are a scorer's, with what they have done since it started.
type LearnedRules struct {
	Rules   []LearnedRule `json:"rules"`
	Quality rule.Quality  `json:"quality"`
	// Rows counts those that have reached the scorer.
	Rows int64 `json:"rows"`
}

// LearnedRule has the number of rows that it has fired on.
type LearnedRule struct {
	rule.Rule
	When string `json:"when"`
	Hits int64  `json:"hits"`
}

// Outline describes the scorer as it is now.
func (s *Scorer) Outline() Outline {
	o := Outline{Name: s.Name, Plugin: s.Plugin, Starter: s.Starter, Digest: s.Digest, Inputs: len(s.slots), Thresholds: s.Thresholds}
	o.Unlabelled = s.Origin != nil && s.Origin.Unlabelled
	if s.Origin != nil && s.Origin.Log != nil {
		o.Trained = s.Origin.Log.Learned
	}
	if s.chain != nil {
		stages, gates := s.chain.declared.Stages(), len(s.chain.declared.Prefilters)
		o.Prefilters, o.Members = stages[:gates], stages[gates:]
	}
	if l := s.learned; l != nil {
		o.Learned = &LearnedRules{Rules: []LearnedRule{}, Quality: l.book.Quality, Rows: l.rows.Load()}
		for k, r := range l.book.Rules {
			o.Learned.Rules = append(o.Learned.Rules, LearnedRule{r, rule.Expr.When(r), l.hits[k].Load()})
		}
	}
	return o
}
