package training

import (
	"cmp"
	"math"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
)

// Result is how one point of a [Sweep] did on the validation rows, each legitimate one
// counting by its weight.
type Result struct {
	// Failed leaves only a Cause.
	Failed bool   `json:"failed,omitempty"`
	Cause  string `json:"cause,omitempty"`

	// PRAUC is that of fraud, or for a plain classifier the mean over the classes.
	PRAUC float64 `json:"pr_auc,omitempty"`
	// LogLoss is after calibration, which a plain classifier has none of.
	LogLoss    float64 `json:"log_loss,omitempty"`
	Parameters int     `json:"parameters,omitempty"`
	// Rules is nil unless the trainer learns rules.
	Rules *RulesResult `json:"rules,omitempty"`
}

// RulesResult judges a fit's rules alone, where a row is flagged if any of them fires.
type RulesResult struct {
	F1    float64 `json:"f1"`
	Count int     `json:"count"`
	// Conditions counts those of all the rules.
	Conditions int `json:"conditions"`
}

// ConditionCost is the F1 that a condition must earn: about what one more caught fraud
// brings when there are a hundred.
const ConditionCost = 0.005

// Merit is what points are ranked by.
func (r Result) Merit() float64 {
	if r.Rules == nil {
		return r.PRAUC
	}
	return r.PRAUC + r.Rules.F1 - ConditionCost*float64(r.Rules.Conditions)
}

// compare puts the better result first. With few frauds many models rank them alike,
// and the log loss then prefers the one that sets them further apart.
func (r Result) compare(other Result) int {
	switch {
	case r.Failed && !other.Failed:
		return 1
	case other.Failed && !r.Failed:
		return -1
	}
	return cmp.Or(cmp.Compare(other.Merit(), r.Merit()), cmp.Compare(r.LogLoss, other.LogLoss))
}

// newResult judges a fit by its raw scores for the rows.
func newResult(fit fraud.Fit, rows fraud.Rows, s scored) Result {
	r := Result{Parameters: fit.Parameters}
	if s.classes.AboutFraud() {
		r.PRAUC = s.rank(len(s.classes) - 1).PRAUC()
		s.calibrate()
	} else {
		classes := s.classification(tally(s.labels, s.classes)).Classes
		for _, class := range classes {
			r.PRAUC += class.PRAUC / float64(len(classes))
		}
	}
	r.LogLoss = s.logLoss()
	if fit.Rules != nil {
		r.Rules = newRulesResult(fit.Rules.Rules, rows, s)
	}
	return r
}

// logLoss is the weighted mean of −ln P(the true class).
func (s scored) logLoss() float64 {
	const least = 1e-9 // keeps one sure mistake from making it infinite
	var loss, weight float64
	for i, class := range s.labels {
		loss -= s.weight(i) * math.Log(max(float64(s.scores.Row(i)[class]), least))
		weight += s.weight(i)
	}
	return loss / weight
}

func newRulesResult(rules []fraud.Rule, rows fraud.Rows, s scored) *RulesResult {
	var confusion metric.Confusion
	for i, class := range s.labels {
		flagged := slices.ContainsFunc(rules, func(rule fraud.Rule) bool { return rule.Fires(rows.Row(i)) })
		confusion.Add(flagged, int(class) == len(s.classes)-1, s.weight(i))
	}
	r := &RulesResult{F1: confusion.F(1), Count: len(rules)}
	for _, rule := range rules {
		r.Conditions += len(rule.When)
	}
	return r
}
