package fraud

import "fmt"

// Remarks are what a scorer itself can say of how it scored one row.
type Remarks struct {
	// Fired holds the indices of the fit's rules that fired.
	Fired []int
	// Branches are the parts that the score is mixed from.
	Branches []Branch
}

// Branch is one part of a scorer, with the probability of fraud that it gave a row.
type Branch struct {
	Name  string
	Value float32
}

// Branch returns the value of the named branch, or missing.
func (r Remarks) Branch(name string) float32 {
	for _, b := range r.Branches {
		if b.Name == name {
			return b.Value
		}
	}
	return Missing()
}

// Check returns an error unless the remarks suit a fit with these rules, or with nil.
func (r Remarks) Check(rules *RuleSet) error {
	for _, i := range r.Fired {
		if rules == nil || i < 0 || i >= len(rules.Rules) {
			return fmt.Errorf("the rule with index %d fired, but the fit has no such rule", i)
		}
	}
	for _, b := range r.Branches {
		if b.Name == "" || !(b.Value >= 0 && b.Value <= 1) {
			return fmt.Errorf("branch %.80q is %v, but each needs a name and a probability", b.Name, b.Value)
		}
	}
	if rules != nil && (IsMissing(r.Branch(NetworkBranch)) || IsMissing(r.Branch(RulesBranch))) {
		return fmt.Errorf("a fit with rules must give the branches %q and %q", NetworkBranch, RulesBranch)
	}
	return nil
}
