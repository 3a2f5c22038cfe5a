package training_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/training"
	"github.com/fraudd/fraudd/ports"
	"github.com/fraudd/fraudd/ports/porttest"
)

type notebook struct{ results sync.Map }

func (n *notebook) Find(key string) (training.Result, bool) {
	value, _ := n.results.Load(key)
	result, found := value.(training.Result)
	return result, found
}

func (n *notebook) Add(key string, result training.Result) error {
	n.results.Store(key, result)
	return nil
}

// formula is a trainer that learns nothing, and scores a row by its signal.
type formula struct {
	ports.Scorer
	score func(signal float64) float64
	rules *fraud.RuleSet
	train func() error
}

const signalColumn = 1

func (f formula) Train(_ context.Context, job fraud.Job, _ func(fraud.Progress)) (fit fraud.Fit, err error) {
	if f.train != nil {
		err = f.train()
	}
	return fraud.Fit{Layout: job.Layout, Rules: f.rules}, err
}

func (f formula) Load(context.Context, fraud.Fit) (ports.Scorer, error) { return f, nil }

func (f formula) Score(_ context.Context, rows fraud.Rows, out fraud.Scores) error {
	for i := range rows.N {
		out.SetFraud(i, float32(1/(1+math.Exp(-f.score(float64(rows.At(i, signalColumn)))))))
	}
	return nil
}

func (formula) Close() error { return nil }

func truth(signal float64) float64 { return 2*signal - 3.5 }

var errDiverged = ports.Refusal("it\ndiverged")

func runSweep(ctx context.Context, plan *training.Plan, journal training.Journal, points ...training.Point) ([]training.Standing, error) {
	sweep, err := plan.Sweep(points)
	if err != nil {
		return nil, err
	}
	return sweep.Run(ctx, journal, func(float64) {})
}

func swept(t *testing.T, plan *training.Plan, journal training.Journal, points ...training.Point) []training.Standing {
	t.Helper()
	standings, err := runSweep(t.Context(), plan, journal, points...)
	if err != nil {
		t.Fatal(err)
	}
	return standings
}

func wantOrder(t *testing.T, standings []training.Standing, want ...string) {
	t.Helper()
	var got []string
	for _, s := range standings {
		got = append(got, s.Identity)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func leftOf(t *testing.T, plan *training.Plan, journal training.Journal, points ...training.Point) []int {
	t.Helper()
	sweep, err := plan.Sweep(points)
	if err != nil {
		t.Fatal(err)
	}
	return sweep.Left(journal)
}

func TestASweepNeverReadsATestRow(t *testing.T) {
	data := training.Data{Table: table(1000, 1)}
	plan := prepare(t, data, defaults)
	want := swept(t, plan, new(notebook), training.Point{Trainer: porttest.Linear{}})[0].Result

	const mark = 1e6
	for _, row := range plan.Split.Test {
		data.Table.Columns[0].Numbers[row] = mark
	}
	marked := prepare(t, data, defaults)
	for _, row := range marked.Split.Test {
		marked.Labels.Of[row] ^= 1
	}
	trainer := new(witness)
	if got := swept(t, marked, new(notebook), training.Point{Trainer: trainer})[0].Result; got != want || got.PRAUC < 0.3 {
		t.Errorf("got %+v with other test rows, want %+v", got, want)
	}
	for _, job := range trainer.jobs {
		if slices.Contains(slices.Concat(job.Train.Rows.Numbers, job.Validation.Rows.Numbers), mark) {
			t.Error("the trainer was given a test row")
		}
	}
	if trainer.scored != len(plan.Split.Validation) {
		t.Errorf("%d rows were scored, and %d are for validation", trainer.scored, len(plan.Split.Validation))
	}
}

func TestPointsRankByPRAUCThenLogLossThenOrder(t *testing.T) {
	plan := prepare(t, training.Data{Table: table(5000, 1)}, defaults)
	standings := swept(t, plan, new(notebook),
		training.Point{Identity: "failed", Trainer: formula{train: func() error { return errDiverged }}},
		training.Point{Identity: "blind", Trainer: formula{score: func(float64) float64 { return 0 }}},
		training.Point{Identity: "warped", Trainer: formula{score: math.Cbrt}},
		training.Point{Identity: "first", Trainer: formula{score: truth}},
		training.Point{Identity: "second", Trainer: formula{score: truth}},
	)
	wantOrder(t, standings, "first", "second", "warped", "blind", "failed")
	if standings[0].PRAUC != standings[2].PRAUC || standings[0].Index != 3 || standings[4].Cause != "it diverged" {
		t.Errorf("got %+v", standings)
	}
}

func TestRulesCountByTheirWeightedF1AndSize(t *testing.T) {
	opts := defaults
	opts.LegitWeight = 3
	plan := prepare(t, training.Data{Table: table(5000, 1)}, opts)
	above := func(name string, cuts ...float32) training.Point {
		var rule fraud.Rule
		for _, cut := range cuts {
			rule.When = append(rule.When, fraud.Condition{Column: signalColumn, Above: true, Cut: cut})
		}
		return training.Point{Identity: name, Trainer: formula{score: truth, rules: &fraud.RuleSet{Rules: []fraud.Rule{rule}}}}
	}
	none := training.Point{Identity: "none", Trainer: formula{score: truth, rules: new(fraud.RuleSet)}}
	blind := training.Point{Identity: "blind", Trainer: formula{score: func(float64) float64 { return 0 }}}
	standings := swept(t, plan, new(notebook), blind, none, above("loose", -1), above("padded", 1.5, 0), above("tight", 1.5))
	wantOrder(t, standings, "tight", "padded", "loose", "none", "blind")

	var frauds, caught, alarms float64
	for _, row := range plan.Split.Validation {
		label := float64(plan.Labels.Of[row])
		if frauds += label; plan.Rows.At(row, signalColumn) > 1.5 {
			caught, alarms = caught+label, alarms+3*(1-label)
		}
	}
	if got, want := *standings[1].Rules, (training.RulesResult{F1: 2 * caught / (caught + frauds + alarms), Count: 1, Conditions: 2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got, want := standings[4].PRAUC, frauds/(frauds+3*(float64(len(plan.Split.Validation))-frauds)); math.Abs(got-want) > 1e-12 {
		t.Errorf("a blind scorer's PR-AUC is %v, not the weighted share of frauds, %v", got, want)
	}
}

func TestAPlainClassifierIsJudgedByEveryClass(t *testing.T) {
	data := table(1000, 1)
	data.Labels.Classes = fraud.Classes{"cat", "dog"}
	standings := swept(t, prepare(t, training.Data{Table: data}, defaults), new(notebook), training.Point{Trainer: formula{score: func(float64) float64 { return 0 }}})
	if got := standings[0]; math.Abs(got.PRAUC-0.5) > 1e-12 || math.Abs(got.LogLoss-math.Ln2) > 1e-12 {
		t.Errorf("got %+v", got.Result)
	}
}

func TestOnlyWhatWouldComeAgainIsRecorded(t *testing.T) {
	plan, journal := prepare(t, training.Data{Table: table(1000, 1)}, defaults), new(notebook)
	points := []training.Point{
		{Identity: "fine", Trainer: formula{score: truth}},
		{Identity: "diverges", Trainer: formula{train: func() error { return errDiverged }}},
		{Identity: "crashes", Trainer: formula{train: func() error { return errors.New("killed") }}},
	}
	first := swept(t, plan, journal, points...)
	if first[1].Unsettled || !first[2].Unsettled || !first[2].Failed {
		t.Errorf("got %+v", first)
	}

	ctx, interrupt := context.WithCancel(t.Context())
	points = append(points, training.Point{Identity: "interrupted", Trainer: formula{train: func() error { interrupt(); return errDiverged }}})
	if _, err := runSweep(ctx, plan, journal, points...); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if left := leftOf(t, plan, journal, points...); !slices.Equal(left, []int{2, 3}) {
		t.Errorf("%v are left", left)
	}

	// With no trainer, a point can only come from the journal.
	again := swept(t, plan, journal, training.Point{Identity: "diverges"}, training.Point{Identity: "fine"})
	for i, s := range again {
		if !reflect.DeepEqual(s.Result, first[i].Result) {
			t.Errorf("got %+v, want %+v", s.Result, first[i].Result)
		}
	}
}

func TestResultsOfAnotherPlanAreNotReused(t *testing.T) {
	journal, point := new(notebook), training.Point{Trainer: formula{score: truth}}
	swept(t, prepare(t, timed(table(1000, 1), 100), defaults), journal, point)
	for name, change := range map[string]func(training.Data, *training.Options){
		"nothing":  func(training.Data, *training.Options) {},
		"a number": func(d training.Data, _ *training.Options) { d.Table.Columns[0].Numbers[500]++ },
		"a label":  func(d training.Data, _ *training.Options) { d.Table.Labels.Of[500] ^= 1 },
		"a name":   func(d training.Data, _ *training.Options) { d.Table.Columns[0].Name = "other" },
		"a time":   func(d training.Data, _ *training.Options) { d.History.Times[300] = newYear },
		"seed":     func(_ training.Data, o *training.Options) { o.Seed++ },
		"split":    func(_ training.Data, o *training.Options) { o.Shares = training.Shares{0.6, 0.25, 0.15} },
		"weight":   func(_ training.Data, o *training.Options) { o.LegitWeight++ },
		"period":   func(_ training.Data, o *training.Options) { o.Period.From = newYear.Add(day) },
	} {
		data, opts := timed(table(1000, 1), 100), defaults
		change(data, &opts)
		if reused := leftOf(t, prepare(t, data, opts), journal, point) == nil; reused != (name == "nothing") {
			t.Errorf("with %s changed, reused is %v", name, reused)
		}
	}
}

func TestASweepNeedsValidationRowsToTellApart(t *testing.T) {
	for want, shares := range map[string]training.Shares{
		"there are no rows to evaluate":           {0.8, 0, 0.2},
		`all 2 rows to evaluate are "legitimate"`: {0.798, 0.002, 0.2},
	} {
		_, err := prepare(t, training.Data{Table: table(1000, 1)}, training.Options{Shares: shares, LegitWeight: 1}).Sweep(nil)
		wantError(t, err, want)
	}
}
