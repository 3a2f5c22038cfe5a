package main

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/fraudd/fraudd/adapters/pluginhost"
	"github.com/fraudd/fraudd/core/training"
)

// course is all the training that one seed takes.
type course struct {
	*app
	trainees []trainee
	// augmenter is nil, or makes newRows frauds for each training.
	augmenter *pluginhost.Plugin
	newRows   int
}

// tracker shows the progress of one stage of work, as [app.track] does.
type tracker func(stage string) (advance func(share float64), stop func())

// run returns each trainee's outcome. With an augmenter, each is trained once more
// without the new frauds, to compare.
func (c course) run(ctx context.Context, plain *training.Plan, track tracker) ([]*training.Outcome, error) {
	plan := &training.AugmentedPlan{Plan: plain}
	if c.augmenter != nil {
		advance, stop := track("augmenting")
		var err error
		plan, err = plain.Augmented(ctx, c.augmenter, c.newRows, advance)
		if stop(); err != nil {
			return nil, c.AugmenterProblems(c.Augmenter, err)
		}
	}
	var outcomes []*training.Outcome
	for _, t := range c.trainees {
		outcome, err := t.fit(ctx, plan.Plan, track, "training "+t.Name)
		if err == nil && c.augmenter != nil {
			outcome.Augmentation = &training.Augmentation{Augmenter: c.Augmenter, Rows: c.newRows, Portrait: plan.Portrait}
			if outcome.Test != nil {
				var without *training.Outcome
				if without, err = t.fit(ctx, plain, track, "training "+t.Name+" without new rows"); err == nil {
					outcome.Augmentation.TestWithout = without.Test
				}
			}
		}
		if err != nil {
			return nil, c.ScorerProblems(t.Name, err)
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

// stages counts those that run tracks.
func (c course) stages() int {
	if c.augmenter != nil {
		return 1 + 2*len(c.trainees)
	}
	return len(c.trainees)
}

// repeat runs the course with n seeds, from the plan's on. It returns the outcomes of
// the first, with how all of them compare.
func (c course) repeat(ctx context.Context, first *training.Plan, n int) ([]*training.Outcome, error) {
	if n == 1 {
		return c.run(ctx, first, c.track)
	}
	if err := first.CheckTestable(); err != nil {
		return nil, fmt.Errorf("--seeds: %w", err)
	}
	advance, stop := c.track(fmt.Sprintf("training with %d seeds", n))
	defer stop()
	track := addUp(n*c.stages(), advance)

	bySeed := make([][]*training.Outcome, n)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(runtime.GOMAXPROCS(0)/first.Trainings(), 1))
	for i := range n {
		group.Go(func() (err error) {
			plan := first
			if i > 0 {
				plan, err = first.Again(uint64(i))
			}
			if err == nil {
				bySeed[i], err = c.run(ctx, plan, track)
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

// addUp returns a tracker that shows so many stages, which may overlap, as one.
func addUp(stages int, advance func(share float64)) tracker {
	var mu sync.Mutex
	var total float64
	return func(string) (func(float64), func()) {
		var done float64
		return func(share float64) {
			mu.Lock()
			defer mu.Unlock()
			total, done = total+share-done, share
			advance(total / float64(stages))
		}, func() {}
	}
}
