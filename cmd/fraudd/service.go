package main

import (
	"errors"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/pluginhost"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/ports"
)

// running is a scorer's plugin, started.
type running struct {
	plugin *pluginhost.Plugin
	port   ports.Scorer
	// model is nil unless fraudd trained it.
	model *scoring.Model
	// foreign is nil unless another program did.
	foreign []byte
	scorer  *scoring.Scorer
}

// service starts the wanted scorers and their stages. If any fails, it stops the others
// and returns every problem, as [config.Problems].
func (a *app) service(wanted []config.Scorer) (*scoring.Service, error) {
	nodes, problems := withStages(a, wanted, a.start)
	service := &scoring.Service{Default: a.Policy.Scorer, Mode: a.Policy.Mode, OnFailure: a.Policy.OnFailure}
	var stopping error
	for _, n := range nodes {
		var err error
		if n.opened.scorer, err = assemble(n); n.opened.scorer != nil {
			n.opened.scorer.Plugin, n.opened.scorer.Starter = n.Plugin, n.Default
			service.Scorers = append(service.Scorers, n.opened.scorer)
			a.meter(n.opened)
		} else if n.opened.port != nil {
			problems, stopping = append(problems, a.ScorerProblems(n.Name, err)...), errors.Join(stopping, n.opened.port.Close())
		}
	}
	if err := problems.Err(); err != nil {
		if stopping = errors.Join(stopping, service.Close()); stopping != nil {
			return nil, errors.Join(err, stopping)
		}
		return nil, err
	}
	return service, nil
}

// assemble returns a node's scorer. For a problem that is known already, both results are nil.
func assemble(n *node[running]) (*scoring.Scorer, error) {
	if len(n.problems) > 0 {
		return nil, nil
	}
	if n.chain == nil && n.opened.model == nil {
		return scoring.NewUntrained(n.Name, n.opened.port, n.Settings, n.opened.foreign), nil
	} else if n.chain == nil {
		return scoring.NewScorer(n.Name, n.opened.port, n.opened.model), nil
	}
	var stages []*scoring.Scorer
	for _, stage := range n.stages {
		if stage.opened.scorer == nil {
			return nil, nil
		}
		stages = append(stages, stage.opened.scorer)
	}
	return scoring.NewChain(n.Name, n.opened.port, n.opened.model, *n.chain, stages)
}

// start runs one scorer's plugin, with its model.
func (a *app) start(n *node[running]) {
	ctx := a.cmd.Context()
	plugin, err := a.plugin(n.Scorer)
	if err != nil {
		n.problems = a.ScorerProblems(n.Name, err)
		return
	}
	n.opened.plugin = plugin
	var fit *fraud.Fit
	switch n.opened.model, fit, err = a.fit(n.Scorer); {
	case err != nil:
		n.problems = config.Problems{a.ModelProblem(n.Name, err)}
	case fit != nil:
		n.opened.foreign = fit.Foreign
		n.opened.port, err = plugin.Load(ctx, *fit)
	default:
		n.opened.port, err = plugin.Start(ctx)
	}
	if ensemble, ok := n.opened.port.(ports.Ensemble); ok {
		n.chain = new(ensemble.Chain())
	}
	// Without a usable model, its settings and stages can still be checked.
	if n.problems != nil || errors.Is(err, pluginhost.ErrNeedsModel) {
		info, refusal := plugin.Inspect(ctx)
		if n.chain = info.Chain; n.problems != nil {
			err = refusal
		}
	}
	n.problems = append(n.problems, a.ScorerProblems(n.Name, err)...)
}

// meter has a daemon count the work of a scorer that has just started.
func (a *app) meter(r running) {
	if a.metrics == nil {
		return
	}
	a.metrics.Watch(a.rival, r.scorer, r.plugin)
	if r.scorer.Name != a.Policy.Scorer {
		return
	}
	for _, rule := range a.Rules {
		a.metrics.Expect(rule.Name)
	}
	if r.scorer.Baseline == nil {
		a.log.Info("drift is not measured, since the scorer has no baseline; fraudd train stores one in a lone model or an ensemble's", "scorer", r.scorer.Name)
	}
}
