// Package kestrel is KestrelNet: a dense network small enough to score a payment
// in nanoseconds. With 14 inputs and 3 classes it has 1,059 parameters.
package kestrel

import (
	"context"

	"github.com/fraudd/fraudd/plugins/internal/classifier"
	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// The plugin's name and version.
const (
	Name    = "kestrel"
	Version = "0.1.0"
)

// Net is the plugin. It implements [sdk.Trainer], [sdk.Sweepable] and [sdk.Validator].
type Net struct {
	Settings
	classifier.Scorer
}

// New returns the plugin with its default settings.
func New() *Net { return &Net{Settings: defaults()} }

// Grid varies the width and the restraints.
func (*Net) Grid() sdk.Grid {
	return sdk.Grid{"hidden": {"[32, 16]", "[64, 32]"}, "weight_decay": {"0.1", "0.3", "1"}, "input_noise": {"0.2", "0.4"}}
}

// Train fits a network to the job's training rows.
func (n *Net) Train(ctx context.Context, job sdk.Job, report func(sdk.Progress)) (sdk.Fit, error) {
	build := func(inputs, classes int) classifier.Network {
		return classifier.Dense(nn.NewMLP(inputs, n.Hidden, classes))
	}
	return classifier.Train(ctx, n.Recipe, build, job, report)
}

// Load makes n score with a fit. The layers' sizes come from the fit, not from the settings.
func (n *Net) Load(fit sdk.Fit) error { return n.Restore(Name, fit, classifier.DenseBlueprint) }
