// Package boost is histogram gradient boosting on the cross-entropy.
package boost

import (
	"context"
	"math"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/trees/internal/forest"
)

// Recipe is the settings of a training.
type Recipe struct {
	// Trees counts the rounds. With 0, training stops when the validation loss does.
	Trees int `json:"trees"`
	// Depth is the most splits from a root to a leaf.
	Depth int `json:"depth"`
	// LearningRate shrinks each leaf.
	LearningRate float64 `json:"learning_rate"`
	// L2 is added to each leaf's hessian.
	L2 float64 `json:"l2"`
	// RowShare is the least chance that a row has of being in a tree's sample.
	RowShare float64 `json:"row_share"`
	// ColumnShare is the share of the inputs that each tree may use.
	ColumnShare float64 `json:"column_share"`
	// Cuts is the most that a split tries in each input.
	Cuts int `json:"cuts"`
}

// mostRounds bounds a training that stops by itself, and so the cost of scoring. Data
// that is still teaching after steadyRounds has little noise and far to go, so from there
// the learning rate grows with the square of the round.
const steadyRounds, mostRounds = 250, 1000

// Train returns a sum of trees for each class. The recipe must be valid, and the job
// must have an input.
//
// Every row counts once, whatever the job's LegitWeight. Subsampling a class only moves
// the log-odds by a constant, which the host's calibration puts back, while weights
// would make the few hard legitimate rows louder and the trees noisier.
func Train(ctx context.Context, recipe Recipe, job fraud.Job, report func(fraud.Progress)) ([]forest.Sum, error) {
	classes := len(job.Layout.Classes)
	d := &data{
		columns: newColumns(job.Train, classes, job.Validation.Rows),
		labels:  slices.Concat(job.Train.Labels, job.Validation.Labels),
		classes: classes, seed: job.Seed,
	}
	rows := make([]int32, len(d.labels))
	for i := range rows {
		rows[i] = int32(i)
	}
	train, validation := rows[:job.Train.Rows.N], rows[job.Train.Rows.N:]

	t := training{hurries: recipe.Trees == 0, report: report, progress: fraud.Progress{Steps: mostRounds}}
	switch {
	case recipe.Trees > 0:
		t.progress.Steps = recipe.Trees
	case !slices.Contains(d.count(validation), 0):
		return t.run(ctx, newBooster(recipe, d, train, validation))
	default:
		// These rows cannot say when to stop, so a rehearsal on most of the training rows does.
		t.progress.Steps *= 2
		most, rest := d.holdOut(train)
		sums, err := t.run(ctx, newBooster(recipe, d, most, rest))
		if err != nil {
			return nil, err
		}
		recipe.Trees = len(sums[1].Trees)
	}
	return t.run(ctx, newBooster(recipe, d, train, validation))
}

// data is a job's training rows and then its validation rows.
type data struct {
	columns []column
	labels  []int32
	classes int
	seed    uint64
}

func (d *data) count(rows []int32) []int {
	counts := make([]int, d.classes)
	for _, row := range rows {
		counts[d.labels[row]]++
	}
	return counts
}

// holdOut sets aside a fifth of each class, and never its only row.
func (d *data) holdOut(rows []int32) (most, rest []int32) {
	left := d.count(rows)
	for _, row := range rows {
		side := &most
		if left[d.labels[row]]%5 == 2 {
			side = &rest
		}
		left[d.labels[row]]--
		*side = append(*side, row)
	}
	return most, rest
}

type training struct {
	hurries  bool
	report   func(fraud.Progress)
	progress fraud.Progress
}

// run boosts for the recipe's rounds. If it names none, run keeps those up to the lowest
// validation loss.
func (t *training) run(ctx context.Context, b *booster) ([]forest.Sum, error) {
	// Smaller steps need more rounds to show that they lead nowhere.
	rate, patience := b.LearningRate, 5/b.LearningRate
	rounds, stopsEarly := b.Trees, b.Trees == 0
	if stopsEarly {
		rounds = mostRounds
	}
	var best []forest.Sum
	lowest, waited := math.Inf(1), 0.0
	for round := 1; round <= rounds && waited < patience; round++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if haste := float64(round) / steadyRounds; t.hurries && haste > 1 {
			b.LearningRate = min(rate*haste*haste, 1)
		}
		b.round()
		t.progress.Step++
		t.progress.Figures = map[string]float64{"loss": b.loss(b.learned)}
		var loss float64
		if len(b.checked) > 0 {
			loss = b.loss(b.checked)
			t.progress.Figures["validation_loss"] = loss
		}
		t.report(t.progress)

		if waited++; !stopsEarly || loss < lowest {
			best, lowest, waited = slices.Clone(b.sums), loss, 0
		}
	}
	return best, nil
}
