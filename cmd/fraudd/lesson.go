package main

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/core/training"
)

// lesson trains each of a course's trainees once, on one plan.
type lesson struct {
	course
	plan     *training.Plan
	outcomes []*training.Outcome
	// stages holds those that an ensemble has needed so far.
	stages map[*trainee]*training.Stage
}

// teach returns each trainee's outcome. They train side by side, and then the ensembles in turn.
// If studied is set, the outcome of the report's subject gets its study.
func (c course) teach(ctx context.Context, plan *training.Plan, track training.Tracker, studied bool) ([]*training.Outcome, error) {
	l := lesson{course: c, plan: plan, outcomes: make([]*training.Outcome, len(c.trainees)), stages: make(map[*trainee]*training.Stage)}
	defer l.close()
	// A stage that cannot score this data is found out before the long work.
	for _, t := range c.trainees {
		for _, stage := range t.stages {
			if !learns(stage) {
				if _, err := l.stage(ctx, stage); err != nil {
					return nil, err
				}
			}
		}
	}

	group, together := errgroup.WithContext(ctx)
	group.SetLimit(max(runtime.GOMAXPROCS(0)/plan.Trainings(), 1))
	for i, t := range c.trainees {
		if t.chain == nil {
			group.Go(func() error { return l.train(together, i, track()) })
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, t := range c.trainees {
		if t.chain != nil {
			if err := l.train(ctx, i, track()); err != nil {
				return nil, err
			}
		}
	}
	if studied {
		return l.outcomes, l.study(ctx)
	}
	return l.outcomes, nil
}

// study looks into the report's subject, if it was tested, while its stages still run.
func (l lesson) study(ctx context.Context) error {
	subject := l.subject()
	outcome := l.outcomes[subject]
	if outcome.Test == nil {
		return nil
	}
	stage, err := l.stage(ctx, l.trainees[subject])
	if err != nil {
		return err
	}
	var known []training.Peer
	for i, t := range l.trainees {
		known = append(known, training.Peer{Name: t.Name, Report: l.outcomes[i].Test})
	}
	outcome.Study, err = l.plan.Study(ctx, stage, known)
	return l.makeDoWith(outcome.Study, err)
}

func (l lesson) train(ctx context.Context, i int, advance func(float64)) error {
	t := l.trainees[i]
	stages, err := l.stagesOf(ctx, t)
	if err != nil {
		return err
	}
	l.outcomes[i], err = fit(ctx, t, l.plan, stages, advance)
	return l.ScorerProblems(t.Name, err).Err()
}

func (l lesson) stagesOf(ctx context.Context, t *trainee) (stages []*training.Stage, err error) {
	stages = make([]*training.Stage, len(t.stages))
	for k := 0; k < len(stages) && err == nil; k++ {
		stages[k], err = l.stage(ctx, t.stages[k])
	}
	return stages, err
}

// stage starts a scorer as a stage, unless it is running already.
func (l lesson) stage(ctx context.Context, t *trainee) (*training.Stage, error) {
	if stage, running := l.stages[t]; running {
		return stage, nil
	}
	below, err := l.stagesOf(ctx, t)
	if err != nil {
		return nil, err
	}
	var stage *training.Stage
	if learns(t) {
		stage, err = l.outcomes[slices.Index(l.trainees, t)].Stage(ctx, t.Name, t.opened.plugin, below)
	} else {
		service, failure := l.service([]config.Scorer{t.Scorer})
		if failure != nil {
			return nil, failure
		}
		if stage, err = l.plan.AsStage(ctx, service.Scorers[0]); err != nil {
			_ = service.Close()
		}
	}
	if err != nil {
		return nil, l.ScorerProblems(t.Name, err)
	}
	l.stages[t] = stage
	return stage, nil
}

func (l lesson) close() {
	for _, stage := range l.stages {
		_ = stage.Close() // its scores have been taken
	}
}
