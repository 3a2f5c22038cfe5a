// Package gan is an augmenter that trains a generative adversarial network on the
// frauds, and has its generator make new ones.
package gan

import (
	"context"
	"math/rand/v2"

	"github.com/fraudd/fraudd/plugins/sdk"
)

// The plugin's name and version.
const (
	Name    = "gan"
	Version = "0.1.0"
)

const (
	// shortestEpoch is in steps. A few hundred frauds are all seen within a dozen.
	shortestEpoch = 150
	// snapshotEvery is in epochs.
	snapshotEvery = 10
)

// GAN is the plugin. It implements [sdk.Augmenter] and [sdk.Validator].
type GAN struct{ Settings }

// New returns the plugin with its default settings.
func New() *GAN { return &GAN{defaults()} }

// Augment trains a generator on the frauds, and returns rows that it makes.
func (a *GAN) Augment(ctx context.Context, order sdk.Order, report func(sdk.Progress)) (sdk.Rows, error) {
	random := rand.New(rand.NewPCG(order.Seed, 0))
	frauds, units := standardise(order.Frauds, a.Marginals)
	t := newTrainer(a.Settings, frauds, random)
	p := newPress(t.generator(), units)

	length := max((frauds.N+a.BatchSize-1)/a.BatchSize, shortestEpoch)
	epochs := (a.Steps + length - 1) / length
	for epoch := 1; epoch <= epochs; epoch++ {
		figures, err := t.play(ctx, min(epoch*length, a.Steps))
		if err != nil {
			return sdk.Rows{}, err
		}
		progress := sdk.Progress{Step: epoch, Steps: epochs, Figures: figures}
		if epoch%snapshotEvery == 0 || epoch == epochs {
			progress.Sample = p.snapshot(order.Seed)
		}
		report(progress)
	}
	return p.print(order.Count, random), nil
}
