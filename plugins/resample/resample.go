// Package resample has the augmenters that learn nothing: SMOTE and duplication.
package resample

import (
	"context"
	"math/rand/v2"

	"github.com/fraudd/fraudd/plugins/sdk"
)

// The plugins' names and version.
const (
	RandomName = "random"
	SMOTEName  = "smote"
	Version    = "0.1.0"
)

// Random copies frauds, drawn with replacement. It has no settings.
type Random struct{}

// Augment implements [sdk.Augmenter].
func (*Random) Augment(_ context.Context, order sdk.Order, _ func(sdk.Progress)) (sdk.Rows, error) {
	random, made := rand.New(rand.NewPCG(order.Seed, 0)), order.NewRows()
	for i := range made.N {
		copy(made.Row(i), order.Frauds.Row(random.IntN(order.Frauds.N)))
	}
	return made, nil
}
