package main

import (
	"context"
	"fmt"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/modelfile"
	"github.com/fraudd/fraudd/adapters/pluginhost"
	"github.com/fraudd/fraudd/core/training"
)

// trainee is a scorer whose plugin learns.
type trainee struct {
	*config.Scorer
	plugin *pluginhost.Plugin
	info   pluginhost.Info
}

func (t trainee) fileName() string { return t.Name + modelfile.Extension }

// trainees asks each scorer's plugin whether it learns, which also checks its
// settings before any data is read.
func (a *app) trainees() ([]trainee, error) {
	var trainees []trainee
	var problems config.Problems
	for i := range a.Scorers {
		t := trainee{Scorer: &a.Scorers[i]}
		var err error
		if t.plugin, err = a.plugin(*t.Scorer); err == nil {
			t.info, err = t.plugin.Inspect(a.cmd.Context())
		}
		if err != nil {
			problems = append(problems, a.ScorerProblems(t.Name, err)...)
		} else if t.info.Trains {
			trainees = append(trainees, t)
		}
	}
	switch {
	case len(problems) > 0:
		return nil, problems
	case len(trainees) == 0:
		return nil, fmt.Errorf("no scorer of the config learns from data; add one, or train one with --plugin %s", defaultScorers[0])
	}
	return trainees, nil
}

// fit trains the scorer on a plan, as one stage of the work.
func (t trainee) fit(ctx context.Context, plan *training.Plan, track tracker, stage string) (*training.Outcome, error) {
	advance, stop := track(stage)
	defer stop()
	outcome, err := plan.Fit(ctx, t.plugin, advance)
	if err != nil {
		return nil, err
	}
	outcome.Model.Plugin, outcome.Model.PluginVersion, outcome.Model.Settings = t.Plugin, t.info.Version, t.info.Settings
	return outcome, nil
}
