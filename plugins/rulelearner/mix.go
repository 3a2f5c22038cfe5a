package rulelearner

import (
	"math"

	"github.com/fraudd/fraudd/core/fraud"
)

// refitAlpha returns the α under which the examples are likeliest, given the network's
// scores of them and the crisp rules. Few frauds move it only part of the way from the
// set's own α, which was learned beside the soft rules.
func refitAlpha(set fraud.RuleSet, network fraud.Scores, examples fraud.Examples, legitWeight float64) float32 {
	if len(set.Rules) == 0 {
		return 1
	}
	// Each branch's probability of a row's label.
	type row struct{ weight, byNetwork, byRules float64 }
	rows, frauds := make([]row, len(examples.Labels)), 0.0
	for i, label := range examples.Labels {
		rows[i] = row{weight: 1, byNetwork: float64(network.Row(i)[label])}
		switch p := float64(verdict(set.Rules, examples.Rows.Row(i))); int(label) {
		case 0:
			rows[i].weight, rows[i].byRules = legitWeight, 1-p
		case network.Classes - 1:
			rows[i].byRules = p
			frauds++
		}
	}

	// The log-likelihood is concave in α, so bisection finds where its slope is 0.
	alpha := 0.5
	for step := 0.25; step > 1e-4; step /= 2 {
		var slope float64
		for _, r := range rows {
			slope += r.weight * (r.byNetwork - r.byRules) / (alpha*r.byNetwork + (1-alpha)*r.byRules + 1e-12)
		}
		alpha += math.Copysign(step, slope)
	}
	// The learned α counts as so many frauds.
	const trust = 10
	return float32((frauds*alpha + trust*float64(set.Alpha)) / (frauds + trust))
}
