package training

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/ports"
)

// fewestForChain is how many training frauds it takes for a chain to be worth fitting.
const fewestForChain = 20

// SuitsChain returns nil if the data is of the kind that the default chain is for, and else why not.
func (p *Plan) SuitsChain() error {
	counts := countClasses(p.Split.Train, p.Labels)
	if !p.Schema.Classes.AboutFraud() {
		return errors.New("a chain looks for fraud")
	} else if frauds := counts[len(counts)-1]; frauds < fewestForChain {
		return fmt.Errorf("a chain takes %d frauds among the training rows, and there are %d", fewestForChain, frauds)
	}
	return nil
}

// FitChain is [Plan.Fit] for an ensemble, whose stages come in the order that its chain
// names them. The blend and the gates learn only from scores that a stage gave to rows
// that it did not learn from. The test is of the running chain. Its model takes over the
// baseline, which the stages' then do without.
func (p *Plan) FitChain(ctx context.Context, name string, trainer ports.Trainer, chain fraud.Chain, stages []*Stage, progress func(done float64)) (*Outcome, error) {
	if !p.Schema.Classes.AboutFraud() {
		return nil, fmt.Errorf("a chain looks for fraud, and the classes are %q; name the one that counts as fraud with --positive", p.Schema.Classes)
	}
	if err := scoring.CheckStages(scorersOf(stages)); err != nil {
		return nil, err
	}
	blend := p.overStages(chain, stages)
	o, err := blend.fit(ctx, trainer, progress)
	if err != nil {
		return nil, err
	}
	o.chain, o.Model.Origin = &chain, p.origin
	p.route(o, stages)
	if err := blend.markVital(ctx, trainer, o.tested, len(stages)); err != nil {
		return nil, err
	}

	running, err := o.Stage(ctx, name, trainer, stages)
	if err != nil {
		return nil, err
	}
	err = errors.Join(p.testChain(ctx, o, running.Scorer), running.Close())

	kept, routing := *o.tested, *o.tested.Routing
	o.Model, kept.Routing, routing.Digests = &kept, &routing, make(map[string]string)
	kept.Baseline = p.baseline(o.unseen, nil)
	for _, stage := range stages {
		if stage.kept != "" {
			routing.Digests[stage.Name] = stage.kept
		}
		if stage.model != nil {
			stage.model.Baseline = nil
		}
	}
	return o, err
}

// overStages returns the plan of a blend, whose inputs are the stages' scores. It has no
// validation rows, so it is calibrated out of fold like any other model.
func (p *Plan) overStages(chain fraud.Chain, stages []*Stage) *Plan {
	layout := chain.Layout(p.Schema.Classes)
	blend := *p
	blend.Schema, blend.Rows = scoring.SchemaOf(layout), fraud.NewRows(p.Rows.N, len(layout.Numbers), 0)
	blend.Split, blend.made, blend.origin.Refit = Split{Train: p.heldOut(), Test: p.Split.Test}, nil, false
	rows := slices.Concat(blend.Split.Train, blend.Split.Test)
	for k, stage := range stages {
		scores := stage.unseen.Pick(rows)
		stage.Calibrate(scores)
		for i, row := range rows {
			scoring.PutStage(blend.Rows.Row(row), k, len(stages), scores.Row(i))
		}
	}
	return &blend
}

// mostLostWithout is the share of the frauds that a blend catches which it may lose
// along with a pre-filter, and still be trusted.
const mostLostWithout = 0.1

// markVital tries a blend's plan without each pre-filter in turn.
func (p *Plan) markVital(ctx context.Context, trainer ports.Trainer, model *scoring.Model, stages int) error {
	scorer, err := trainer.Load(ctx, model.Fit())
	if err != nil {
		return err
	}
	classes := len(model.Classes)
	frauds := slices.DeleteFunc(slices.Clone(p.Split.Train), func(row int) bool { return int(p.Labels.Of[row]) != classes-1 })
	caught := func(rows fraud.Rows) (n float64) {
		scores := fraud.NewScores(rows.N, classes)
		if scorer.Score(ctx, rows, scores) != nil {
			return 0 // it cannot do without
		}
		model.Calibration.Apply(scores)
		for i := range rows.N {
			if model.Thresholds[policy.Standard].Decide(scores.Row(i)) != fraud.Legitimate {
				n++
			}
		}
		return n
	}
	withAll := caught(p.Rows.Pick(frauds))
	for k := range model.Routing.Gates {
		rows := p.Rows.Pick(frauds)
		for i := range rows.N {
			scoring.PutStage(rows.Row(i), k, stages, nil)
		}
		model.Routing.Gates[k].Vital = caught(rows) <= (1-mostLostWithout)*withAll
	}
	return errors.Join(ctx.Err(), scorer.Close())
}

// testChain replaces the blend's test figures with those of the whole chain, and makes
// its model recognise the data by the chain's own inputs.
func (p *Plan) testChain(ctx context.Context, o *Outcome, scorer *scoring.Scorer) error {
	all, err := p.rowsFor(scorer)
	if err != nil {
		return err
	}
	o.tested.Origin.Digest = digestOf(all, p.Labels.Of)

	e := NewEvaluation(scorer)
	if err := e.add(ctx, all.Pick(p.Split.Test), pick(p.Labels.Of, p.Split.Test)); err != nil {
		return err
	}
	spread(o.unseen, p.Split.Test, e.scores)
	if ungated := o.Test; ungated != nil {
		o.Funnel = e.funnel(indices(len(p.Split.Test)))
		o.Funnel.UngatedPRAUC = ungated.PRAUC
		o.Test, err = p.scored(p.Split.Test, e.scores).evaluate(o.tested.Thresholds)
	}
	return err
}
