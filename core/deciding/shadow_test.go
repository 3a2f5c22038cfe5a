package deciding_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/scoring/scoringtest"
	"github.com/fraudd/fraudd/ports"
)

// rival scores a payment with the value of its one feature, "own_risk".
func rival(name string, share float64, wrap func(ports.Scorer) ports.Scorer, definitions ...feature.Definition) deciding.Rival {
	schema := scoring.Schema{Inputs: []scoring.Input{{Name: "own_risk"}}, Classes: fraud.TwoClasses()}
	var port ports.Scorer = &scoringtest.Sum{Schema: schema}
	if wrap != nil {
		port = wrap(port)
	}
	model := &scoring.Model{Schema: schema, Thresholds: policy.Unfitted(), Origin: scoring.Origin{Log: &scoring.LogOrigin{Features: definitions}}}
	scorers := &scoring.Service{Scorers: []*scoring.Scorer{scoring.NewScorer("other", port, model)}, Default: "other", Mode: policy.Standard, OnFailure: fraud.Review}
	return deciding.Rival{Name: name, Scorers: scorers, Share: share}
}

func risk(formula string) feature.Definition {
	return feature.Definition{Name: "own_risk", Value: formula}
}

func (d *desk) shadowsOf(id string) []fraud.Shadow {
	d.t.Helper()
	waitUntil(d.t, id+" has shadows", func() bool { return d.get(id).Revision().Shadowed })
	return d.get(id).Outcome.Shadows
}

func TestShadowsAreRecordedAndChangeNothing(t *testing.T) {
	d := newDesk(t)
	for i := range 3 {
		d.decide(pay(fmt.Sprint(i), "a", i))
	}
	judge, _ := deskJudge(t, []policy.Rule{{Name: "busy", When: "payments > 3", Decision: fraud.Review, Shadow: true}, shady})
	// Each shadow has its own meaning for one name.
	recent := func(window time.Duration) feature.Definition {
		return feature.Definition{Name: "recent", Aggregate: "count", By: []string{"account"}, Window: window}
	}
	noError(t, judge.Try(rival("long", 0, nil, recent(time.Hour), risk("recent / 4"))))
	noError(t, judge.Try(rival("short", 0, nil, recent(1500*time.Millisecond), risk("recent / 8"))))
	noError(t, d.Reload(t.Context(), judge))

	const good, unsure, bad = fraud.Legitimate, fraud.Review, fraud.Fraudulent
	shadow := func(name string, decision fraud.Decision, score float32, rule string) fraud.Shadow {
		return fraud.Shadow{Name: name, Decision: decision, Score: score, Rule: rule}
	}
	own := float32(10) * 0.001
	for i, c := range []struct {
		merchant string
		live     fraud.Decision
		want     []fraud.Shadow
	}{
		{"", good, []fraud.Shadow{shadow("long", bad, 0.75, ""), shadow("short", good, 0.125, ""), shadow("busy", good, own, "")}},
		{"shady", bad, []fraud.Shadow{shadow("long", bad, 1, "shady"), shadow("short", bad, 0.125, "shady"), shadow("busy", unsure, own, "busy")}},
	} {
		p := pay(fmt.Sprint("p", i), "a", 3+i)
		p.Merchant = c.merchant
		answer := d.decide(p)
		d.label(labelled(p.ID, bad, 10))
		if got := d.shadowsOf(p.ID); !slices.Equal(got, c.want) || answer.Outcome.Decision != c.live {
			t.Errorf("payment %d is %s, with the shadows %v", i, answer.Outcome.Decision, got)
		}
		answer.Outcome.Shadows, answer.Labels = c.want, []fraud.Label{{Class: bad, Time: second(10)}}
		if diff := recordDiff(answer, d.get(p.ID)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAShadowRuleThatNamesAScorerChangesNothingLive(t *testing.T) {
	for name, c := range map[string]struct {
		origin scoring.Origin
		want   fraud.Decision
	}{
		"whose input only a caller can give": {want: fraud.Legitimate},
		"that has its own meaning for a live input": {
			scoring.Origin{Log: &scoring.LogOrigin{Features: []feature.Definition{risk("risk"), {Name: "risk", Value: "1"}}}}, fraud.Review,
		},
	} {
		t.Run(name, func(t *testing.T) {
			scorers, _ := scoringtest.Service()
			schema := scoring.Schema{Inputs: []scoring.Input{{Name: "own_risk"}}, Classes: fraud.TwoClasses()}
			model := &scoring.Model{Schema: schema, Thresholds: policy.Unfitted(), Origin: c.origin}
			scorers.Scorers = append(scorers.Scorers, scoring.NewScorer("other", &scoringtest.Sum{Schema: schema}, model))
			rules := []policy.Rule{{Name: "doubt", When: "scores.other > 0.5", Decision: fraud.Review, Shadow: true}}
			judge, err := deciding.NewJudge(scorers, rules, feature.Library{Mask: testMask()}, []feature.Definition{{Name: "risk", Value: "0"}})
			noError(t, err)
			d := newDesk(t)
			noError(t, d.Reload(t.Context(), judge))
			if live := d.decide(pay("p", "a", 0)).Outcome; live.Decision != fraud.Legitimate || len(live.Missing) > 0 {
				t.Errorf("the live outcome is %+v", live)
			}
			if shadows := d.shadowsOf("p"); len(shadows) != 1 || shadows[0].Decision != c.want {
				t.Errorf("the shadows are %v", shadows)
			}
		})
	}
}

// stuck answers no call.
type stuck struct{ ports.Scorer }

func (stuck) Score(ctx context.Context, _ fraud.Rows, _ fraud.Scores) error {
	<-ctx.Done()
	return ctx.Err()
}

type tally struct{ decided, unstored, shadowed, unshadowed atomic.Int64 }

func (t *tally) Decided(*fraud.Record)  { t.decided.Add(1) }
func (t *tally) Unstored()              { t.unstored.Add(1) }
func (t *tally) Shadowed(*fraud.Record) { t.shadowed.Add(1) }
func (t *tally) Unshadowed(n int)       { t.unshadowed.Add(int64(n)) }

func TestAStuckShadowHoldsUpNoDecision(t *testing.T) {
	t.Parallel()
	const payments = 1500 // more than can wait for it
	judge, _ := deskJudge(t, nil)
	noError(t, judge.Try(rival("stuck", 0, func(s ports.Scorer) ports.Scorer { return stuck{s} }, risk("0"))))
	seen := new(tally)
	service, err := deciding.Open(t.Context(), judge, openStore(t, vfs.NewMem()), deciding.Options{Mask: testMask(), Watcher: seen, Warn: func(err error) { t.Error(err) }})
	noError(t, err)
	for i := range 2 * payments {
		if r, err := service.Decide(pay(fmt.Sprint(i/2), "a", i/2)); err != nil || r.Outcome.Decision != fraud.Legitimate {
			t.Fatalf("got %+v and %v", r, err)
		}
	}
	noError(t, service.Ready())
	noError(t, service.Close())
	if _, err := service.Decide(pay("late", "a", 0)); err == nil || seen.unstored.Load() != 1 {
		t.Errorf("once closed it gives %v", err)
	}
	if decided, skipped := seen.decided.Load(), seen.unshadowed.Load(); decided != payments || skipped != payments || seen.shadowed.Load() != 0 {
		t.Errorf("%d were decided, and %d went without shadows", decided, skipped)
	}
}

func TestAChallengerKeepsItsAccountsAsItsShareGrows(t *testing.T) {
	const accounts = 400
	d, taken := newDesk(t), make(map[int]bool)
	for round, share := range []float64{0.1, 0.5, 1} {
		judge, _ := deskJudge(t, nil)
		noError(t, judge.Try(rival("next", share, nil, risk("0.99"))))
		noError(t, d.Reload(t.Context(), judge))
		for account := range accounts {
			r := d.decide(pay(fmt.Sprint(round, "-", account), fmt.Sprint(account), round))
			challenged := r.Outcome.Challenger == "next"
			if challenged != (r.Outcome.Decision == fraud.Fraudulent) || taken[account] && !challenged || featureOf(r, "payments") != round {
				t.Fatalf("at a share of %v, account %d got %+v", share, account, r.Outcome)
			}
			if challenged {
				taken[account] = true
				if s := d.shadowsOf(r.ID); len(s) != 1 || s[0].Name != fraud.Champion || s[0].Decision != fraud.Legitimate {
					t.Fatalf("its shadows are %v", s)
				}
			}
		}
		if spread := math.Sqrt(accounts * share * (1 - share)); math.Abs(float64(len(taken))-accounts*share) > 3*spread {
			t.Errorf("at a share of %v it has %d accounts", share, len(taken))
		}
	}
}
