package scoring

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fraudd/fraudd/core/formula"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
)

// Rulebook is the policy's rules, compiled. It is safe for concurrent use.
type Rulebook struct {
	rules []compiledRule
	// facts say what goes into each column of the frame that the rules read.
	facts []fact
}

type compiledRule struct {
	policy.Rule
	*formula.Formula
	// reasons has the one that the rule gives.
	reasons []fraud.Reason
	// scores holds those of its facts that come from scorers.
	scores []int
}

// A fact is a column of the outer scope, or else a scorer's score or decision.
type fact struct {
	name string
	formula.Column
	scorer *Scorer
}

// Compile checks the rules that are no shadows, which may name scores and whatever the outer scope
// knows. It returns every [*policy.RuleError], beside a book of the other rules.
func (s *Service) Compile(rules []policy.Rule, outer formula.Scope) (*Rulebook, error) {
	return s.compile(rules, outer, func(*Scorer) bool { return true })
}

func (s *Service) compile(rules []policy.Rule, outer formula.Scope, mayAsk func(*Scorer) bool) (*Rulebook, error) {
	book := new(Rulebook)
	var errs []error
	for _, rule := range rules {
		if rule.Shadow {
			continue
		}
		scope := &ruleScope{Scope: outer, service: s, mayAsk: mayAsk, facts: slices.Clone(book.facts)}
		when, err := formula.Condition(rule.When, scope)
		if s.Policy().Thresholds == nil {
			err = fmt.Errorf("the classes of scorer %q are not about fraud, so no rule can stand in for it", s.Default)
		}
		if err != nil {
			errs = append(errs, &policy.RuleError{Rule: rule.Name, Err: err})
			continue
		}
		reason := fraud.Reason{Rule: rule.Name, Number: fraud.Missing(), Text: fraud.HideCards(rule.When)}
		book.rules, book.facts = append(book.rules, compiledRule{rule, when, []fraud.Reason{reason}, scope.scores}), scope.facts
	}
	return book, errors.Join(errs...)
}

// Names lists the book's rules in order.
func (b *Rulebook) Names() (names []string) {
	for _, rule := range b.rules {
		names = append(names, rule.Name)
	}
	return names
}

// ruleScope notes the facts that a rule needs.
type ruleScope struct {
	formula.Scope
	service *Service
	mayAsk  func(*Scorer) bool
	facts   []fact
	scores  []int
}

func (r *ruleScope) Column(name string) (formula.Column, error) {
	i := slices.IndexFunc(r.facts, func(f fact) bool { return f.name == name })
	if i < 0 {
		f, err := r.find(name)
		if err != nil {
			return formula.Column{}, err
		}
		i, r.facts = len(r.facts), append(r.facts, f)
	}
	if r.facts[i].scorer != nil {
		r.scores = append(r.scores, i)
	}
	column := r.facts[i].Column
	column.Index = i
	return column, nil
}

func (r *ruleScope) find(name string) (f fact, err error) {
	f.name = name
	own, isScore := strings.CutPrefix(name, "scores.")
	switch policy := r.service.Policy(); {
	case policy.find(name) != nil && len(policy.find(name).slots) > 0: // a learned rule means the input
		f.Column, err = r.Scope.Column(name)
	case name == "score":
		f.scorer = policy
	case name == "decision":
		f.scorer, f.Kind, f.Only = policy, formula.Text, fraud.ThreeClasses()
	case isScore:
		if f.scorer, err = r.service.Scorer(own); err == nil && (f.scorer.Thresholds == nil || !r.mayAsk(f.scorer)) {
			err = fmt.Errorf("scorer %q gives no probability of fraud here", own)
		}
	default:
		f.Column, err = r.Scope.Column(name)
	}
	return f, err
}

// UseRules has those rules apply to rows of ready features that need nothing but the inputs of
// the policy's scorer, its score and those of its stages. It returns the names of the others.
func (s *Service) UseRules(rules []policy.Rule, lists formula.Lists) (skipped []string) {
	scorer := s.Policy()
	s.rules, _ = s.compile(rules, inputScope{lists, scorer.Encoder}, func(other *Scorer) bool { return other == scorer || scorer.stage(other) != nil })
	for _, rule := range rules {
		if !rule.Shadow && !slices.Contains(s.rules.Names(), rule.Name) {
			skipped = append(skipped, rule.Name)
		}
	}
	return skipped
}

// inputScope knows a scorer's inputs, by their slots.
type inputScope struct {
	formula.Lists
	*Encoder
}

func (s inputScope) Column(name string) (formula.Column, error) {
	f := s.find(name)
	if f == nil || len(f.slots) != 1 || f.source != nil {
		return formula.Column{}, s.unknown(name)
	}
	column := formula.Column{Index: f.slots[0]}
	if f.Text {
		column.Kind = formula.Text
	}
	return column, nil
}

// stage returns the one of an ensemble's stages that is the other scorer, or nil.
func (s *Scorer) stage(other *Scorer) *stage {
	if s.chain != nil {
		for _, st := range s.chain.stages {
			if st.Scorer == other {
				return st
			}
		}
	}
	return nil
}
