package deciding_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
)

func TestARehearsalSeesTheHistoryAndStaysOutOfIt(t *testing.T) {
	d := newDesk(t)
	d.decide(pay("p1", "a", 1))
	for range 2 {
		p := pay("tried", "a", 2)
		p.Merchant = "shady"
		r, err := d.Rehearse(t.Context(), p)
		noError(t, err)
		if o := r.Outcome; featureOf(r, "payments") != 1 || o.Rule != "shady" || len(o.Reasons) != 2 || o.Reasons[1].Input != "amount" {
			t.Errorf("got %+v", o)
		}
	}
	if _, err := d.Get(t.Context(), "tried"); err == nil {
		t.Error("it was stored")
	}
	d.wantHistory("a", 1, 0)
}

func TestAVariantTakesThePlaceOfItsPayment(t *testing.T) {
	d := newDesk(t)
	judge, _ := deskJudge(t, nil, feature.Definition{Name: "spent", Aggregate: "sum", Of: "amount", By: []string{"account"}, Window: month})
	noError(t, d.Reload(t.Context(), judge))
	for _, p := range []*deciding.Payment{pay("earlier", "a", 1), pay("beside", "a", 2), pay("p", "a", 2), pay("other", "b", 2)} {
		d.decide(p)
	}
	for _, test := range []struct {
		variant *deciding.Payment
		spent   int
	}{{pay("p", "a", 2), 20}, {pay("p", "b", 2), 10}, {pay("p", "a", 3), 30}, {pay("new", "a", 2), 30}} {
		test.variant.Amount = new(99.0)
		r, err := d.Rehearse(t.Context(), test.variant)
		noError(t, err)
		if spent := featureOf(r, "spent"); spent != test.spent || r.Amount != 99 {
			t.Errorf("%+v comes after %d were spent, want %d", test.variant, spent, test.spent)
		}
	}
	d.wantHistory("a", 3, 0)
}

func TestAStoredDecisionIsExplainedAsItWouldHaveBeen(t *testing.T) {
	d := newDesk(t)
	plain, asked := pay("plain", "a", 1), pay("asked", "b", 1)
	plain.Merchant, asked.Merchant, plain.Country, asked.Country, asked.Explain = "shady", "shady", "XX", "XX", true
	d.decide(plain)
	want := deciding.Explanation{Reasons: d.decide(asked).Outcome.Reasons[1:], Score: 0.51, Faithful: true}
	for _, id := range []string{"plain", "asked"} {
		got, err := d.Explain(t.Context(), d.get(id))
		if diff := cmp.Diff(want, got, cmpopts.EquateNaNs()); diff != "" || err != nil || len(got.Reasons) != 2 {
			t.Error(id, err, diff, got)
		}
	}
}

func TestAnExplanationSaysWhenTheModelsHaveChanged(t *testing.T) {
	for name, test := range map[string]struct {
		change  func(*scoring.Model, *scoringtest.Sum)
		problem string
	}{
		"another digest":             {change: func(m *scoring.Model, _ *scoringtest.Sum) { m.Tensors = []fraud.Tensor{{Bytes: []byte{1}}} }},
		"another score":              {change: func(_ *scoring.Model, sum *scoringtest.Sum) { sum.Weights[1] *= 2 }},
		"an input that was not kept": {func(m *scoring.Model, _ *scoringtest.Sum) { m.Inputs[0].Name = "trust" }, `needs "trust"`},
		"a scorer that is down":      {func(_ *scoring.Model, sum *scoringtest.Sum) { sum.Close() }, "it has stopped"},
	} {
		d := newDesk(t)
		d.decide(pay("p", "a", 1))
		scorers, sum := scoringtest.Service()
		model := &scoring.Model{Schema: sum.Schema, Thresholds: policy.Unfitted()}
		test.change(model, sum)
		scorers.Scorers[0] = scoring.NewScorer("sum", sum, model)
		judge, err := deciding.NewJudge(scorers, nil, feature.Library{}, nil)
		noError(t, err)
		noError(t, d.Reload(t.Context(), judge))
		got, err := d.Explain(t.Context(), d.get("p"))
		if test.problem == "" && (err != nil || got.Faithful || len(got.Reasons) != 1) || test.problem != "" && (err == nil || !strings.Contains(err.Error(), test.problem)) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestNeighboursAreOfTheAccountAndNextInTime(t *testing.T) {
	d := newDesk(t)
	for at, id := range strings.Split("0123456", "") {
		d.decide(pay(id, "a", at/2))
		d.decide(pay("other"+id, "b", at/2))
	}
	earlier, later, err := d.Neighbours(t.Context(), d.get("3"), 5, 2)
	var ids []string
	for _, r := range slices.Concat(later, earlier) {
		ids = append(ids, r.ID)
	}
	if got := strings.Join(ids, ""); got != "54210" || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestALineupShowsNoCardNumber(t *testing.T) {
	const when = `account == "4111111111111111"`
	judge, _ := deskJudge(t, []policy.Rule{{Name: "known", When: when, Decision: fraud.Review}}, feature.Definition{Name: "is_known", Value: when})
	l := judge.Lineup()
	for _, shown := range []string{l.Rules[0].When, l.Features[len(l.Features)-1].Value} {
		if !strings.HasPrefix(shown, "account == ") || shown == when {
			t.Errorf("it shows %s", shown)
		}
	}
}
