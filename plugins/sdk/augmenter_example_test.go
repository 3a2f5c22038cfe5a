package sdk_test

import (
	"context"
	"math/rand/v2"

	"github.com/fraudd/fraudd/plugins/sdk"
)

type jitter struct {
	Spread float64 `json:"spread"`
}

func (j *jitter) Augment(_ context.Context, order sdk.Order, _ func(sdk.Progress)) (sdk.Rows, error) {
	random, made := rand.New(rand.NewPCG(order.Seed, 0)), order.NewRows()
	for i := range made.Len() {
		for k, x := range order.Frauds.Row(random.IntN(order.Frauds.Len())) {
			made.Row(i)[k] = x * float32(1+j.Spread*random.NormFloat64())
		}
	}
	return made, nil
}

// A whole augmenter, with this as its main function.
func ExampleServeAugmenter() { sdk.ServeAugmenter("jitter", "0.1.0", &jitter{Spread: 0.05}) }
