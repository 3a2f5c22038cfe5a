package metric_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fraudd/fraudd/core/metric"
)

// outcomes pairs scores with a string of labels, '+' or '-'.
func outcomes(labels string, negativeWeight float64, scores ...float32) []metric.Outcome {
	var all []metric.Outcome
	for i, score := range scores {
		o := metric.Outcome{Score: score, Positive: labels[i] == '+', Weight: 1, Group: i}
		if !o.Positive {
			o.Weight = negativeWeight
		}
		all = append(all, o)
	}
	return all
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func TestAreas(t *testing.T) {
	for name, c := range map[string]struct {
		outcomes []metric.Outcome
		pr, roc  float64
	}{
		"perfect":  {outcomes("+-+-", 1, .9, .2, .8, .1), 1, 1},
		"mixed":    {outcomes("+-+-", 1, .9, .8, .7, .1), (1 + 2.0/3) / 2, 0.75},
		"all tied": {outcomes("+---", 1, .5, .5, .5, .5), 0.25, 0.5},
		"one tie":  {outcomes("++--", 1, .9, .5, .5, .1), (1 + 2.0/3) / 2, 0.875},
		"weighted": {outcomes("+-+-", 10, .9, .8, .7, .1), (1 + 2.0/12) / 2, 0.75},
	} {
		for range 2 { // the order of tied rows must not matter
			r := metric.Rank(slices.Clone(c.outcomes))
			near(t, name+": PR-AUC", r.PRAUC(), c.pr, 1e-12)
			near(t, name+": ROC-AUC", r.ROCAUC(), c.roc, 1e-12)
			slices.Reverse(c.outcomes)
		}
	}
}

func TestConfusion(t *testing.T) {
	c := metric.Confusion{Caught: 6, Missed: 2, Alarms: 4, Cleared: 88}
	near(t, "precision", c.Precision(), 0.6, 1e-12)
	near(t, "recall", c.Recall(), 0.75, 1e-12)
	near(t, "F1", c.F(1), 2.0/3, 1e-12)
	near(t, "F2", c.F(2), 30.0/42, 1e-12)
	near(t, "accuracy", c.Accuracy(), 0.94, 1e-12)
	near(t, "precision of flagging nothing", metric.Confusion{Missed: 1}.Precision(), 0, 0)
}

func TestBestCutLiesBetweenScores(t *testing.T) {
	r := metric.Rank(outcomes("++---+---", 1, .9, .8, .2, .15, .12, .1, .025, .02, .01))
	near(t, "the F1 cut", float64(r.BestCut(1)), 0.5, 1e-6)
	if cut := r.BestCut(4); cut <= .025 || cut >= .1 {
		t.Errorf("the F4 cut is %v, want it between 0.025 and 0.1", cut)
	}
	above := math.Nextafter32(0.5, 1)
	if cut := metric.Rank(outcomes("+-", 1, above, 0.5)).BestCut(1); cut != above {
		t.Errorf("between neighbouring floats the cut is %v, want %v", cut, above)
	}
}

// draw returns logits whose true probability is σ(slope·z + intercept).
func draw(rng *rand.Rand, n int, slope, intercept float64) []metric.Outcome {
	all := make([]metric.Outcome, n)
	for i := range all {
		z := 3 * rng.NormFloat64()
		all[i] = metric.Outcome{Score: float32(z), Positive: rng.Float64() < 1/(1+math.Exp(-slope*z-intercept)), Weight: 1, Group: i}
	}
	return all
}

func TestPlattRecoversTheTrueMapping(t *testing.T) {
	all := draw(rand.New(rand.NewPCG(1, 2)), 50_000, 0.7, -3)
	p := metric.FitPlatt(all)
	near(t, "slope", p.Slope, 0.7, 0.03)
	near(t, "intercept", p.Intercept, -3, 0.1)

	for i := range all {
		if !all[i].Positive {
			all[i].Weight = 10
		}
	}
	near(t, "intercept with ten times the negatives", metric.FitPlatt(all).Intercept, -3-math.Log(10), 0.15)
}

func TestPlattSurvivesDegenerateScores(t *testing.T) {
	separable := metric.FitPlatt(outcomes("+++---", 1, 20, 20, 20, -20, -20, -20))
	near(t, "the top of separable classes", separable.Probability(20), 0.8, 1e-3)

	constant := metric.FitPlatt(outcomes("++------", 1, 3, 3, 3, 3, 3, 3, 3, 3))
	near(t, "a constant score", constant.Probability(3), (2*0.75+6*0.125)/8, 1e-3)

	if backwards := metric.FitPlatt(draw(rand.New(rand.NewPCG(3, 4)), 2000, -1, 0)); !(backwards.Slope > 0) {
		t.Errorf("slope %v reverses the scorer's order", backwards.Slope)
	}
}

func TestIntervalCoversTheTruth(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	truth := metric.Rank(draw(rng, 300_000, 1, -4)).PRAUC()
	const trials = 40
	covered := 0
	for range trials {
		interval := metric.Rank(draw(rng, 400, 1, -4)).PRAUCInterval()
		if interval.Low <= truth && truth <= interval.High {
			covered++
		}
		if width := interval.High - interval.Low; width > 0.4 {
			t.Errorf("the interval %v is too wide to mean anything", interval)
		}
	}
	if covered < 34 {
		t.Errorf("%d of %d intervals hold the true PR-AUC", covered, trials)
	}
}

func TestCopiesWithinAGroupDoNotNarrowTheInterval(t *testing.T) {
	width := func(all []metric.Outcome) float64 {
		interval := metric.Rank(slices.Clone(all)).PRAUCInterval()
		return interval.High - interval.Low
	}
	once := draw(rand.New(rand.NewPCG(7, 8)), 400, 1, -4)
	copies := slices.Repeat(once, 9)
	near(t, "the width with grouped copies", width(copies), width(once), 0.02)
	for i := range copies {
		copies[i].Group = i
	}
	near(t, "the width with independent copies", width(copies), width(once)/3, 0.02)
}
