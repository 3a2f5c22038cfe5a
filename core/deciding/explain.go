package deciding

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

// Explanation is what a scorer has to say of a stored decision.
type Explanation struct {
	// Reasons leave out the rule of the config that settled the payment.
	Reasons []fraud.Reason
	Score   float32
	// Faithful says that the reasons are those of the models that decided. Otherwise they and the
	// score are what the models in force make of the same features.
	Faithful bool
}

// Explain returns the reasons that a record was stored with, or else scores its evidence again.
// It changes nothing and tells no watcher. Its error says why there is no explanation.
func (s *Service) Explain(ctx context.Context, r *fraud.Record) (Explanation, error) {
	o := r.Outcome
	if o == nil || o.Evidence == nil {
		return Explanation{}, errors.New("it was imported, so no features were kept with it")
	}
	stored, _ := scoring.ResultOf(o)
	if o.Rule != "" && len(stored.Reasons) > 0 {
		stored.Reasons = stored.Reasons[1:]
	}
	if len(stored.Reasons) > 0 {
		return Explanation{stored.Reasons, stored.Score, true}, nil
	}

	s.aside.Lock()
	defer s.aside.Unlock()
	judge := s.Hold()
	defer judge.Release()
	scorer := judge.successorOf(o.Challenger).Policy()
	table, err := tableOf(o.Evidence, scorer)
	if err != nil {
		return Explanation{}, err
	}
	score, reasons, err := scorer.Explain(ctx, table)
	replaced := slices.ContainsFunc(scorer.Parts(), func(part *scoring.Scorer) bool { return part.Digest != o.Evidence.Edition.Models[part.Name] })
	return Explanation{reasons, score, !replaced && len(o.Degraded) == 0 && nearly(score, stored.Score)}, err
}

// successorOf returns the rival with a challenger's name, or else the judge itself.
func (j *Judge) successorOf(challenger string) *Judge {
	if i := slices.IndexFunc(j.rivals, func(rival *Judge) bool { return rival.name == challenger }); i >= 0 {
		return j.rivals[i]
	}
	return j
}

// nearly allows for a plugin whose last bits depend on the batch, or on the processor.
func nearly(a, b float32) bool { return max(a-b, b-a) <= 1e-3*max(a, b) }

// tableOf returns a scorer's inputs from the evidence.
func tableOf(e *fraud.Evidence, scorer *scoring.Scorer) (*fraud.Table, error) {
	table := &fraud.Table{N: 1}
	for _, input := range scorer.Inputs() {
		column := fraud.Column{Name: input.Name}
		if i := slices.Index(e.Edition.Numbers, input.Name); i >= 0 && !input.Text {
			column.Numbers = e.Numbers[i : i+1]
		} else if i := slices.Index(e.Edition.Texts, input.Name); i >= 0 && input.Text {
			column.Text = &fraud.Text{Values: e.Texts[i : i+1], Codes: []int32{0}}
		} else {
			return nil, fmt.Errorf("the models that decided are no longer in force, and scorer %q needs %q, which was not kept with it", scorer.Name, input.Name)
		}
		table.Columns = append(table.Columns, column)
	}
	return table, nil
}
