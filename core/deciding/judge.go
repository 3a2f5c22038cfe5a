// Package deciding is the use case of deciding on raw payments: work out their features, score
// them, apply the rules, and keep all that with the labels that come later.
package deciding

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/formula"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/scoring"
)

// Judge is one configuration's way from a payment's history to its decision. It is safe for
// concurrent use.
type Judge struct {
	*scoring.Service
	Features *feature.Set
	Rules    *scoring.Rulebook

	brief
	// name is "" unless it is a rival.
	name        string
	edition     *fraud.Edition
	lacking     func(*fraud.Transaction) []string
	shadowRules []shadowRule
	// shadowFeatures are those of the shadow rules, which would else change what live names mean.
	shadowFeatures *feature.Set

	// The rest is not a rival's.
	rivals, shadows []*Judge
	challenger      *Judge
	share           float64
	// frames holds batches of features.
	frames sync.Pool
	// users is held for reading by whoever needs the scorers.
	users sync.RWMutex
	// inOffice ends when its shadows are no longer waited for.
	inOffice context.Context
	dismiss  context.CancelFunc
}

// A brief is what a judge has in common with its rivals.
type brief struct {
	rules   []policy.Rule
	library feature.Library
	card    []feature.Definition
}

// NewJudge compiles the features that the scorers and rules need, and all of the library's own.
// card holds the definitions of [feature.Card]. Its error joins every mistake that it finds.
func NewJudge(service *scoring.Service, rules []policy.Rule, library feature.Library, card []feature.Definition) (_ *Judge, err error) {
	j := &Judge{Service: service, brief: brief{rules, library, card}}
	if library.Definitions, err = j.definitionsFor(j.liveParts()); err != nil {
		return nil, err
	}
	j.Features = feature.NewSet(library)
	j.frames.New = func() any { return j.Features.NewBatch() }
	j.inOffice, j.dismiss = context.WithCancel(context.Background())
	return j, errors.Join(j.compile(), j.compileShadowRules())
}

// definitionsFor returns the library's, then those that the scorers learned from, and the card's.
func (b brief) definitionsFor(parts []*scoring.Scorer) ([]feature.Definition, error) {
	all := slices.Clone(b.library.Definitions)
	for _, part := range parts {
		for _, d := range definitionsOf(part, b.card) {
			i := slices.IndexFunc(all, func(other feature.Definition) bool { return other.Name == d.Name })
			if i < 0 {
				all = append(all, d)
			} else if !all[i].Means(d) {
				err := fmt.Errorf("scorer %q learned from another feature of that name; rename this one, or run fraudd train again", part.Name)
				return nil, &feature.DefinitionError{Feature: d.Name, Err: err}
			}
		}
	}
	return append(all, b.card...), nil
}

func (j *Judge) compile() (err error) {
	var errs []error
	j.edition = &fraud.Edition{Models: make(map[string]string)}
	for _, part := range j.liveParts() {
		for _, input := range part.Inputs() {
			errs = append(errs, j.Features.Input(input))
		}
		if part.Digest != "" {
			j.edition.Models[part.Name] = part.Digest
		}
	}
	for _, d := range j.library.Definitions {
		_, err := j.Features.Feature(d.Name)
		errs = append(errs, err)
	}
	j.Rules, err = j.Compile(j.rules, j.Features)
	errs = append(errs, err)

	for _, f := range j.Features.Shown() {
		if f.Kind == formula.Text {
			j.edition.Texts = append(j.edition.Texts, f.Name)
		} else {
			j.edition.Numbers = append(j.edition.Numbers, f.Name)
		}
	}
	var always []string
	if origin := j.Policy().Origin; origin != nil && origin.Log != nil {
		always = origin.Log.Always
	}
	j.lacking = feature.Lacking(always)
	return errors.Join(errs...)
}

func (j *Judge) liveParts() []*scoring.Scorer {
	return partsFor(j.Service, slices.DeleteFunc(slices.Clone(j.rules), isShadow))
}

// partsFor returns the scorers that have a part in a decision.
func partsFor(service *scoring.Service, rules []policy.Rule) []*scoring.Scorer {
	parts := service.Policy().Parts()
	for _, scorer := range service.Scorers {
		if policy.NameScorer(rules, scorer.Name) {
			parts = append(parts, scorer.Parts()...)
		}
	}
	return parts
}

// definitionsOf returns those that a scorer learned from.
func definitionsOf(scorer *scoring.Scorer, card []feature.Definition) []feature.Definition {
	switch origin := scorer.Origin; {
	case origin == nil || origin.Log == nil:
		return nil
	case origin.Log.Features == nil:
		return card
	}
	return scorer.Origin.Log.Features
}

// Score scores and rules on the payments of a frame. The caller releases the batch.
func (j *Judge) Score(ctx context.Context, frame *formula.Frame, explain bool) (*scoring.Batch, error) {
	batch, err := j.Begin(scoring.Request{Explain: explain})
	if err != nil {
		return nil, err
	}
	return batch, batch.ScorePayments(ctx, j.Features.Table(frame), frame, j.Rules)
}

// decide gives each record its outcome, from its row of the frame. Those from before the horizon
// are said to lack history. It returns their batch, or nil if the scorer could not take them.
func (j *Judge) decide(ctx context.Context, records []*fraud.Record, frame *formula.Frame, horizon time.Time, explain bool) *scoring.Batch {
	batch, err := j.Score(ctx, frame, explain)
	for i, record := range records {
		o := &fraud.Outcome{Decision: j.OnFailure, Missing: j.lacking(&record.Transaction), Evidence: j.evidence(frame, i), Challenger: j.name}
		if record.Outcome = o; err != nil {
			o.Degraded, batch = []string{j.Default}, nil
			continue
		}
		r := batch.Result(i)
		o.Decision, o.Rule, o.Probabilities, o.Stage, o.Reasons, o.Degraded = r.Decision, r.Rule, slices.Clone(r.Probabilities), r.Stage, r.Reasons, r.Degraded
		// A feature that is worked out is missing only for want of some field.
		o.Missing = append(o.Missing, slices.DeleteFunc(batch.Missing(i), j.Features.Defines)...)
		if record.Time.Before(horizon) && j.Features.Reach() > 0 {
			o.Missing = append(o.Missing, "history")
		}
	}
	return batch
}

func (j *Judge) evidence(frame *formula.Frame, row int) *fraud.Evidence {
	e := &fraud.Evidence{Edition: j.edition, Numbers: make([]float32, 0, len(j.edition.Numbers))}
	for _, f := range j.Features.Shown() {
		if values := &frame.Columns[f.Index]; f.Kind == formula.Text {
			e.Texts = append(e.Texts, values.Texts[row])
		} else {
			e.Numbers = append(e.Numbers, values.Numbers[row])
		}
	}
	return e
}

// check refuses a payment that the scorer could make nothing of.
func (j *Judge) check(tx *fraud.Transaction) error {
	scorer := j.Policy()
	if scorer.Thresholds == nil {
		return fmt.Errorf("the classes %q of scorer %q are not about fraud, so it cannot decide on a payment", scorer.Classes, scorer.Name)
	}
	own := j.Features.Unmade()
	if len(own) == 0 || scorer.Origin != nil && scorer.Origin.Log != nil {
		return nil
	}
	for key := range tx.Features {
		if slices.ContainsFunc(own, func(input string) bool { return strings.EqualFold(input, key) }) {
			return nil
		}
	}
	return fmt.Errorf(`"features" has none of the inputs of scorer %q that only the caller can give, such as %q`, scorer.Name, own[0])
}
