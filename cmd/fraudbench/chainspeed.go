package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/core/training"
	"github.com/fraudd/fraudd/plugins/ensemble"
	"github.com/fraudd/fraudd/ports"
)

// chainSpeed scores as many rows as the whole ULB file has, drawn from the test rows at
// its true rate of fraud, through running plugins.
func (l *lab) chainSpeed(ctx context.Context, seed uint64) error {
	p, err := l.plan(ctx, ulb, seed)
	if err != nil {
		return err
	}
	rows := atTrueRate(p)
	fmt.Println("| Each row of a large batch | The chain | Against | Its figure | The chain is faster by |\n|---|---|---|---|---|")
	return l.eachChain(ctx, p, seed, func(title string, chain *scoring.Scorer) error { return l.timeChain(ctx, title, chain, rows) })
}

// eachChain trains and runs the default chain, for the subset's rate of fraud and for the true one.
func (l *lab) eachChain(ctx context.Context, p *training.Plan, seed uint64, use func(title string, chain *scoring.Scorer) error) error {
	for _, flags := range [][]string{nil, {"--legit-weight", ulbLegitWeight}} {
		if _, err := l.trainAsPlanned(ctx, ulb, p, seed, flags); err != nil {
			return err
		}
		var service scoring.Service
		chain, err := l.start(ctx, ensemble.Name, &service)
		if err == nil {
			err = use(strings.Join(append([]string{"`fraudd train"}, flags...), " ")+"`", chain)
		}
		if err := errors.Join(err, service.Close()); err != nil {
			return err
		}
	}
	return nil
}

func atTrueRate(p *training.Plan) fraud.Rows {
	const frauds = 492
	var byClass [2][]int
	for _, row := range p.Split.Test {
		byClass[p.Labels.Of[row]] = append(byClass[p.Labels.Of[row]], row)
	}
	random := rand.New(rand.NewPCG(1, 1))
	drawn := random.Perm(wholeULB)
	for i, place := range drawn {
		from := byClass[0]
		if place < frauds {
			from = byClass[1]
		}
		drawn[i] = from[random.IntN(len(from))]
	}
	return p.Rows.Pick(drawn)
}

func (l *lab) timeChain(ctx context.Context, title string, chain *scoring.Scorer, rows fraud.Rows) error {
	var times [2]float64
	for i, scorer := range []*scoring.Scorer{chain, chain.Ungated()} {
		var err error
		if times[i], err = l.timeBatches(ctx, scorer, rows); err != nil {
			return err
		}
	}
	stages := chain.Stages()
	settled := 1 - float64(stages[len(stages)-1].Rows)/float64(stages[0].Rows)
	printTimes(fmt.Sprintf("%s, whose gate settles %.1f%%", title, 100*settled), times[0], "every stage on every row", times[1])
	return nil
}

// timeBatches returns the seconds of each row, in the largest calls that a scorer takes.
func (l *lab) timeBatches(ctx context.Context, scorer *scoring.Scorer, rows fraud.Rows) (float64, error) {
	whole, err := l.quickestRun(func() (err error) {
		for from := 0; from < rows.N && err == nil; from += scoring.MaxRows {
			_, _, err = scorer.Probabilities(ctx, rows.Slice(from, min(from+scoring.MaxRows, rows.N)))
		}
		return err
	})
	return whole / float64(rows.N), err
}

// chainAgainstTrees times the default chain through its plugins, against XGBoost in process. That
// is given the better of its two models' figures each time.
func (l *lab) chainAgainstTrees(ctx context.Context) error {
	p, err := l.plan(ctx, ulb, firstSeed)
	if err != nil {
		return err
	}
	detection, err := l.xgboost(ctx, p)
	if err != nil {
		return err
	}
	rows := atTrueRate(p)
	if err := share(l, "drawn.f32", rows.Numbers); err != nil {
		return err
	}
	theirs, err := l.figures(ctx, "xgboost_calls.py", l.peerSeconds())
	if err != nil {
		return err
	}
	peer := fmt.Sprintf("XGBoost in process, PR-AUC %.3f", max(detection["tuned_pr_auc"], detection["default_pr_auc"]))

	ctx = context.WithoutCancel(ctx) // as in the daemon
	return l.eachChain(ctx, p, firstSeed, func(title string, chain *scoring.Scorer) error {
		test := p.Job(p.Split.Test, nil).Train
		scores, _, err := chain.Probabilities(ctx, test.Rows)
		if err != nil {
			return err
		}
		outcomes := make([]metric.Outcome, test.Rows.N)
		for i := range outcomes {
			outcomes[i] = metric.Outcome{Score: scores.Fraud(i), Positive: test.Labels[i] == 1, Weight: 1}
		}
		title = fmt.Sprintf("the chain of %s, PR-AUC %.3f", title, metric.Rank(outcomes).PRAUC())

		one, err := l.fastest(func(call int) error {
			_, _, err := chain.Probabilities(ctx, rows.Slice(call%rows.N, call%rows.N+1))
			return err
		})
		if err != nil {
			return err
		}
		printTimes("One row, "+title, one, peer, theirs["one"])
		each, err := l.timeBatches(ctx, chain, rows)
		if err == nil {
			printTimes("Each row of a batch, that chain", each, peer, theirs["batch"])
		}
		return err
	})
}

// start runs a built-in plugin with the model that the lab last trained, and any stages
// that it has. It adds each to service, for closing.
func (l *lab) start(ctx context.Context, name string, service *scoring.Service) (*scoring.Scorer, error) {
	model, err := l.model("model", name)
	if err != nil {
		return nil, err
	}
	port, err := l.builtIn(name, model.Settings).Load(ctx, model.Fit())
	if err != nil {
		return nil, err
	}
	scorer := scoring.NewScorer(name, port, model)
	service.Scorers = append(service.Scorers, scorer)
	blend, isEnsemble := port.(ports.Ensemble)
	if !isEnsemble {
		return scorer, nil
	}
	var stages []*scoring.Scorer
	for _, name := range blend.Chain().Stages() {
		stage, err := l.start(ctx, name, service)
		if err != nil {
			return nil, err
		}
		stages = append(stages, stage)
	}
	return scoring.NewChain(name, port, model, blend.Chain(), stages)
}
