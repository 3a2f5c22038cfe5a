package training

import (
	"context"
	"fmt"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/ports"
)

// AugmentedPlan is a plan whose trainings also learn from new frauds.
type AugmentedPlan struct {
	*Plan
	// Portrait is of the rows that the tested model learns from.
	Portrait *Portrait
}

// Augmented returns a plan in which each training also learns from count new frauds.
// They are made from that training's own rows, so no row that it is validated,
// calibrated or tested on has a part in them. progress is as for [Plan.Fit].
func (p *Plan) Augmented(ctx context.Context, augmenter ports.Augmenter, count int, progress func(done float64)) (*AugmentedPlan, error) {
	runs, _ := p.runs()
	augmented := &AugmentedPlan{Plan: new(*p)}
	augmented.made = make([]fraud.Rows, len(runs))
	err := sideBySide(ctx, len(runs), progress, func(ctx context.Context, i int, report func(fraud.Progress)) error {
		frauds, err := fraudsAmong(runs[i].train, p.Labels, p.columns)
		if err != nil {
			return fmt.Errorf("in the training rows or a fold of them: %w", err)
		}
		var made *fraud.Table
		if i == 0 {
			made, augmented.Portrait, err = frauds.Portray(ctx, augmenter, count, p.origin.Seed, report)
		} else {
			made, err = frauds.Imitate(ctx, augmenter, count, p.origin.Seed, report)
		}
		if err != nil {
			return err
		}
		augmented.made[i], err = scoring.NewEncoder(p.Schema).Encode(made)
		return err
	})
	if err != nil {
		return nil, err
	}
	return augmented, nil
}

// Try is [Frauds.Try] for the frauds among the training rows.
func (p *Plan) Try(ctx context.Context, augmenter ports.Augmenter, report func(fraud.Progress)) (*Trial, error) {
	frauds, err := fraudsAmong(p.Split.Train, p.Labels, p.columns)
	if err != nil {
		return nil, err
	}
	return frauds.Try(ctx, augmenter, p.origin.Seed, report)
}

// withMade adds to a job's training rows those that were made for the run.
func (p *Plan) withMade(job fraud.Job, run int) fraud.Job {
	if p.made == nil {
		return job
	}
	made, train := p.made[run], &job.Train
	job.MadeRows = made.N
	train.Rows.N += made.N
	train.Rows.Numbers = append(train.Rows.Numbers, made.Numbers...)
	train.Labels = append(train.Labels, slices.Repeat([]int32{int32(len(p.Schema.Classes) - 1)}, made.N)...)
	return job
}

// inputColumns returns the columns that are inputs, in the inputs' order.
func inputColumns(columns []fraud.Column, inputs []scoring.Input) []fraud.Column {
	chosen := make([]fraud.Column, len(inputs))
	for i, in := range inputs {
		chosen[i] = columns[slices.IndexFunc(columns, func(c fraud.Column) bool { return c.Name == in.Name })]
	}
	return chosen
}
