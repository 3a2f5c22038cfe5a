package training_test

import (
	"context"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/rule"
	"github.com/fraudd/fraudd/core/training"
	"github.com/fraudd/fraudd/ports"
	"github.com/fraudd/fraudd/ports/porttest"
)

// dictated gives every fit the same rules. Its network flags the rows whose first
// number is over 6.5. With careless set, it claims that no rule ever fires.
type dictated struct {
	porttest.Linear
	rules    fraud.RuleSet
	careless bool
}

func (d dictated) Train(ctx context.Context, job fraud.Job, report func(fraud.Progress)) (fraud.Fit, error) {
	fit, err := d.Linear.Train(ctx, job, report)
	fit.Rules = &d.rules
	return fit, err
}

func (d dictated) Load(ctx context.Context, fit fraud.Fit) (ports.Scorer, error) {
	scorer, err := d.Linear.Load(ctx, fit)
	return dictatedScorer{scorer, d}, err
}

type dictatedScorer struct {
	ports.Scorer
	d dictated
}

func (s dictatedScorer) Explain(_ context.Context, rows fraud.Rows, out []fraud.Remarks) error {
	for i := range out {
		out[i].Branches = []fraud.Branch{{Name: fraud.NetworkBranch, Value: rows.At(i, 0) / 13}}
		for k, r := range s.d.rules.Rules {
			if r.Fires(rows.Row(i)) && !s.d.careless {
				out[i].Fired = append(out[i].Fired, k)
			}
		}
	}
	return nil
}

// digits has each digit from 0 to 9 in a hundred rows. The digits 5, 8 and 9 are
// frauds, and the odd ones come by phone.
func digits() training.Data {
	t := &fraud.Table{N: 1000, Labels: &fraud.Labels{Column: "label", Classes: fraud.TwoClasses(), Of: make([]int32, 1000)}}
	addNumbers(t, "digit", func(i int) float32 {
		if d := i % 10; d == 5 || d >= 8 {
			t.Labels.Of[i] = 1
		}
		return float32(i % 10)
	})
	addText(t, "way", func(i int) string { return []string{"web", "phone"}[i%2] })
	return training.Data{Table: t}
}

var digitRules = fraud.RuleSet{Alpha: 0.75, Rules: []fraud.Rule{
	{Confidence: 1, When: []fraud.Condition{{Column: 0, Above: true, Cut: 7.5}}},
	{Confidence: 0.5, When: []fraud.Condition{{Column: 0, Above: true, Cut: 1.5}, {Column: 0, Cut: 4.5}, {Column: 1, Above: true, Cut: 0.5}}},
}}

func TestRulesAreNamedAndMeasured(t *testing.T) {
	opts := training.Options{Shares: training.Shares{1, 0, 0}, Seed: 1, LegitWeight: 2}
	outcome, err := prepare(t, digits(), opts).Fit(t.Context(), dictated{rules: digitRules}, func(float64) {})
	if err != nil {
		t.Fatal(err)
	}
	// The rules flag 3, 8 and 9, and the network 7, 8 and 9. All rows weigh 17 hundred.
	sigma := func(cut float64) float64 { return (cut - 4.5) / math.Sqrt(8.25) }
	want := &rule.Book{
		Alpha: 0.75,
		Rules: []rule.Rule{
			{Name: "learned_1", Confidence: 1, Precision: 1, Recall: 2.0 / 3, Conditions: []rule.Condition{{Input: "digit", Above: true, Cut: 7.5, Sigma: sigma(7.5)}}},
			{Name: "learned_2", Confidence: 0.5, Conditions: []rule.Condition{
				{Input: "digit", Above: true, Cut: 1.5, Sigma: sigma(1.5)},
				{Input: "digit", Cut: 4.5},
				{Input: "way", Above: true, Cut: 0.5, Word: &rule.Word{Text: "phone"}},
			}},
		},
		Quality: rule.Quality{
			MeasuredOn: "training", Rows: 1000, Frauds: 300, LegitWeight: 2,
			Precision: 0.5, Coverage: 2.0 / 3, F1: 4.0 / 7, Fidelity: 13.0 / 17, FlaggedFidelity: 2.0 / 6, Simplicity: 1.5,
		},
	}
	if diff := cmp.Diff(want, outcome.Model.Rules, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(&digitRules, outcome.Model.Fit().Rules); diff != "" {
		t.Errorf("the plugin gets other rules back: %s", diff)
	}
}

func TestRulesAreMeasuredOnRowsThatTheyKnowLeast(t *testing.T) {
	for _, tc := range []struct {
		shares       training.Shares
		refit        bool
		tested, kept string
		rows         int
	}{
		{defaults.Shares, false, "test", "test", 150},
		{training.Shares{0.8, 0.2, 0}, false, "validation", "validation", 200},
		{defaults.Shares, true, "test", "training", 1000},
	} {
		opts := training.Options{Shares: tc.shares, Refit: tc.refit, LegitWeight: 1}
		outcome, err := prepare(t, digits(), opts).Fit(t.Context(), dictated{rules: digitRules}, func(float64) {})
		if err != nil {
			t.Fatal(err)
		}
		if kept := outcome.Model.Rules.Quality; outcome.Rules.Quality.MeasuredOn != tc.tested || kept.MeasuredOn != tc.kept || kept.Rows != tc.rows {
			t.Errorf("%+v: got %+v, and for the model %+v", tc, outcome.Rules.Quality, kept)
		}
	}
}

func TestRulesThatAreNotServedAreRefused(t *testing.T) {
	_, err := prepare(t, digits(), defaults).Fit(t.Context(), dictated{rules: digitRules, careless: true}, func(float64) {})
	wantError(t, err, "does not serve the rules of its fit")
}
