package rulelearner

import (
	"context"

	"github.com/fraudd/fraudd/plugins/internal/classifier"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// MLP is the hybrid's network with no rules. It implements [sdk.Trainer] and [sdk.Validator].
type MLP struct {
	Network
	classifier.Scorer
}

// NewMLP returns the baseline with its default settings.
func NewMLP() *MLP { return &MLP{Network: defaultNetwork()} }

// Train fits the network to the job's training rows.
func (m *MLP) Train(ctx context.Context, job sdk.Job, report func(sdk.Progress)) (sdk.Fit, error) {
	return train(ctx, m.Network, nil, job, report)
}

// Load makes m score with a fit.
func (m *MLP) Load(fit sdk.Fit) error { return m.Restore(MLPName, fit, classifier.DenseBlueprint) }
