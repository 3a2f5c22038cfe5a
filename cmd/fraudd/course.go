package main

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/fraudd/fraudd/adapters/htmlreport"
	"github.com/fraudd/fraudd/adapters/pluginhost"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/training"
)

// course is all the training that one seed takes.
type course struct {
	*app
	trainees []*trainee
	// augmenter is nil, or makes newRows frauds for each training.
	augmenter *pluginhost.Plugin
	newRows   int
}

// run returns each trainee's outcome. With an augmenter, each is trained once more
// without the new frauds, to compare. studied is as for [course.teach].
func (c course) run(ctx context.Context, plain *training.Plan, track training.Tracker, studied bool) ([]*training.Outcome, error) {
	if c.augmenter == nil {
		return c.teach(ctx, plain, track, studied)
	}
	augmented, err := plain.Augmented(ctx, c.augmenter, c.newRows, track())
	if err != nil {
		return nil, c.AugmenterProblems(c.Augmenter, err)
	}
	outcomes, err := c.teach(ctx, augmented.Plan, track, studied)
	if err != nil {
		return nil, err
	}
	var without []*training.Outcome
	if outcomes[0].Test != nil {
		if without, err = c.teach(ctx, plain, track, false); err != nil {
			return nil, err
		}
	}
	for i, outcome := range outcomes {
		if outcome.Augmentation = (&training.Augmentation{Augmenter: c.Augmenter, Rows: c.newRows, Portrait: augmented.Portrait}); without != nil {
			outcome.Augmentation.TestWithout = without[i].Test
		}
	}
	return outcomes, nil
}

// pieces counts those that run tracks.
func (c course) pieces() int {
	if c.augmenter != nil {
		return 1 + 2*len(c.trainees)
	}
	return len(c.trainees)
}

// repeat runs the course with n seeds, from the plan's on. It returns the outcomes of
// the first, with how all of them compare.
func (c course) repeat(ctx context.Context, first *training.Plan, n int) ([]*training.Outcome, error) {
	title := "training " + c.trainees[len(c.trainees)-1].Name
	if n > 1 {
		if err := first.CheckTestable(); err != nil {
			return nil, fmt.Errorf("--seeds: %w", err)
		}
		title += fmt.Sprintf(" with %d seeds", n)
	}
	advance, stop := c.track(title)
	defer stop()
	track := training.AddUp(n*c.pieces(), advance)
	if n == 1 {
		return c.run(ctx, first, track, true)
	}

	bySeed := make([][]*training.Outcome, n)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(runtime.GOMAXPROCS(0)/first.Trainings()/len(c.trainees), 1))
	for i := range n {
		group.Go(func() (err error) {
			plan := first
			if i > 0 {
				plan, err = first.Again(uint64(i))
			}
			if err == nil {
				bySeed[i], err = c.run(ctx, plan, track, i == 0)
			}
			if err != nil && i > 0 {
				return fmt.Errorf("with --seed %d: %w", first.Seed()+uint64(i), err)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for k, outcome := range bySeed[0] {
		var each []*training.Outcome
		for _, outcomes := range bySeed {
			each = append(each, outcomes[k])
		}
		outcome.Seeds = training.SumUp(each)
	}
	return bySeed[0], nil
}

// subject is the index of the trainee that the report is about: the policy's scorer, or else the last.
func (c course) subject() int {
	if i := slices.IndexFunc(c.trainees, func(t *trainee) bool { return t.Name == c.Policy.Scorer }); i >= 0 {
		return i
	}
	return len(c.trainees) - 1
}

// cards describes the subject, the other trainees, and the stages that did not learn.
func (c course) cards(outcomes []*training.Outcome) (cards []htmlreport.Card) {
	for i, t := range c.trainees {
		model, at := outcomes[i].Model, len(cards)
		if i == c.subject() {
			at = 0
		}
		cards = slices.Insert(cards, at, htmlreport.Card{Name: t.Name, Plugin: t.Plugin, Model: model, Digest: model.Digest()})
		for _, stage := range t.stages {
			if !learns(stage) && !slices.ContainsFunc(cards, func(c htmlreport.Card) bool { return c.Name == stage.Name }) {
				cards = append(cards, htmlreport.Card{Name: stage.Name, Plugin: stage.Plugin, Digest: model.Routing.Digests[stage.Name]})
			}
		}
	}
	return cards
}

// page draws the outcome of each trainee, and measures any augmenter to do so.
func (c course) page(path string, plan *training.Plan, outcomes []*training.Outcome) ([]byte, error) {
	about := htmlreport.About{Data: dataName(path), Mode: c.Policy.Mode, Cards: c.cards(outcomes)}
	var scorers []htmlreport.Scorer
	for i, t := range c.trainees {
		scorers = append(scorers, htmlreport.Scorer{Name: t.Name, Outcome: outcomes[i]})
	}
	if c.augmenter == nil {
		return htmlreport.Training(about, plan, scorers, nil)
	}
	ctx := c.cmd.Context()
	advance, stop := c.track("measuring the new frauds")
	trial, err := plan.Try(ctx, c.augmenter, func(p fraud.Progress) { advance(p.Share()) })
	// The models are sound without this fit, so its failure must not cost them.
	if stop(); err != nil && ctx.Err() == nil {
		c.cmd.PrintErrf("the likeness of the new frauds was not measured: %v\n", err)
	}
	augmenter := &htmlreport.Augmenter{Name: c.Augmenter, Rows: c.newRows, Portrait: outcomes[0].Augmentation.Portrait, Trial: trial}
	return htmlreport.Training(about, plan, scorers, augmenter)
}
