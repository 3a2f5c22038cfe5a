package policy

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
)

// Rule settles the rows for which its condition holds, whatever their score. Of several, the
// first that holds counts.
type Rule struct {
	Name, When string
	Decision   fraud.Decision
	// Shadow says that the rule is only on trial, and settles nothing.
	Shadow bool
}

// NameScorer reports whether any of the rules may name that scorer's score.
func NameScorer(rules []Rule, scorer string) bool {
	named := regexp.MustCompile(`scores\W+` + regexp.QuoteMeta(scorer) + `(\W|$)`)
	return slices.ContainsFunc(rules, func(r Rule) bool { return named.MatchString(r.When) })
}

// RuleError is a mistake in a rule's condition.
type RuleError struct {
	Rule string
	Err  error
}

func (e *RuleError) Error() string {
	return fraud.HideCards(fmt.Sprintf("rule %q: when: %v", e.Rule, e.Err))
}

func (e *RuleError) Unwrap() error { return e.Err }

// Stricter returns the one of two decisions that lets less through.
func Stricter(a, b fraud.Decision) fraud.Decision {
	if a == fraud.Fraudulent || b == fraud.Legitimate {
		return a
	}
	return b
}
