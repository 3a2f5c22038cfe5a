// Command my-plugin is a fraudd augmenter: each new fraud is a real one, moved part of the way to another.
package main

import (
	"context"
	"math/rand/v2"

	"github.com/fraudd/fraudd/plugins/sdk"
)

// blend's fields are the plugin's settings.
type blend struct {
	// Reach is the most of the way that a fraud is moved.
	Reach float32 `json:"reach"`
}

func (b *blend) Augment(_ context.Context, order sdk.Order, _ func(sdk.Progress)) (sdk.Rows, error) {
	random, made := rand.New(rand.NewPCG(order.Seed, 0)), order.NewRows()
	pick := func() []float32 { return order.Frauds.Row(random.IntN(order.Frauds.Len())) }
	for i := range made.Len() {
		from, to, share := pick(), pick(), b.Reach*random.Float32()
		for j := range from {
			made.Row(i)[j] = (1-share)*from[j] + share*to[j]
		}
	}
	return made, nil
}

func main() { sdk.ServeAugmenter("my-plugin", "0.1.0", &blend{Reach: 0.2}) }
