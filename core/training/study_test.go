package training_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
	"github.com/fraudd/fraudd/core/simulate"
	"github.com/fraudd/fraudd/core/training"
	"github.com/fraudd/fraudd/ports/porttest"
)

type money = map[string]float64

var closely = cmp.Options{cmpopts.EquateApprox(0, 1e-5), cmpopts.EquateEmpty()}

// firstColumn scores a row by that, takes all the others too, and counts the rows that it is given.
type firstColumn struct {
	scoringtest.Sum
	rows int
}

func (f *firstColumn) Score(ctx context.Context, rows fraud.Rows, out fraud.Scores) error {
	f.rows += rows.N
	return f.Sum.Score(ctx, rows, out)
}

func byFirstColumn(data *fraud.Table) (*scoring.Scorer, *firstColumn) {
	port := &firstColumn{Sum: scoringtest.Sum{Schema: scoring.Schema{Classes: fraud.TwoClasses()}, Weights: map[int]float32{}}}
	for _, column := range data.Columns {
		input := scoring.Input{Name: column.Name}
		if column.Text != nil {
			input.Vocabulary = column.Text.Values
		}
		port.Schema.Inputs = append(port.Schema.Inputs, input)
	}
	for j := range len(port.Layout().Numbers) - 1 {
		port.Weights[j+1] = 0
	}
	return scoring.NewScorer("first", port, &scoring.Model{Schema: port.Schema, Thresholds: policy.Unfitted()}), port
}

func keepAndFinish(t *testing.T, scorer *scoring.Scorer, scope training.Scope, batches ...*fraud.Table) (*training.Evaluation, *training.Verdict) {
	t.Helper()
	e := training.NewEvaluation(scorer)
	e.KeepRows()
	for _, batch := range batches {
		if err := e.Add(t.Context(), batch); err != nil {
			t.Fatal(err)
		}
	}
	verdict, err := e.Finish(scope)
	if err != nil {
		t.Fatal(err)
	}
	return e, verdict
}

func studyOn(t *testing.T, scorer *scoring.Scorer, scope training.Scope, batches ...*fraud.Table) *training.Study {
	t.Helper()
	e, _ := keepAndFinish(t, scorer, scope, batches...)
	study, err := e.Study(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return study
}

// risky returns a table whose first column is the risk of each row.
func risky(n int, of func(row int) (risk float32, isFraud bool)) *fraud.Table {
	t := &fraud.Table{N: n, Labels: &fraud.Labels{Classes: fraud.TwoClasses(), Of: make([]int32, n)}}
	addNumbers(t, "risk", func(i int) float32 {
		risk, isFraud := of(i)
		if isFraud {
			t.Labels.Of[i] = 1
		}
		return risk
	})
	return t
}

func TestCostsOfAWorkedLog(t *testing.T) {
	const good, bad = fraud.Legitimate, fraud.Fraudulent
	var log fraud.Entries
	var risks []float32
	pay := func(days int, account string, amount float64, currency string, risk float32, label fraud.Decision) {
		at := newYear.Add(time.Duration(days) * day)
		log, risks = append(log, fraud.Entry{Label: label, Transaction: fraud.Transaction{Account: account, Amount: amount, Currency: currency, Time: at}}), append(risks, risk)
	}
	pay(4, "c", 50, "USD", 0.25, bad)
	pay(4, "d", 8, "EUR", 0.25, good)
	pay(4, "e", 1000, "EUR", 0.02, bad)
	pay(4, "f", 9, "EUR", 0.02, good)
	pay(0, "a", 100, "EUR", 0.95, bad)
	pay(0, "a", -20, "eur", 0.65, bad)
	pay(0, "b", 5, "EUR", 0.65, good)
	pay(0, "b", 7, "EUR", 0.5, good)
	data := training.FromLog(log, &fraud.Table{N: len(log), Columns: []fraud.Column{{Name: "risk", Numbers: risks}}}, 0)
	scorer, _ := byFirstColumn(data.Table)
	scope := training.Scope{History: data.History, LegitWeight: 10}
	study := studyOn(t, scorer, scope, data.Table)
	c := study.Costs

	tally := func(payments int, m money) metric.Tally { return metric.Tally{Payments: payments, Money: m} }
	cost := func(threshold float32) training.Cost {
		return c.Ladder[slices.IndexFunc(c.Ladder, func(c training.Cost) bool { return c.Threshold == threshold })]
	}
	_, verdict := keepAndFinish(t, scorer, scope, data.Table)
	const independent = 4.0 * 4 / (2*2 + 1 + 1)
	for _, pair := range [][2]any{
		{training.Extent{Rows: 8, Frauds: 4, Days: 2, Period: scoring.Period{From: newYear, Until: newYear.Add(4*day + time.Second)}}, study.Extent},
		{[]float64{44, independent}, []float64{c.Rows, c.Independent}},
		{tally(4, money{"EUR": 1120, "USD": 50}), c.Frauds},
		{[]string{"EUR", "USD"}, c.Currencies},
		{training.ModeCost{
			Stopped: tally(2, money{"EUR": 120}), Reviewed: tally(1, money{"USD": 50}), Missed: tally(1, money{"EUR": 1000}),
			RecallInterval: metric.Wilson(0.5, independent), GoodStopped: 20, Reviews: 11,
			AlarmRate: 0.5, AlarmInterval: metric.Wilson(0.5, 2), Customers: 1,
		}, c.Modes[policy.Standard]},
		{training.Cost{Threshold: 0.8, Flagged: 1, Missed: tally(3, money{"EUR": 1020, "USD": 50})}, cost(0.8)},
		{training.Cost{Threshold: 0.5, Flagged: 22, Good: 20, Missed: tally(2, money{"EUR": 1000, "USD": 50})}, cost(0.5)},
		{training.Cost{Threshold: 0.01, Flagged: 44, Good: 40}, cost(0.01)},
		{cost(0.2).Flagged, c.Modes[policy.Standard].Flagged()},
		{verdict.In(policy.Standard).ReviewRate, c.Modes[policy.Standard].Reviews / c.Rows},
		{training.Cost{Threshold: 0.65, Flagged: 12, Good: 10, Missed: tally(2, money{"EUR": 1000, "USD": 50})}, c.Curve[1]},
	} {
		if diff := cmp.Diff(pair[0], pair[1], closely); diff != "" {
			t.Error(diff)
		}
	}
}

func TestATableHasMoneyOnlyIfAColumnPlainlyIs(t *testing.T) {
	for _, c := range []struct {
		columns []string
		shift   float32
		want    money
	}{
		{[]string{"Amount"}, 0, money{"": 4 + 8}},
		{[]string{"TransactionAmt", "amount_vs_usual"}, 0, money{"": 4 + 8}},
		{[]string{"tx_amount", "currency"}, 0, money{"EUR": 4, "GBP": 8}},
		{[]string{"amount"}, -5, nil}, // standardised
		{[]string{"amount", "amt"}, 0, nil},
		{[]string{"log_amount"}, 0, nil},
	} {
		data := risky(10, func(i int) (float32, bool) { return 0.5, i == 4 || i == 8 })
		for _, column := range c.columns {
			if column == "currency" {
				addText(data, column, func(i int) string { return []string{"EUR", "GBP"}[i/5] })
			} else {
				addNumbers(data, column, func(i int) float32 { return float32(i) + c.shift })
			}
		}
		scorer, _ := byFirstColumn(data)
		costs := studyOn(t, scorer, training.Scope{}, data).Costs
		if len(costs.Currencies) != len(c.want) || c.want != nil && (!cmp.Equal(costs.Frauds.Money, c.want) || costs.AmountColumn != c.columns[0]) {
			t.Errorf("%q: got %v in %q from %q, want %v", c.columns, costs.Frauds.Money, costs.Currencies, costs.AmountColumn, c.want)
		}
	}
}

func TestReliabilityWeighsTheLegitimateRows(t *testing.T) {
	// In each band half of the rows are frauds, which is one in ten once the others count nine times.
	data := risky(200, func(i int) (float32, bool) { return []float32{0.1, 1}[i/100], i%2 == 0 })
	scorer, _ := byFirstColumn(data)
	got := studyOn(t, scorer, training.Scope{LegitWeight: 9}, data).Reliability
	interval := metric.Interval{Low: 0.40383 / (0.40383 + 9*0.59617), High: 0.59617 / (0.59617 + 9*0.40383)}
	want := training.Reliability{
		{Low: 0.1, High: 0.3, Rows: 500, Expected: 50, Frauds: 50, Interval: interval},
		{Low: 0.9, High: 1, Rows: 500, Expected: 500, Frauds: 50, Interval: interval},
	}
	if diff := cmp.Diff(want, got, closely); diff != "" {
		t.Fatal(diff)
	}
	if worst, off := got.Worst(); got[0].Off() || !off || worst != got[1] {
		t.Errorf("got %+v as the worst band", worst)
	}
	if lucky := (training.Band{Rows: 118, Expected: 6.8, Frauds: 12, Interval: metric.Wilson(12.0/118, 118)}); lucky.Interval.Holds(lucky.Said()) || lucky.Off() {
		t.Error("a band that only just misses its interval is off")
	}
}

func TestOnlyTheInputThatIsUsedMatters(t *testing.T) {
	data := risky(40_000, func(i int) (float32, bool) { return float32(i%100) / 100, i%100 == 99 || i%200 == 98 })
	addText(data, "shop", func(i int) string { return fmt.Sprint("s", i%3) })
	for j := range 18 {
		addNumbers(data, fmt.Sprint("v", j), func(i int) float32 { return float32(i % 7) })
	}
	scorer, port := byFirstColumn(data)
	in := studyOn(t, scorer, training.Scope{}, data, data).Influence
	// Two thirds of the frauds come first, and the rest at a precision of 3/4. Guessing gets 0.015.
	if want := 2.0/3 + 0.75/3; math.Abs(in.PRAUC-want) > 1e-6 || in.Drops[0].Inputs[0] != "risk" || math.Abs(in.Drops[0].Lost-(want-0.015)) > 0.01 {
		t.Errorf("got %v, and %+v", in.PRAUC, in.Drops[0])
	}
	if len(in.Drops) != 20 || slices.ContainsFunc(in.Drops[1:], func(d training.Drop) bool { return d.Lost != 0 }) {
		t.Errorf("got %+v", in.Drops)
	}
	if shuffled := port.rows - 2*data.N; shuffled != 120_000 {
		t.Errorf("%d shuffled rows were scored", shuffled)
	}
}

func TestVeryManyInputsAreShuffledInGroups(t *testing.T) {
	data := risky(50, func(i int) (float32, bool) { return float32(i) / 50, i >= 40 })
	for j := range 299 {
		addNumbers(data, fmt.Sprint("v", j), func(int) float32 { return 0 })
	}
	scorer, _ := byFirstColumn(data)
	if drops := studyOn(t, scorer, training.Scope{}, data).Influence.Drops; len(drops) != 100 || !slices.Equal(drops[0].Inputs, []string{"risk", "v0", "v1"}) {
		t.Errorf("got %d groups, led by %+v", len(drops), drops[0])
	}
}

func TestAStudyKeepsWhatNeedsNoPlugin(t *testing.T) {
	data := risky(10, func(i int) (float32, bool) { return 0.5, i < 3 })
	scorer, port := byFirstColumn(data)
	e, _ := keepAndFinish(t, scorer, training.Scope{}, data)
	_ = port.Close()
	study, err := e.Study(t.Context())
	if wantError(t, err, "it has stopped"); study.Costs.Frauds.Payments != 3 || study.Influence != nil {
		t.Errorf("got %+v", study)
	}
}

func TestTrainingAndEvaluationStudyAlike(t *testing.T) {
	data := table(3000, 1)
	addNumbers(data, "amount", func(i int) float32 { return float32(i % 97) })
	plan, outcome := prepare(t, training.Data{Table: data}, defaults), fit(t, training.Data{Table: data}, defaults)
	stage, err := outcome.Stage(t.Context(), "linear", porttest.Linear{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	got, err := plan.Study(t.Context(), stage, nil)
	if diff := cmp.Diff(studyOn(t, serve(t, outcome.Model), training.Scope{}, data), got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestAChainIsSetAgainstItsBestStage(t *testing.T) {
	_, chain := trainChain(t, glimpsed(4000, 1), defaults, 0.01)
	fresh := glimpsed(3000, 2)
	study := studyOn(t, chain, training.Scope{}, fresh)
	for i, stage := range chain.Parts()[1:] {
		if diff := cmp.Diff(training.Peer{Name: stage.Name, Report: evaluateOn(t, stage, fresh).Report}, study.Stages[i]); diff != "" {
			t.Error(diff)
		}
	}
	gain := evaluateOn(t, chain, fresh).PRAUC - study.Stages[1].PRAUC
	if lead := study.Lead; lead.Stage != "linear" || lead.Gain != gain || !lead.Interval.Holds(gain) || lead.BeyondChance {
		t.Errorf("got %+v, want a gain of %v that may be chance", lead, gain)
	}
}

func TestTheSimulatorsLogIsRecognised(t *testing.T) {
	opts := simulate.Defaults()
	opts.Accounts, opts.Days = 100, 40
	log := fraud.Entries(slices.Collect(simulate.Log(opts)))
	for _, want := range []bool{true, false} {
		data := training.FromLog(log, risky(len(log), func(int) (float32, bool) { return 0, false }), 0)
		scorer, _ := byFirstColumn(data.Table)
		if studyOn(t, scorer, training.Scope{History: data.History}, data.Table).Extent.Simulated != want {
			t.Errorf("simulated is not %v", want)
		}
		log[0].ID = "pay_1"
	}
}
