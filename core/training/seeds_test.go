package training_test

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fraudd/fraudd/core/rule"
	"github.com/fraudd/fraudd/core/training"
	"github.com/fraudd/fraudd/ports/porttest"
)

func TestALaterSeedGivesWhatItWouldAlone(t *testing.T) {
	data, refitted, alone := training.Data{Table: table(2000, 1)}, defaults, defaults
	refitted.Refit, alone.Seed = true, defaults.Seed+2
	again, err := prepare(t, data, refitted).Again(2)
	if err != nil {
		t.Fatal(err)
	}
	got, err := again.Fit(t.Context(), porttest.Linear{}, func(float64) {})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(fit(t, data, alone).Model, got.Model); diff != "" {
		t.Error(diff)
	}
}

func TestSeedsAreSummedUp(t *testing.T) {
	var outcomes []*training.Outcome
	for i, inputs := range [][]string{{"a", "b"}, {"b", "b"}, {}} {
		outcome := fit(t, training.Data{Table: table(500, 1)}, defaults)
		outcome.Test.PRAUC, outcome.Rules = 0.25*float64(i+1), new(rule.Book)
		for _, input := range inputs {
			outcome.Rules.Rules = append(outcome.Rules.Rules, rule.Rule{Conditions: []rule.Condition{{Input: input}}})
		}
		outcomes = append(outcomes, outcome)
	}
	seeds := training.SumUp(outcomes)
	if f := seeds.Figures[0]; f.Name != "pr_auc" || f.Mean != 0.5 || math.Abs(f.Deviation-0.25) > 1e-12 {
		t.Errorf("got %+v", f)
	}
	if diff := cmp.Diff([]training.Recurrence{{Input: "b", Seeds: 2}, {Input: "a", Seeds: 1}}, seeds.Recurrence); diff != "" {
		t.Error(diff)
	}
}
