package training_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/training"
)

func TestTestRowsDoNotShapeTheModel(t *testing.T) {
	data := training.Data{Table: table(2000, 1)}
	addText(data.Table, "country", func(i int) string { return []string{"DE", "FR", "JP"}[i%2+i/1999] })
	before := fit(t, data, defaults)
	for _, row := range prepare(t, data, defaults).Split.Test {
		data.Table.Columns[0].Numbers[row] = fraud.Missing()
		data.Table.Columns[2].Text.Codes[row] = 2
	}
	after := fit(t, data, defaults)
	if before.Test.PRAUC < 0.4 || after.Test.PRAUC > 0.3 {
		t.Errorf("PR-AUC went from %v to %v when the test rows lost their signal", before.Test.PRAUC, after.Test.PRAUC)
	}
	after.Model.Origin.Digest = before.Model.Origin.Digest
	if diff := cmp.Diff(before.Model, after.Model); diff != "" {
		t.Error(diff)
	}
}

func TestNeitherCoresNorColumnOrderChangeTheModel(t *testing.T) {
	data := training.Data{Table: table(1000, 1)}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := fit(t, data, defaults)
	runtime.GOMAXPROCS(8)
	slices.Reverse(data.Table.Columns)
	if diff := cmp.Diff(one, fit(t, data, defaults), cmp.AllowUnexported(training.Outcome{})); diff != "" {
		t.Error(diff)
	}
}

func TestFoldsAreUsedOnlyWhenFraudsAreFew(t *testing.T) {
	for rows, want := range map[int]int{1000: 5, 16_000: 0} {
		if got := fit(t, training.Data{Table: table(rows, 1)}, defaults).Folds; got != want {
			t.Errorf("%d rows: %d folds, want %d", rows, got, want)
		}
	}
}

func TestLegitWeightEntersCalibration(t *testing.T) {
	for _, weight := range []float64{1, 10} {
		opts := defaults
		opts.LegitWeight = weight
		scorer := serve(t, fit(t, training.Data{Table: table(8000, 1)}, opts).Model)
		// The inputs are noise and signal. A signal of 1.75 gives even odds in the sample.
		out, _, err := scorer.Probabilities(t.Context(), fraud.Rows{N: 1, Width: 2, Numbers: []float32{0.5, 1.75}})
		if err != nil {
			t.Fatal(err)
		}
		if odds := float64(out.P[1] / out.P[0]); math.Abs(math.Log(odds*weight)) > 0.3 {
			t.Errorf("weight %v: the odds are %v, want about %v", weight, odds, 1/weight)
		}
	}
}

func evaluate(t *testing.T, model *scoring.Model, data training.Data, period scoring.Period) (*training.Verdict, error) {
	t.Helper()
	evaluation := training.NewEvaluation(serve(t, model))
	for from := 0; from < data.Table.N; from += 700 {
		to := min(from+700, data.Table.N)
		batch := &fraud.Table{N: to - from, Labels: &fraud.Labels{Classes: data.Table.Labels.Classes, Of: data.Table.Labels.Of[from:to]}}
		for _, column := range data.Table.Columns {
			batch.Columns = append(batch.Columns, fraud.Column{Name: column.Name, Numbers: column.Numbers[from:to]})
		}
		if err := evaluation.Add(t.Context(), batch); err != nil {
			t.Fatal(err)
		}
	}
	return evaluation.Finish(training.Scope{History: data.History, Period: period})
}

func TestEvaluatingTheTrainingDataUsesItsTestRows(t *testing.T) {
	weighted := defaults
	weighted.LegitWeight = 3
	for name, data := range map[string]training.Data{"table": {Table: table(2000, 1)}, "log": timed(table(2000, 1), 100)} {
		outcome := fit(t, data, weighted)
		got, err := evaluate(t, outcome.Model, data, scoring.Period{})
		if diff := cmp.Diff(&training.Verdict{Report: outcome.Test, Digest: outcome.Model.Origin.Digest, TrainingData: true, TestRows: true, Chosen: prepare(t, data, weighted).Split.Test}, got); err != nil || diff != "" {
			t.Error(name, err, diff)
		}

		data.Table = table(2000, 2)
		got, err = evaluate(t, outcome.Model, data, scoring.Period{})
		if err != nil || got.TrainingData || got.Rows != 2000 || got.LegitWeight != 1 || got.Overlap != map[string]int{"log": 1560}[name] {
			t.Errorf("%s: other data gave %+v, %v", name, got, err)
		}

		// An older model's features may have been rounded otherwise, so its log is known by its times.
		if origin := outcome.Model.Origin.Log; origin != nil {
			origin.Always = nil
			if got, err = evaluate(t, outcome.Model, data, scoring.Period{}); err != nil || !got.TestRows {
				t.Errorf("an older model's own log gave %+v, %v", got, err)
			}
		}
	}
}

func TestAPeriodLeavesOutTheRowsThatWereLearned(t *testing.T) {
	data := timed(table(2000, 1), 100)
	opts := defaults
	opts.Shares, opts.Period = training.Shares{0.85, 0.15, 0}, scoring.Period{Until: newYear.Add(50 * day)}
	outcome := fit(t, data, opts)
	got, err := evaluate(t, outcome.Model, data, scoring.Period{From: newYear.Add(40 * day), Until: newYear.Add(70 * day)})
	if outcome.Test != nil || err != nil || got.Rows != 400 || got.TestRows {
		t.Errorf("got %+v, %v", got, err)
	}
	_, err = evaluate(t, outcome.Model, data, scoring.Period{})
	wantError(t, err, "--from 2025-02-26T22:48:01Z")
}

func TestRefitLearnsFromAllRowsAfterTesting(t *testing.T) {
	data := training.Data{Table: table(1000, 1)}
	opts := defaults
	opts.Refit = true
	plain, refit := fit(t, data, defaults), fit(t, data, opts)
	if diff := cmp.Diff(plain.Test, refit.Test); diff != "" || cmp.Equal(plain.Model.Tensors, refit.Model.Tensors) {
		t.Error("a refit must change the tensors and not the test figures", diff)
	}
	_, err := evaluate(t, refit.Model, data, scoring.Period{})
	wantError(t, err, "refitted on all of these rows")
}

func TestOtherClassesTrainAPlainClassifier(t *testing.T) {
	data := table(1500, 1)
	data.Labels.Classes = fraud.Classes{"low", "middle", "high"}
	for i, x := range data.Columns[0].Numbers {
		data.Labels.Of[i] = int32(min(max(x+1.5, 0), 2))
	}
	got := fit(t, training.Data{Table: data}, defaults)
	if got.Model.Thresholds != nil || got.Test.Detection != nil || got.Test.Accuracy < 0.9 || got.Test.AlwaysCommonest > 0.45 {
		t.Errorf("got %+v", got.Test.Classification)
	}
}
