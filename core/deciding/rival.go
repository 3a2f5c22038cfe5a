package deciding

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/scoring"
)

// Rival is a scorer on trial, under the policy's own rules.
type Rival struct {
	Name string
	// Scorers has it as its default, and shares no plugin process with the judge.
	Scorers *scoring.Service
	// Share is that of the accounts which it decides for, as the challenger. It is 0 for a shadow.
	Share float64
}

// A shadowRule has the book that there would be if it were live.
type shadowRule struct {
	name string
	book *scoring.Rulebook
}

// Try adds a rival to a judge that is not yet in use, and may have one challenger. After an error
// the judge is only fit to be closed, which stops the rival's scorers too.
func (j *Judge) Try(rival Rival) error {
	other := &Judge{Service: rival.Scorers, brief: j.brief, name: rival.Name}
	if j.rivals = append(j.rivals, other); rival.Share > 0 {
		j.challenger, j.share = other, rival.Share
	} else {
		j.shadows = append(j.shadows, other)
	}
	if scorer := other.Policy(); scorer.Thresholds == nil {
		return fmt.Errorf("the classes %q of scorer %q are not about fraud", scorer.Classes, scorer.Name)
	}
	definitions, err := j.definitionsFor(other.liveParts())
	if err != nil {
		return err
	}
	other.Features = j.Features.Sibling(definitions, j.library.More)
	if other != j.challenger {
		return other.compile()
	}
	return errors.Join(other.compile(), other.compileShadowRules())
}

func isShadow(rule policy.Rule) bool { return rule.Shadow }

func (j *Judge) compileShadowRules() error {
	if !slices.ContainsFunc(j.rules, isShadow) {
		return nil
	}
	parts := partsFor(j.Service, j.rules)
	definitions, err := j.definitionsFor(parts)
	if err != nil {
		return err
	}
	j.shadowFeatures = j.Features.Sibling(definitions, j.library.More)
	var errs []error
	for _, part := range parts {
		for _, input := range part.Inputs() {
			errs = append(errs, j.shadowFeatures.Input(input))
		}
	}
	for i, rule := range j.rules {
		if rule.Shadow {
			live := slices.Clone(j.rules)
			live[i].Shadow = false
			book, err := j.Compile(live, j.shadowFeatures)
			j.shadowRules, errs = append(j.shadowRules, shadowRule{rule.Name, book}), append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// deciderOf returns the judge itself or its challenger. An account stays with a challenger on
// every daemon, and as its share grows.
func (j *Judge) deciderOf(account string) *Judge {
	if j.challenger != nil && float64(xxhash.Sum64String(j.challenger.name+"\x00"+account)) <= j.share*math.MaxUint64 {
		return j.challenger
	}
	return j
}

// Ready returns nil if every scorer that decides is expected to work now.
func (j *Judge) Ready() error {
	err := j.Service.Ready()
	if j.challenger != nil {
		if failure := j.challenger.Ready(); failure != nil {
			err = errors.Join(err, fmt.Errorf("challenger %q: %w", j.challenger.name, failure))
		}
	}
	return err
}

// Close stops the scorers, the rivals' too.
func (j *Judge) Close() error {
	all := scoring.Service{Scorers: slices.Clone(j.Scorers)}
	for _, rival := range j.rivals {
		all.Scorers = append(all.Scorers, rival.Scorers...)
	}
	return all.Close()
}
