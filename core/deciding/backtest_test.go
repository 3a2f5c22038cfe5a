package deciding_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
	"github.com/fraudd/fraudd/core/training"
)

func TestBacktestOnAWorkedLog(t *testing.T) {
	const good, unsure, bad = fraud.Legitimate, fraud.Review, fraud.Fraudulent
	entry := func(day int, account string, amount float64, currency string, risk float32, label fraud.Decision) fraud.Entry {
		return fraud.Entry{Label: label, Transaction: fraud.Transaction{
			Account: account, Amount: amount, Currency: currency, Time: time.Date(2025, 1, day, 12, 0, 0, 0, time.UTC), Features: map[string]float32{"risk": risk},
		}}
	}
	log := fraud.Entries{
		entry(1, "early", 9, "EUR", 0.9, bad), // only history
		entry(2, "a", 100, "EUR", 0.99, bad),
		entry(2, "b", -20, "eur", 0.9, bad),
		entry(2, "vip", 5, "EUR", 0.95, good),
		entry(3, "c", 7, "USD", 0.8, good),
		entry(3, "c", 8, "USD", 0.7, unsure),
		entry(3, "d", 5000, "USD", 0.02, bad),
		entry(3, "e", 3, "", 0.01, bad),
	}
	trial := func(rules ...policy.Rule) *deciding.Conduct {
		schema := scoring.Schema{Inputs: []scoring.Input{{Name: "risk"}}, Classes: fraud.TwoClasses()}
		scorer := scoring.NewScorer("sum", &scoringtest.Sum{Schema: schema}, &scoring.Model{Schema: schema, Thresholds: policy.Unfitted()})
		judge, err := deciding.NewJudge(&scoring.Service{Scorers: []*scoring.Scorer{scorer}, Default: "sum", Mode: policy.Standard}, rules, feature.Library{}, nil)
		if err != nil {
			t.Fatal(err)
		}
		frame, err := judge.Features.Replay(t.Context(), log)
		if err != nil {
			t.Fatal(err)
		}
		scored, err := judge.Score(t.Context(), frame, false)
		if err != nil {
			t.Fatal(err)
		}
		return judge.Conduct(scored)
	}
	got := deciding.NewBacktest(log, training.FromLog(log, &fraud.Table{N: len(log)}, 0), []int{1, 2, 3, 4, 5, 6, 7}, 1, trial(
		policy.Rule{Name: "allow", When: `account == "vip"`, Decision: good},
		policy.Rule{Name: "large", When: "amount > 1000", Decision: unsure},
		policy.Rule{Name: "idle", When: `account == "early"`, Decision: bad},
	), trial())

	type money = map[string]float64
	tally := func(payments int, m money) metric.Tally { return metric.Tally{Payments: payments, Money: m} }
	const prAUC = (1 + 2.0/3 + 3.0/6 + 4.0/7) / 4
	want := &deciding.Backtest{
		Payments: 7, Days: 2, TopK: 1, Frauds: tally(4, money{"EUR": 120, "USD": 5000, "": 3}),
		New: &deciding.Side{
			FraudsStopped: tally(2, money{"EUR": 120}), FraudsReviewed: tally(1, money{"USD": 5000}), FraudsMissed: tally(1, money{"": 3}),
			GoodStopped: tally(2, money{"USD": 15}), GoodCustomersStopped: 1, Reviews: 1, PRAUC: prAUC, CardPrecision: 1,
			Rules: []deciding.RuleHits{{Rule: "allow", Hits: 1}, {Rule: "large", Hits: 1, Frauds: 1}, {Rule: "idle"}},
		},
		Old: &deciding.Side{
			FraudsStopped: tally(2, money{"EUR": 120}), FraudsMissed: tally(2, money{"USD": 5000, "": 3}),
			GoodStopped: tally(3, money{"EUR": 5, "USD": 15}), GoodCustomersStopped: 2, PRAUC: prAUC, CardPrecision: 0.5,
		},
		Changes: []deciding.Change{{From: good, To: unsure, Frauds: 1}, {From: bad, To: good, Good: 1}},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(deciding.Side{}), cmpopts.EquateEmpty(), cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Error(diff)
	}
}
