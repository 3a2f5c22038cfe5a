package rulelearner

import (
	"cmp"
	"context"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
)

// refit makes crisp rules of drafts, the most confident first. Each in turn is pruned,
// extended and has its cuts moved to suit the others, for three rounds.
func refit(ctx context.Context, drafts []draft, e *evidence, logic Logic) ([]fraud.Rule, error) {
	rules := make([]fraud.Rule, len(drafts))
	// The first round leans to precision, or one broad rule would leave the others nothing.
	// It alone does not extend, which takes a pass over every input.
	first, later := round{beta: logic.Beta / 3}, round{beta: logic.Beta, extends: true}
	for _, round := range []round{first, later, later} {
		for r, d := range drafts {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			others := slices.Delete(slices.Clone(rules), r, r+1)
			rules[r].When = newSearch(e, others, round).best(d, rules[r].When, logic.MaxConditions)
		}
	}
	rules = slices.DeleteFunc(rules, func(r fraud.Rule) bool { return len(r.When) == 0 })
	for r, rule := range rules {
		won := newSearch(e, nil, round{}).won(rule.When)
		// Half a row of each kind keeps a rule that never erred short of certainty.
		rules[r].Confidence = float32((won.caught + 0.5) / (won.caught + won.alarms + 1))
	}
	slices.SortStableFunc(rules, func(a, b fraud.Rule) int { return cmp.Compare(b.Confidence, a.Confidence) })
	return rules, nil
}

// round is one visit to every rule.
type round struct {
	beta float64
	// extends lets a rule gain a condition that its draft lacks.
	extends bool
}
