package wire

import (
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
)

func packRules(set *fraud.RuleSet) *pluginv1.RuleSet {
	if set == nil {
		return nil
	}
	packed := &pluginv1.RuleSet{Alpha: set.Alpha}
	for _, r := range set.Rules {
		rule := &pluginv1.Rule{Confidence: r.Confidence}
		for _, c := range r.When {
			rule.When = append(rule.When, &pluginv1.Condition{Column: uint32(c.Column), Above: c.Above, Cut: c.Cut})
		}
		packed.Rules = append(packed.Rules, rule)
	}
	return packed
}

func unpackRules(packed *pluginv1.RuleSet) *fraud.RuleSet {
	if packed == nil {
		return nil
	}
	set := &fraud.RuleSet{Alpha: packed.GetAlpha()}
	for _, r := range packed.GetRules() {
		rule := fraud.Rule{Confidence: r.GetConfidence()}
		for _, c := range r.GetWhen() {
			rule.When = append(rule.When, fraud.Condition{Column: int(c.GetColumn()), Above: c.GetAbove(), Cut: c.GetCut()})
		}
		set.Rules = append(set.Rules, rule)
	}
	return set
}
