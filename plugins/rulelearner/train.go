package rulelearner

import (
	"context"
	"math"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/plugins/internal/classifier"
	"github.com/fraudd/fraudd/plugins/internal/nn"
)

// trained is the outcome of a run: the network and α of its best epoch, and the
// learner as it was in the last, when the rules were hardest.
type trained struct {
	*learner
	best      nn.MLP
	bestAlpha float32
}

// train fits a network, with rules unless logic is nil.
func train(ctx context.Context, network Network, logic *Logic, job fraud.Job, report func(fraud.Progress)) (fraud.Fit, error) {
	inputs, classes := len(job.Layout.Numbers), len(job.Layout.Classes)
	// The sieve and the rules make a row cost more than its weights do.
	cost := func() int { return 2 * nn.NewMLP(inputs, network.Hidden, classes).Size() }
	course, err := classifier.NewCourse(network.Recipe, job, cost, report)
	if err != nil {
		return fraud.Fit{}, err
	}
	r, err := classifier.Follow(course, func(train, validation classifier.Sample, last int) (trained, int, error) {
		return newLearner(course, network, logic, train).run(ctx, validation, last)
	})
	if err != nil {
		return fraud.Fit{}, err
	}

	// The network learned the odds of the weighted rows, and serves those of the world.
	reweigh(r.best, r.classWeights, -1)
	if job.Layout.Classes.AboutFraud() {
		reweigh(r.best, []float32{fraud.Narrow(job.LegitWeight)}, 1)
	}
	fit := course.Fit(classifier.Dense(r.best))
	fit.Parameters = nn.Size(r.net.Params())
	if logic == nil {
		return fit, nil
	}
	fit.Parameters = nn.Size(r.params)
	scores, _ := r.reader.read(r.best, classifier.Whole(job.Train))
	drafts := r.rules.drafts(*logic, course.Scaler)
	rules, err := refit(ctx, drafts, newEvidence(job, scores, r.random), *logic)
	fit.Rules = &fraud.RuleSet{Rules: rules, Alpha: r.bestAlpha}
	return fit, err
}

// run is the rest of a [classifier.Run]. It goes on past the best epoch, for the rules to harden.
func (l *learner) run(ctx context.Context, validation classifier.Sample, last int) (r trained, bestEpoch int, err error) {
	r = trained{learner: l, best: nn.NewMLP(len(l.Job.Layout.Numbers), l.network.Hidden, len(l.Job.Layout.Classes))}
	lowest := math.Inf(1)
	for epoch, done := 1, false; !done; epoch++ {
		mean, err := l.epoch(ctx, epoch)
		if err != nil {
			return r, 0, err
		}
		folded := l.averaged.Fold()
		if err := l.Check(epoch, mean.total(), classifier.Dense(folded)); err != nil {
			return r, 0, err
		}

		progress := fraud.Progress{Figures: l.figures(mean)}
		if fault := l.judge(folded, validation, progress.Figures); fault <= lowest && epoch <= last {
			lowest, bestEpoch, r.bestAlpha = fault, epoch, l.alpha()
			nn.Copy(r.best.Params(), folded.Params())
		}
		done = epoch == l.Epochs || epoch-bestEpoch >= l.network.Patience && float64(epoch) >= l.network.EarliestStop*float64(l.Epochs)
		if done && l.rules != nil {
			progress.Cuts = l.rules.rawCuts(l.Scaler)
		}
		l.Report(progress)
	}
	return r, bestEpoch, nil
}

func (l *learner) figures(mean losses) map[string]float64 {
	if l.rules == nil {
		return map[string]float64{"loss": mean.total()}
	}
	return map[string]float64{
		"loss":             mean.total(),
		"cross_entropy":    mean.crossEntropy,
		"consistency_loss": mean.consistency,
		"sparsity_loss":    mean.sparsity,
		"confidence_loss":  mean.confidence,
		"temperature":      l.rules.temperature,
		"alpha":            float64(l.alpha()),
	}
}

// judge adds the network's figures on the validation rows, and returns the one to stop
// on, as a fault. With no rows that is 0.
func (l *learner) judge(net nn.MLP, validation classifier.Sample, figures map[string]float64) (fault float64) {
	if validation.Len() == 0 {
		return 0
	}
	scores, labels := l.reader.read(net, validation)
	outcomes, frauds := make([]metric.Outcome, len(labels)), 0
	for i, label := range labels {
		fault -= float64(l.classWeights[label]) * math.Log(float64(scores.Row(i)[label])) / float64(len(labels))
		outcomes[i] = metric.Outcome{Score: scores.Fraud(i), Positive: int(label) == scores.Classes-1, Weight: 1}
		if outcomes[i].Positive {
			frauds++
		}
	}
	figures["validation_loss"] = fault
	if frauds == 0 {
		return fault
	}
	area := metric.Rank(outcomes).PRAUC()
	figures["validation_pr_auc"] = area
	if l.network.StopOn == PRAUC {
		return -area
	}
	return fault
}
