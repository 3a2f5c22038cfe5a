package training

import (
	"context"
	"errors"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/rule"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/ports"
)

// When the validation rows hold fewer than enoughFrauds, calibration and
// thresholds also draw on the training rows, each scored by a model that was
// trained without its fold.
const (
	enoughFrauds = 200
	mostFolds    = 5
)

// Outcome is a trained model, with how it did.
type Outcome struct {
	// Model lacks only the plugin's name, version and settings.
	Model *scoring.Model
	// Folds is how many out-of-fold models were trained, or 0.
	Folds int
	// Test is the result on the test rows, before any refit. It is nil if they are
	// none, or all of one class.
	Test *Report
	// Rules are those of the model that was tested, if it has any.
	Rules *rule.Book
	// History is what the trainer reported of the model that was tested.
	History []fraud.Progress
	// Seeds is nil unless more than one was tried.
	Seeds *Seeds
	// Augmentation is for the caller to set, if the plan was [Plan.Augmented].
	Augmentation *Augmentation
	// Funnel is that of the test rows, if the scorer is an ensemble that was tested.
	Funnel *Funnel
	// Study is for the caller to set, from [Plan.Study].
	Study *Study

	tested *scoring.Model
	// unseen is as in a [Stage], and chain is nil unless the scorer is an ensemble.
	unseen fraud.Scores
	chain  *fraud.Chain
}

// run is one training of a model, and the rows that it then scores.
type run struct {
	train, validation []int
	heldOut           []int

	fit     fraud.Fit
	history []fraud.Progress
	scores  fraud.Scores
	book    *rule.Book
}

// Fit trains, calibrates and tests one model. It calls progress, from one goroutine
// at a time, with the share of the work that is done.
func (p *Plan) Fit(ctx context.Context, trainer ports.Trainer, progress func(done float64)) (*Outcome, error) {
	o, err := p.fit(ctx, trainer, progress)
	if err == nil {
		o.Model.Baseline = p.baseline(o.unseen, o.tested.Calibration)
	}
	return o, err
}

func (p *Plan) fit(ctx context.Context, trainer ports.Trainer, progress func(done float64)) (*Outcome, error) {
	runs, outOfFold := p.runs()
	main, final := runs[0], runs[0]
	if p.origin.Refit {
		final = runs[len(runs)-1]
	}
	err := sideBySide(ctx, len(runs), progress, func(ctx context.Context, i int, report func(fraud.Progress)) (err error) {
		r := runs[i]
		record := func(step fraud.Progress) {
			r.history = append(r.history, step)
			report(step)
		}
		if r.fit, err = trainer.Train(ctx, p.withMade(p.Job(r.train, r.validation), i), record); err != nil {
			return err
		}
		return p.try(ctx, trainer, r, r == main || r == final)
	})
	if err != nil {
		return nil, err
	}

	o := &Outcome{Folds: len(outOfFold), Rules: main.book, History: main.history, tested: p.model(main), unseen: fraud.NewScores(p.Rows.N, main.scores.Classes)}
	for _, r := range runs[:1+len(outOfFold)] {
		spread(o.unseen, r.heldOut, r.scores)
	}
	rows := p.heldOut()
	switch heldOut := p.scored(rows, o.unseen.Pick(rows)); {
	case p.origin.Unlabelled:
		o.tested.Calibration, o.tested.Thresholds = leaveUncalibrated(heldOut.scores)
	case p.Schema.Classes.AboutFraud():
		o.tested.Calibration = heldOut.calibrate()
		o.tested.Thresholds = heldOut.thresholds()
	}
	if o.Model = o.tested; final != main {
		o.Model = p.model(final)
		o.Model.Calibration, o.Model.Thresholds = o.tested.Calibration, o.tested.Thresholds
	}

	test := o.unseen.Pick(p.Split.Test)
	o.tested.Calibration.Apply(test)
	if o.Test, err = p.scored(p.Split.Test, test).evaluate(o.tested.Thresholds); err != nil && !errors.Is(err, errOneClass) {
		return nil, err
	}
	return o, nil
}

func (p *Plan) model(r *run) *scoring.Model {
	return &scoring.Model{Schema: p.Schema, Tensors: r.fit.Tensors, Parameters: r.fit.Parameters, Rules: r.book, Origin: p.origin}
}

// heldOut returns the rows, other than the test's, that some run scores without having
// learned from them. Calibration, thresholds, blends and gates are fitted on these.
func (p *Plan) heldOut() []int {
	rows := slices.Clone(p.Split.Validation)
	for _, r := range p.foldRuns() {
		rows = append(rows, r.heldOut...)
	}
	return rows
}

// Trainings counts the models that Fit trains side by side.
func (p *Plan) Trainings() int {
	runs, _ := p.runs()
	return len(runs)
}

// runs returns the main run, then those for out-of-fold scores, then any refit.
func (p *Plan) runs() (all, outOfFold []*run) {
	main := &run{train: p.Split.Train, validation: p.Split.Validation, heldOut: slices.Concat(p.Split.Validation, p.Split.Test)}
	outOfFold = p.foldRuns()
	all = append([]*run{main}, outOfFold...)
	if p.origin.Refit {
		all = append(all, &run{train: p.Split.learned(true)})
	}
	return all, outOfFold
}

// foldRuns returns the runs for out-of-fold scores, or none if they are not needed.
func (p *Plan) foldRuns() []*run {
	if !p.Schema.Classes.AboutFraud() || slices.Min(countClasses(p.Split.Validation, p.Labels)) >= enoughFrauds {
		return nil
	}
	runs := make([]*run, min(mostFolds, slices.Min(countClasses(p.Split.Train, p.Labels))))
	for k := range runs {
		runs[k] = &run{validation: p.Split.Validation}
	}
	for i, fold := range folds(p.Split.Train, p.Labels, len(runs)) {
		for k, r := range runs {
			if row := p.Split.Train[i]; k == fold {
				r.heldOut = append(r.heldOut, row)
			} else {
				r.train = append(r.train, row)
			}
		}
	}
	return runs
}

// try loads a run's fit as a daemon would, so a fit that cannot be served fails now.
// It scores the held-out rows and, for a run whose model matters, measures any rules.
func (p *Plan) try(ctx context.Context, trainer ports.Trainer, r *run, matters bool) error {
	scorer, err := trainer.Load(ctx, r.fit)
	if err != nil {
		return err
	}
	r.scores = fraud.NewScores(len(r.heldOut), len(r.fit.Layout.Classes))
	if len(r.heldOut) > 0 {
		err = scorer.Score(ctx, p.Rows.Pick(r.heldOut), r.scores)
	}
	if err == nil && matters && r.fit.Rules != nil {
		r.book, err = p.book(ctx, r, scorer)
	}
	return errors.Join(err, scorer.Close())
}

func (p *Plan) scored(rows []int, scores fraud.Scores) scored {
	return newScored(scores, rows, p.Labels, p.history, p.origin.LegitWeight)
}
