package htmlreport_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/fraudd/fraudd/adapters/htmlreport"
	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
	"github.com/fraudd/fraudd/core/training"
)

// lot is some payments of 10 each, on an account each, that have one score and label.
type lot struct {
	n     int
	score float32
	label fraud.Decision
}

const good, bad = fraud.Legitimate, fraud.Fraudulent

// sound is well calibrated. The standard mode stops from 0.5, and reviews from 0.2.
var sound = []lot{{36, 0.9, bad}, {4, 0.9, good}, {2, 0.25, bad}, {6, 0.25, good}, {2, 0.002, bad}, {990, 0.002, good}}

// trial is a log of four days, and what the page is told of it.
type trial struct {
	htmlreport.About
	htmlreport.Evaluated
	log  fraud.Entries
	data training.Data
}

func try(t *testing.T, currency string, weight float64, lots ...lot) *trial {
	t.Helper()
	var log fraud.Entries
	var risks []float32
	for _, lot := range lots {
		for range lot.n {
			at := time.Date(2025, 3, 1+len(log)%4, 0, 0, 0, 0, time.UTC)
			log = append(log, fraud.Entry{Label: lot.label, Transaction: fraud.Transaction{Account: fmt.Sprint(len(log)), Amount: 10, Currency: currency, Time: at}})
			risks = append(risks, lot.score)
		}
	}
	data := training.FromLog(log, &fraud.Table{N: len(log), Columns: []fraud.Column{{Name: "risk", Numbers: risks}}}, 0)
	schema := scoring.Schema{Inputs: []scoring.Input{{Name: "risk"}}, Classes: fraud.TwoClasses()}
	model := &scoring.Model{Schema: schema, Thresholds: policy.Unfitted(), Origin: scoring.Origin{Log: &scoring.LogOrigin{
		Learned: scoring.Period{Until: time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)}, Always: []string{},
	}}}
	e := training.NewEvaluation(scoring.NewScorer("sum", &scoringtest.Sum{Schema: schema}, model))
	e.KeepRows()
	tr := &trial{About: htmlreport.About{Mode: policy.Standard, Cards: []htmlreport.Card{{Name: "sum", Model: model}}}, log: log, data: data}
	err := e.Add(t.Context(), data.Table)
	if err == nil {
		tr.Verdict, err = e.Finish(training.Scope{History: data.History, LegitWeight: weight})
	}
	if err == nil {
		tr.Study, err = e.Study(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

func (tr *trial) draw(t *testing.T) document {
	t.Helper()
	page, err := htmlreport.Evaluation(tr.About, tr.Evaluated)
	return parse(t, page, err)
}

// backtest sets a rule that stops the first rows against a config that stops none.
func (tr *trial) backtest(rule string, rows int) *deciding.Backtest {
	upTo := func(rows int) *deciding.Conduct {
		return &deciding.Conduct{Of: func(row int) fraud.Shadow {
			if row < rows {
				return fraud.Shadow{Decision: bad, Rule: rule}
			}
			return fraud.Shadow{Decision: good}
		}}
	}
	return deciding.NewBacktest(tr.log, tr.data, tr.Chosen, 1, upTo(rows), upTo(0))
}

func TestTheVerdictOfAWorkedLog(t *testing.T) {
	tr := try(t, "EUR", 1, sound...)
	d := tr.draw(t)
	d.says(t,
		"In standard mode, sum stops 36 of 40 frauds, sends 2 to review and misses 2. It wrongly stops 4 good payments and asks for 8 reviews in 4 days.",
		"Frauds stopped90%95% if review", "Money stopped, EUR90%360 of 400; 20 is missed", "Wrongly stopped40.4% of good payments, from 4 customers", "Reviews a day2",
		"1,040 rows with 40 frauds, from 1\u00a0Mar\u00a02025 to 4\u00a0Mar\u00a02025. All of these rows lie outside the time that the model learned from.",
		"stop 77% to 96% of the frauds, and 0.16% to 1% of the good ones", "No band is clearly off",
		"0.2 standard reviews, conservative stops"+"2"+"20.00"+"48"+"10"+"12",
	)
	d.omits(t, "Do not rely", "are rough", "poor probabilities", "reweighted", "held-out", "simulate")

	tr.Mode = policy.Conservative
	tr.draw(t).says(t, "In conservative mode, sum stops 38 of 40 frauds, sends none to review and misses 2.", "conservative in use")
}

func TestTheVerdictWarns(t *testing.T) {
	try(t, "", 1, lot{50, 0.1, bad}, lot{450, 0.1, good}).draw(t).says(t, "Do not rely on sum: on these rows it is not clearly better than chance.")
	try(t, "", 1, lot{1, 1, bad}, lot{1, 0, good}).draw(t).says(t, "they rest on 1 fraud.")
	d := try(t, "", 20, sound...).draw(t)
	d.says(t, "wrongly stops 80 good payments and asks for 122 reviews", "so these 1,040 rows stand for 20,040",
		"Those from 90% to 100% promise 104 frauds among 116 payments, and the labels show 36.")
	d.omits(t, "from 4 customers")

	tr := try(t, "", 1, sound...)
	tr.Overlap, tr.OldOverlap, tr.Cards[0].Starter = 7, 9, true
	tr.draw(t).says(t, "not all held-out rows: 7 date from", "9 of the rows date from the time that the old model", "This is the starter model")
	tr.Overlap, tr.Cards[0].Model = 0, nil
	tr.draw(t).says(t, "These may not be held-out rows.", "which fraudd did not train")
}

func TestTheVerdictClaimsALeadOnlyBeyondChance(t *testing.T) {
	tr := try(t, "", 1, sound...)
	tr.Study.Stages = []training.Peer{{Name: "trees", Report: tr.Report}}
	for want, lead := range map[string]training.Lead{
		"beats its best single stage, trees, by more than chance. The difference in PR-AUC is +0.0200 (+0.0100 to +0.0300).": {Gain: 0.02, Interval: metric.Interval{Low: 0.01, High: 0.03}, BeyondChance: true},
		"does worse than its best single stage": {Gain: -0.02, Interval: metric.Interval{Low: -0.03, High: -0.01}, BeyondChance: true},
		"cannot tell the chain from":            {Gain: 0.02, Interval: metric.Interval{Low: 0.01, High: 0.03}},
	} {
		lead.Stage, tr.Study.Lead = "trees", &lead
		tr.draw(t).says(t, want, "Scorers side by side")
	}
}

func TestABacktestAndItsTrials(t *testing.T) {
	tr := try(t, markup("c"), 1, sound...)
	tr.Backtest = tr.backtest(markup("rule"), 37)
	tr.Trials = []deciding.Comparison{{Name: markup("shadow"), Backtest: tr.backtest("few", 3)}, {Name: "same", Challenger: true, Backtest: tr.backtest("", 0)}}
	tr.Study.Stages = []training.Peer{{Name: markup("stage"), Report: tr.Report}}
	tr.Funnel = &training.Funnel{Stages: []training.FunnelStage{{Name: markup("gate"), Seen: 1}}}
	d, currency := tr.draw(t), metric.Currency(markup("c"))
	d.want(t, "script")
	d.want(t, "h2", "Verdict", "Backtest", "Trials", "What it costs", "Scorers side by side", "The funnel", "Calibration", "Inputs that matter", "Model card", "sum")
	d.says(t,
		"In standard mode and before any rules", "The policy stops 36 of 40 frauds, worth 360.00 "+currency+", sends none to review and misses 4. It wrongly stops 1 good payment",
		"the new config misses 36 fewer frauds than the old one. That is more than chance. The money missed changes by −360.00 "+currency,
		"it misses 3 fewer frauds than the live policy. That could be chance.", "The challenger sameNo decision would change.",
		"frauds missed"+"4"+"40"+"−36", "legitimate → fraudulent"+"36"+"1", markup("rule")+"37"+"36", markup("shadow"), markup("stage"), markup("gate"),
	)
}
