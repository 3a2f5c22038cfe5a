package rulelearner_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/classifier/classifiertest"
	"github.com/fraudd/fraudd/plugins/rulelearner"
	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/sdk/sdktest"
)

// brief returns the rule learner, set to train for a moment.
func brief() *rulelearner.Hybrid {
	h := rulelearner.New()
	h.Hidden, h.Epochs, h.BatchSize, h.Annealing = []int{16, 8}, 30, 64, 1
	return h
}

func briefMLP() *rulelearner.MLP { return &rulelearner.MLP{Network: brief().Network} }

// aboutFraud gives a job's classes the names that rules need.
func aboutFraud(job sdk.Job) sdk.Job {
	if job.Layout.Classes = fraud.TwoClasses(); slices.Contains(job.Train.Labels, 2) {
		job.Layout.Classes = fraud.ThreeClasses()
	}
	return job
}

func TestContract(t *testing.T) {
	t.Run(rulelearner.Name, func(t *testing.T) { sdktest.Run(t, func() sdk.Scorer { return brief() }) })
	t.Run(rulelearner.MLPName, func(t *testing.T) { sdktest.Run(t, func() sdk.Scorer { return briefMLP() }) })
}

func TestClassifier(t *testing.T) {
	t.Run(rulelearner.Name, func(t *testing.T) {
		h := brief()
		classifiertest.Run(t, renaming{h}, &h.Recipe)
	})
	t.Run(rulelearner.MLPName, func(t *testing.T) {
		m := briefMLP()
		classifiertest.Run(t, m, &m.Recipe)
	})
}

// renaming takes the classes of every job to be about fraud.
type renaming struct{ *rulelearner.Hybrid }

func (r renaming) Train(ctx context.Context, job sdk.Job, report func(sdk.Progress)) (sdk.Fit, error) {
	return r.Hybrid.Train(ctx, aboutFraud(job), report)
}

func TestServesExactlyTheRulesOfTheFit(t *testing.T) {
	fit := classifiertest.Train(t, brief(), aboutFraud(classifiertest.Clusters(90, 2, 3)))
	fit.Rules = &sdk.RuleSet{Alpha: 0.75, Rules: []fraud.Rule{
		{When: []fraud.Condition{{Column: 0, Above: true, Cut: 1}, {Column: 1, Cut: 2}}, Confidence: 0.5},
		{When: []fraud.Condition{{Column: 1, Cut: 0}}, Confidence: 0.8},
	}}
	rows := sdk.Rows{N: 5, Width: 2, Numbers: []float32{1, 1, math.Nextafter32(1, 2), 1, 2, -1, fraud.Missing(), -1, 2, fraud.Missing()}}
	fired, verdicts := [][]int{nil, {0}, {0, 1}, {1}, nil}, []float32{0, 0.5, 0.9, 0.8, 0}

	h, remarks := rulelearner.New(), make([]sdk.Remarks, rows.N)
	scores, network := classifiertest.Score(t, h, fit, rows), classifiertest.Score(t, rulelearner.NewMLP(), fit, rows)
	if err := h.Explain(t.Context(), rows, remarks); err != nil {
		t.Fatal(err)
	}
	for i, got := range remarks {
		branches := []fraud.Branch{{Name: fraud.NetworkBranch, Value: network.Fraud(i)}, {Name: fraud.RulesBranch, Value: verdicts[i]}}
		if !slices.Equal(got.Fired, fired[i]) || !slices.Equal(got.Branches, branches) {
			t.Errorf("row %d: got %v, want %v and %v", i, got, fired[i], branches)
		}
		if want := 0.75*network.Fraud(i) + 0.25*verdicts[i]; math.Abs(float64(scores.Fraud(i)-want)) > 1e-6 {
			t.Errorf("row %d scores %v, want %v", i, scores.Fraud(i), want)
		}
	}

	fit.Rules = nil
	if err := h.Load(fit); err == nil || !strings.Contains(err.Error(), "no rule set") {
		t.Errorf("a fit with no rule set: got %v", err)
	}
}

// guesswork is a job in which one row in ten is a fraud, and nothing says which.
func guesswork() sdk.Job {
	return aboutFraud(classifiertest.NewJob(2000, 2, 2, func(_ *rand.Rand, i int, row []float32) int {
		row[0] = float32(i / 10 % 2)
		return i % 10 / 9
	}))
}

func TestNoRuleSurvivesGuesswork(t *testing.T) {
	if set := classifiertest.Train(t, brief(), guesswork()).Rules; set == nil || len(set.Rules) > 0 {
		t.Errorf("got %+v", set)
	}
}

func TestTheNetworkGivesTheOddsOfTheWorld(t *testing.T) {
	for _, balance := range []float64{0, 1} {
		m, job := briefMLP(), guesswork()
		m.ClassBalance, job.LegitWeight = balance, 11
		if got := classifiertest.Score(t, m, classifiertest.Train(t, m, job), job.Validation.Rows).Fraud(0); got < 0.008 || got > 0.012 {
			t.Errorf("class_balance=%v: it gives %v where 1 row in 100 is a fraud", balance, got)
		}
	}
}

func TestReportsAndStopsEarly(t *testing.T) {
	h := brief()
	h.StopOn, h.Patience, h.EarliestStop = rulelearner.PRAUC, 1, 0.5
	job := aboutFraud(classifiertest.NewJob(300, 4, 2, func(random *rand.Rand, i int, row []float32) int {
		for j := range row {
			row[j] = 1000 + random.Float32()
		}
		return i % 2
	}))
	var steps []sdk.Progress
	if _, err := h.Train(t.Context(), job, func(p sdk.Progress) { steps = append(steps, p) }); err != nil {
		t.Fatal(err)
	}
	first, last := steps[0].Figures, steps[len(steps)-1]
	if last.Step < 15 || last.Step == last.Steps {
		t.Errorf("it stopped in epoch %d of %d", last.Step, last.Steps)
	}
	for name := range strings.FieldsSeq("loss cross_entropy consistency_loss sparsity_loss confidence_loss validation_loss validation_pr_auc temperature alpha") {
		if _, ok := last.Figures[name]; !ok {
			t.Errorf("there is no %s among %v", name, last.Figures)
		}
	}
	if first["temperature"] != h.TemperatureStart || last.Figures["temperature"] >= first["temperature"] || last.Figures["alpha"] == first["alpha"] {
		t.Errorf("it went from %v to %v", first, last.Figures)
	}
	if cuts := slices.Concat(last.Cuts...); len(cuts) != 4*2*h.Cuts || slices.Min(cuts) < 1000 || slices.Max(cuts) > 1001 {
		t.Errorf("the cuts are %v", last.Cuts)
	}
}

func TestRefusesWhatItCannotLearnRulesFrom(t *testing.T) {
	for want, job := range map[string]sdk.Job{
		"--positive":           classifiertest.Clusters(100, 3, 4),
		"4 frauds are too few": aboutFraud(classifiertest.Clusters(8, 3, 2)),
	} {
		if _, err := brief().Train(t.Context(), job, func(sdk.Progress) {}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestValidateNamesEveryBadSetting(t *testing.T) {
	h := rulelearner.New()
	if problems := h.Validate(); problems != nil {
		t.Errorf("the defaults: %v", problems)
	}
	h.BatchSize, h.ClassBalance, h.StopOn, h.Rules, h.TemperatureEnd, h.LambdaSparsity, h.MaxConditions = 1, 2, "f1", 0, 7, -1, 9
	var got []string
	for _, problem := range h.Validate() {
		got = append(got, problem.Path)
	}
	if want := strings.Fields("batch_size class_balance stop_on rules temperature_end lambda_sparsity max_conditions"); !slices.Equal(got, want) {
		t.Errorf("got objections to %q, want %q", got, want)
	}
}

func TestLearnsByThePublishedRecipe(t *testing.T) {
	h := brief()
	h.LearningRate, h.WeightDecay, h.L2Penalty, h.ClipNorm, h.ClassBalance = 0.001, 0, 1e-4, 1, 1
	h.Average, h.SkipEasyRows, h.InputNoise, h.InputDropout, h.LearnThroughMix = false, false, 0, 0, true
	h.TemperatureStart, h.TemperatureEnd, h.LambdaConsistency, h.LambdaConfidence = 5, 0.1, 0.3, 0.01
	job := aboutFraud(classifiertest.Clusters(600, 6, 2))
	fit := classifiertest.Train(t, h, job)
	if got := classifiertest.Accuracy(t, h, fit, job.Validation); got < 0.97 || len(fit.Rules.Rules) == 0 {
		t.Errorf("the accuracy is %v, with the rules %v", got, fit.Rules.Rules)
	}
}
