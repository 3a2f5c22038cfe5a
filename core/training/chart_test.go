package training_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/rule"
	"github.com/fraudd/fraudd/core/training"
)

func TestCurvesAreWeightedAndStayOutOfJSON(t *testing.T) {
	opts := defaults
	opts.LegitWeight = 10
	test := fit(t, training.Data{Table: table(2000, 1)}, opts).Test
	var area float64
	pr := test.Curves.PR
	for i, p := range pr[1:] {
		area += (p.X - pr[i].X) * p.Y
	}
	if area < test.PRAUC-0.002 || area > test.PRAUC+0.002 {
		t.Errorf("the curve encloses %v, and PR-AUC is %v", area, test.PRAUC)
	}
	if text, err := json.Marshal(test); err != nil || strings.Contains(string(text), "Curves") {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestProfilesPutRulesFirstAndUseTheLatestCuts(t *testing.T) {
	data := table(2000, 1)
	addNumbers(data, "ruled", func(i int) float32 { return []float32{1, 2, fraud.Missing()}[i%3] })
	addNumbers(data, "uncut", func(i int) float32 { return float32(i % 7) })
	plan, o := prepare(t, training.Data{Table: data}, defaults), fit(t, training.Data{Table: data}, defaults)
	// The layout is noise, ruled, signal, uncut.
	o.History = []fraud.Progress{{Cuts: [][]float32{{9}, {9}, {9}, {9}}}, {Cuts: [][]float32{{0.5}, nil, {1, 2}, nil}}, {}}
	o.Model.Rules = &rule.Book{Rules: []rule.Rule{{Conditions: []rule.Condition{{Input: "ruled", Cut: 7}}}}}

	profiles := plan.Profiles(o)
	if h := profiles[0].Values; !(h.Low < 1 && h.High > 7 && h.High < 8) {
		t.Errorf("got a span from %v to %v, want one that holds the values and the rule's cut", h.Low, h.High)
	}
	for i := range profiles {
		profiles[i].Values = metric.Histogram{}
	}
	want := []training.Profile{{Column: "ruled", Ruled: []float32{7}}, {Column: "signal", Learned: []float32{1, 2}}, {Column: "noise", Learned: []float32{0.5}}}
	if diff := cmp.Diff(want, profiles); diff != "" {
		t.Error(diff)
	}
}

// learner is an echo that first sends its three first frauds as a sample.
type learner struct{ echo }

func (l *learner) Augment(ctx context.Context, order fraud.Order, report func(fraud.Progress)) (fraud.Rows, error) {
	report(fraud.Progress{Step: 1, Figures: map[string]float64{"loss": 2}})
	report(fraud.Progress{Step: 2, Figures: map[string]float64{"loss": 1}, Sample: order.Frauds.Slice(0, 3)})
	return l.echo.Augment(ctx, order, report)
}

func TestAPortraitPutsAllRowsOnTheRealOnesPlane(t *testing.T) {
	frauds, err := training.FraudsOf(table(1000, 1), nil)
	if err != nil {
		t.Fatal(err)
	}
	steps := 0
	made, p, err := frauds.Portray(t.Context(), new(learner), 5, 1, func(fraud.Progress) { steps++ })
	if err != nil {
		t.Fatal(err)
	}
	if made.N != 5 || steps != 2 || len(p.Real) != frauds.Len() || !slices.Equal(p.Made, p.Real[:5]) {
		t.Errorf("%d rows in %d steps lie at %v, and their originals at %v", made.N, steps, p.Made, p.Real[:5])
	}
	if diff := cmp.Diff([]training.Snapshot{{Step: 2, Made: p.Real[:3]}}, p.Snapshots); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]training.Trace{{Name: "loss", Points: []metric.Point{{X: 1, Y: 2}, {X: 2, Y: 1}}}}, p.Traces); diff != "" {
		t.Error(diff)
	}
}
