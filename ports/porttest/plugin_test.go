package porttest_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
	"github.com/fraudd/fraudd/ports/porttest"
)

func TestAnEnsembleLearnsFromProbabilities(t *testing.T) {
	for _, chain := range []fraud.Chain{
		{Members: []fraud.Member{{Scorer: "only"}}},
		{Prefilters: []fraud.Prefilter{{Scorer: "z"}}, Members: []fraud.Member{{Scorer: "a"}, {Scorer: "b"}}},
	} {
		strict := flawedTrainer{before: func(_ *context.Context, job *fraud.Job, _ func(fraud.Progress)) {
			improbable := slices.ContainsFunc(job.Train.Rows.Numbers, func(p float32) bool { return p < 0 || p > 1 })
			if improbable || !job.Layout.Equal(chain.Layout(job.Layout.Classes)) {
				t.Errorf("the job for %v is not its stages' probabilities: %v", chain, job.Layout)
			}
		}}
		porttest.Run(t, porttest.Plugin{Trainer: strict, Chain: &chain}.Checks())
	}
}

func TestAnEnsembleMustReadItsStages(t *testing.T) {
	plugin := porttest.Plugin{
		Start: func(context.Context) (ports.Scorer, error) { return new(flawedScorer), nil },
		Chain: &fraud.Chain{Members: []fraud.Member{{Scorer: "a"}}},
	}
	wantCaught(t, plugin.Checks(), "scores batches of any size", `its inputs are ["x" "t"], but an ensemble's are the stages of its chain, ["a"]`)
}

func TestAClaimToNeedNoLabelsIsChecked(t *testing.T) {
	plugin := porttest.Plugin{Unsupervised: true, Trainer: flawedTrainer{after: func(job fraud.Job, fit *fraud.Fit) {
		if slices.Max(job.Train.Labels) == 0 {
			fit.Layout = fraud.Layout{}
		}
	}}}
	wantCaught(t, plugin.Checks(), "learns with no labels", "not the job's")
}

func TestRefusingAMissingValueIsOnlyAdvisedAgainst(t *testing.T) {
	checks := porttest.ScorerChecks(func(context.Context) (ports.Scorer, error) {
		return &flawedScorer{after: func(rows fraud.Rows, _ fraud.Scores) error {
			if slices.ContainsFunc(rows.Numbers, fraud.IsMissing) {
				return errors.New("a gap")
			}
			return nil
		}}, nil
	})
	porttest.Run(t, checks)
	wantCaught(t, checks, "scores missing and extreme values", `with "x" missing`)
}

func TestAFitThatCannotBeLoadedBlocksTheSuite(t *testing.T) {
	trainer := flawedTrainer{load: func(_ context.Context, fit fraud.Fit) (ports.Scorer, error) {
		return nil, fmt.Errorf("%d tensors are too many", len(fit.Tensors))
	}}
	err := porttest.TrainerChecks(trainer)[0].Run(t.Context())
	if !porttest.Blocks(err) {
		t.Errorf("got %v", err)
	}
}
