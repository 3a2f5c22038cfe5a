package fraud

import (
	"fmt"
	"slices"
)

// RuleSet is the part of a fit that people can read. Its scorer mixes two branches:
// α·network + (1 − α)·rules.
type RuleSet struct {
	// Rules is empty if none survived training.
	Rules []Rule
	Alpha float32
}

// The names under which a scorer with a [RuleSet] gives its branches in [Remarks].
const (
	NetworkBranch = "network"
	RulesBranch   = "rules"
)

// Rule calls a row a fraud when all of its conditions hold.
type Rule struct {
	When []Condition
	// Confidence, from 0 to 1, is the value of the rules' branch where this rule alone fires.
	Confidence float32
}

// Fires reports whether every condition holds for the numbers of a row.
func (r Rule) Fires(row []float32) bool {
	for _, c := range r.When {
		if !c.Holds(row[c.Column]) {
			return false
		}
	}
	return true
}

// Condition says that one number of a row is above a cut, or else below it.
type Condition struct {
	// Column is an index into the layout's numbers.
	Column int
	Above  bool
	// Cut is in the column's own units.
	Cut float32
}

// Holds is false at the cut itself, and for a missing value.
func (c Condition) Holds(x float32) bool {
	if c.Above {
		return x > c.Cut
	}
	return x < c.Cut
}

// Verify returns an error unless a scorer's remarks on a row name exactly the rules
// that fire on it.
func (s *RuleSet) Verify(row []float32, said Remarks) error {
	for i, rule := range s.Rules {
		if fires := rule.Fires(row); fires != slices.Contains(said.Fired, i) {
			return fmt.Errorf("the plugin does not serve the rules of its fit: it and rule %d disagree on whether that fires, which is %v", i+1, fires)
		}
	}
	return nil
}

func (s *RuleSet) check(layout Layout) error {
	if !layout.Classes.AboutFraud() {
		return fmt.Errorf("it has rules, but the classes %q are not about fraud", layout.Classes)
	}
	if !(s.Alpha >= 0 && s.Alpha <= 1) {
		return fmt.Errorf("its α is %v, not from 0 to 1", s.Alpha)
	}
	for i, rule := range s.Rules {
		if len(rule.When) == 0 || !(rule.Confidence >= 0 && rule.Confidence <= 1) {
			return fmt.Errorf("rule %d needs a condition, and a confidence from 0 to 1", i+1)
		}
		for _, c := range rule.When {
			if c.Column < 0 || c.Column >= len(layout.Numbers) || !IsFinite(c.Cut) {
				return fmt.Errorf("rule %d has a condition that is not on one of its numbers, or whose cut is not finite", i+1)
			}
		}
	}
	return nil
}
