package telemetry_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/rule"
	"github.com/fraudd/fraudd/core/scoring"
)

func TestATrendForgetsWhatIsOlderThanItsBars(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := open(t)
		decide := func(decision fraud.Decision) { r.Decided(&fraud.Record{Outcome: &fraud.Outcome{Decision: decision}}) }
		decide(fraud.Legitimate)
		time.Sleep(2 * time.Second)
		decide(fraud.Legitimate)
		time.Sleep(2 * time.Minute) // into the same place of the shortest ring
		decide(fraud.Review)
		time.Sleep(2 * time.Second)
		decide(fraud.Fraudulent)
		s := r.Snapshot()
		if want := [60][3]int64{58: {0, 1, 0}, 59: {0, 0, 1}}; s.Trends[0].Bars != want || s.Trends[0].From != s.Now.Unix()-118 {
			t.Errorf("by 2 seconds: %v", s.Trends[0])
		}
		if want := [60][3]int64{57: {2, 0, 0}, 59: {0, 1, 1}}; s.Trends[2].Bars != want {
			t.Errorf("by the minute: %v", s.Trends[2])
		}
		if series := s.Metrics["decisions_total"]; len(series) != 3 || series[1].Labels["decision"] != "legitimate" || series[1].Value != 2 {
			t.Errorf("in all: %v", series)
		}
	})
}

func TestALearnedRuleCountsItsHitsButNotTheSearchForReasons(t *testing.T) {
	r := open(t)
	book := &rule.Book{Rules: []rule.Rule{{Name: "high", Conditions: []rule.Condition{{Input: "risk", Above: true, Cut: 0.5}}}}}
	scorer := scoring.NewScorer("sum", r.port, &scoring.Model{Schema: r.port.Schema, Thresholds: policy.Unfitted(), Rules: book})
	r.service.Scorers[0] = scorer
	r.Watch("", scorer, restarted(0))
	if err := r.batch(scoring.Request{Explain: true}, 6, "DE", 0.1, 0.9, 0.5).Score(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got := scorer.Outline().Learned; got.Rows != 6 || got.Rules[0].Hits != 2 || got.Rules[0].When != "risk > 0.5" {
		t.Errorf("got %+v", got)
	}
}
