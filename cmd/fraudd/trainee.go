package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fraudd/fraudd/adapters/modelfile"
	"github.com/fraudd/fraudd/adapters/pluginhost"
	"github.com/fraudd/fraudd/core/training"
)

// inspected is a scorer's plugin, which has accepted its settings.
type inspected struct {
	plugin *pluginhost.Plugin
	pluginhost.Info
}

// trainee is a scorer that may learn.
type trainee = node[inspected]

func learns(t *trainee) bool { return t.opened.Trains && !isForeign(t.Scorer, t.opened.Info) }

func fileName(t *trainee) string { return t.Name + modelfile.Extension }

// trainees returns the scorers that learn, each after its stages. It asks every plugin,
// which also checks the settings before any data is read. Stages that --plugin left out
// come back into the config.
func (a *app) trainees() ([]*trainee, error) {
	all, problems := withStages(a, a.Scorers, func(t *trainee) {
		var err error
		if t.opened.plugin, err = a.plugin(t.Scorer); err == nil {
			t.opened.Info, err = t.opened.plugin.Inspect(a.cmd.Context())
		}
		t.chain, t.problems = t.opened.Chain, a.ScorerProblems(t.Name, err)
	})
	for _, t := range all {
		a.Choose(t.Name)
		if t.chain != nil && !learns(t) {
			problems = append(problems, a.ScorerProblems(t.Name, errEnsembleMustTrain)...)
		}
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	if all = slices.DeleteFunc(all, func(t *trainee) bool { return !learns(t) }); len(all) == 0 {
		return nil, fmt.Errorf("no scorer of the config learns from data; add one, or train one with --plugin %s", defaultScorers[0])
	}
	return all, nil
}

var errEnsembleMustTrain = errors.New("its plugin is an ensemble that does not train, so its gates and calibration cannot be fitted; have it return a fit with no tensors")

// fit trains a scorer on a plan. An ensemble is given its stages.
func fit(ctx context.Context, t *trainee, plan *training.Plan, stages []*training.Stage, advance func(float64)) (outcome *training.Outcome, err error) {
	if t.chain == nil {
		outcome, err = plan.Fit(ctx, t.opened.plugin, advance)
	} else {
		outcome, err = plan.FitChain(ctx, t.Name, t.opened.plugin, *t.chain, stages, advance)
	}
	if err != nil {
		return nil, err
	}
	outcome.Model.Plugin, outcome.Model.PluginVersion, outcome.Model.Settings = t.Plugin, t.opened.Version, t.opened.Settings
	return outcome, nil
}
