package scoring

import (
	"context"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// zeroing gives a plugin 0 for each missing number. One that was not trained may make
// nothing of the gaps that the search for reasons leaves.
type zeroing struct{ ports.Scorer }

func (z zeroing) Score(ctx context.Context, rows fraud.Rows, out fraud.Scores) error {
	rows.Numbers = slices.Clone(rows.Numbers)
	for i, x := range rows.Numbers {
		if fraud.IsMissing(x) {
			rows.Numbers[i] = 0
		}
	}
	return z.Scorer.Score(ctx, rows, out)
}

// twoSteps gives a review class to a blend that knows of none. It blends the stages'
// probabilities of fraud, and then those of review or fraud.
type twoSteps struct {
	ports.Scorer
	layout fraud.Layout
}

func (t twoSteps) Layout() fraud.Layout { return t.layout }

func (t twoSteps) Score(ctx context.Context, rows fraud.Rows, out fraud.Scores) error {
	// Each row is two of the blend's, one after the other.
	stages := rows.Width / 2
	tails := fraud.Rows{N: 2 * rows.N, Width: stages, Numbers: slices.Clone(rows.Numbers)}
	for i := range rows.N {
		for k, p := range tails.Row(2 * i) {
			tails.Row(2*i + 1)[k] = min(tails.At(2*i+1, k)+p, 1)
		}
	}
	blended := fraud.NewScores(tails.N, len(fraud.TwoClasses()))
	if err := t.Scorer.Score(ctx, tails, blended); err != nil {
		return err
	}
	for i := range rows.N {
		p := blended.Fraud(2 * i)
		concern := max(blended.Fraud(2*i+1), p)
		copy(out.Row(i), []float32{1 - concern, concern - p, p})
	}
	return nil
}
