package training

import (
	"context"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/ports"
)

const (
	// portrayedRows is the most rows that are placed on the plane at a time.
	portrayedRows = 400
	// fittedNumbers bounds the work of fitting the plane, which is cubic.
	fittedNumbers = 300_000
)

// Portrait sets an augmenter's rows beside the real frauds, on the plane of the real
// ones' first two principal components.
type Portrait struct {
	// Explained is each component's share of the real frauds' variance.
	Explained  [2]float64
	Real, Made []metric.Point
	// Snapshots are the samples that the augmenter sent as it learned.
	Snapshots []Snapshot
	Traces    []Trace
}

// Snapshot is an augmenter's rows at one step.
type Snapshot struct {
	Step int
	Made []metric.Point
}

// Portray is [Frauds.Imitate], with a portrait of how it went.
func (f *Frauds) Portray(ctx context.Context, augmenter ports.Augmenter, count int, seed uint64, report func(fraud.Progress)) (*fraud.Table, *Portrait, error) {
	codec, order, err := f.order(count, seed)
	if err != nil {
		return nil, nil, err
	}
	genuine := order.Frauds
	plane := metric.FitPlane(genuine.Pick(spaced(genuine.N, max(fittedNumbers/genuine.Width, portrayedRows))))
	// An augmenter's rows are placed once they are valid, with flags rounded and the like.
	placeMade := func(made *fraud.Table) []metric.Point {
		return plane.Project(codec.Encode(made.Columns, spaced(made.N, portrayedRows)))
	}

	portrait := &Portrait{Explained: plane.Explained, Real: plane.Project(genuine.Pick(spaced(genuine.N, portrayedRows)))}
	var history []fraud.Progress
	rows, err := augmenter.Augment(ctx, order, func(step fraud.Progress) {
		if step.Sample.N > 0 {
			portrait.Snapshots = append(portrait.Snapshots, Snapshot{Step: step.Step, Made: placeMade(codec.Decode(step.Sample))})
		}
		history = append(history, fraud.Progress{Step: step.Step, Figures: step.Figures})
		report(step)
	})
	if err != nil {
		return nil, nil, err
	}
	made := codec.Decode(rows)
	portrait.Made, portrait.Traces = placeMade(made), Traces(history)
	return made, portrait, nil
}

// spaced returns at most limit of the indices below n.
func spaced(n, limit int) []int { return metric.Thin(indices(n), limit) }
