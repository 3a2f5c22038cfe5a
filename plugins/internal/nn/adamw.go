package nn

import (
	"math"

	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

// AdamW is Adam with decoupled weight decay (Loshchilov and Hutter, 2019).
type AdamW struct {
	// Beta1 and Beta2 are how much of the running mean of the gradient, and of its
	// square, each step keeps.
	Beta1, Beta2 float64

	params         []Param
	means, squares []Matrix
	// seen1 and seen2 are 1 − β₁ᵗ and 1 − β₂ᵗ, the share of each running mean that
	// is no longer the 0 it began as.
	seen1, seen2 float64
}

// NewAdamW returns an optimiser for params.
func NewAdamW(params []Param) *AdamW {
	a := &AdamW{Beta1: 0.9, Beta2: 0.99, params: params}
	for _, p := range params {
		a.means = append(a.means, kernel.NewMatrix(p.Value.Rows(), p.Value.Cols()))
		a.squares = append(a.squares, kernel.NewMatrix(p.Value.Rows(), p.Value.Cols()))
	}
	return a
}

// Step moves every parameter against its gradient, and takes the share
// rate·weightDecay from those that decay.
func (a *AdamW) Step(rate, weightDecay float64) {
	const epsilon = 1e-8
	a.seen1 += (1 - a.Beta1) * (1 - a.seen1)
	a.seen2 += (1 - a.Beta2) * (1 - a.seen2)
	// Both bias corrections fold into the rate and epsilon.
	root := math.Sqrt(a.seen2)
	step := kernel.AdamStep{
		Beta1:   float32(a.Beta1),
		Beta2:   float32(a.Beta2),
		Rate:    float32(rate * root / a.seen1),
		Epsilon: float32(epsilon * root),
	}
	for i, p := range a.params {
		step.Keep = 1
		if p.Decays {
			step.Keep = float32(1 - rate*weightDecay)
		}
		kernel.AdamW(p.Value, p.Grad, a.means[i], a.squares[i], step)
	}
}
