package policy_test

import (
	"math/rand/v2"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/policy"
)

func TestDecide(t *testing.T) {
	thresholds := policy.Thresholds{Review: 0.25, Fraudulent: 0.5}
	for _, c := range []struct {
		p    []float32
		want fraud.Decision
	}{
		{[]float32{0.9, 0.1}, fraud.Legitimate},
		{[]float32{0.75, 0.25}, fraud.Review},
		{[]float32{0.5, 0.5}, fraud.Fraudulent},
		{[]float32{0.8, 0.1, 0.1}, fraud.Legitimate},
		{[]float32{0.7, 0.2, 0.1}, fraud.Review},
		{[]float32{0, 0.9, 0.1}, fraud.Review},
		{[]float32{0.4, 0, 0.6}, fraud.Fraudulent},
		{[]float32{fraud.Missing(), fraud.Missing()}, fraud.Review},
	} {
		if got := thresholds.Decide(c.p); got != c.want {
			t.Errorf("Decide(%v) = %q, want %q", c.p, got, c.want)
		}
	}
}

func TestModesAreOrderedWithAnOpenReviewBand(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	fitted := []policy.ByMode{policy.Unfitted()}
	for trial := range 200 {
		outcomes := []metric.Outcome{{Score: 0.9, Positive: true, Weight: 1}, {Score: 0.1, Weight: 1}}
		for range trial {
			score := 0.001 + 0.998*rng.Float32()
			outcomes = append(outcomes, metric.Outcome{Score: score, Positive: rng.Float32() < score*score, Weight: 1})
		}
		fitted = append(fitted, policy.FitTwoClasses(metric.Rank(outcomes)))
	}
	for _, m := range fitted {
		strict, standard, conservative := m[policy.Strict], m[policy.Standard], m[policy.Conservative]
		ordered := 1 >= strict.Fraudulent && strict.Fraudulent > standard.Fraudulent && standard.Fraudulent > conservative.Fraudulent &&
			strict.Review > standard.Review && standard.Review > conservative.Review &&
			conservative.Fraudulent > conservative.Review && conservative.Review > 0
		if !ordered {
			t.Fatalf("out of order: %+v", m)
		}
	}
}

func TestAReviewClassHasItsOwnThreshold(t *testing.T) {
	around := func(low, high float32) metric.Ranking {
		return metric.Rank([]metric.Outcome{{Score: high, Positive: true, Weight: 1}, {Score: low, Weight: 1}})
	}
	got := policy.FitThreeClasses(around(0.1, 0.2), around(0.7, 0.8))[policy.Standard]
	if got.Fraudulent <= 0.1 || got.Fraudulent >= 0.2 || got.Review <= 0.7 || got.Review >= 0.8 {
		t.Errorf("got %+v", got)
	}
}

func TestUnlabelledThresholdsFlagAtMostTheirShare(t *testing.T) {
	rising, tied := make([]float32, 10_000), make([]float32, 10_000)
	for i := range rising {
		rising[i], tied[i] = float32(i)/1e4, 0.5
	}
	for _, tc := range []struct {
		scores          []float32
		stopped, review int
	}{{rising, 20, 80}, {tied, 0, 0}} {
		thresholds, counts := policy.FitUnlabelled(tc.scores)[policy.Standard], map[fraud.Decision]int{}
		for _, p := range tc.scores {
			counts[thresholds.Decide([]float32{1 - p, p})]++
		}
		if counts[fraud.Fraudulent] != tc.stopped || counts[fraud.Review] != tc.review {
			t.Errorf("got %v, want %d stopped and %d in review", counts, tc.stopped, tc.review)
		}
	}
}
