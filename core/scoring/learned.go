package scoring

import (
	"sync/atomic"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/rule"
)

// learned counts how often a model's rules fire. That is a few comparisons, beside a network's pass.
type learned struct {
	book  *rule.Book
	rules []fraud.Rule
	rows  atomic.Int64
	hits  []atomic.Int64
}

func learnedOf(model *Model) *learned {
	if model.Rules == nil {
		return nil
	}
	rules := model.Rules.Set(model.Layout()).Rules
	return &learned{book: model.Rules, rules: rules, hits: make([]atomic.Int64, len(rules))}
}

func (l *learned) count(rows fraud.Rows) {
	if l == nil {
		return
	}
	l.rows.Add(int64(rows.N))
	for k, r := range l.rules {
		var hits int64
		for i := range rows.N {
			if r.Fires(rows.Row(i)) {
				hits++
			}
		}
		if hits > 0 {
			l.hits[k].Add(hits)
		}
	}
}
