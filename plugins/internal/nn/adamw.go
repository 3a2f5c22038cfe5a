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
	// WeightDecay times the learning rate is the share of a weight that a step takes away.
	WeightDecay float64

	params         []Param
	means, squares []Matrix
	// unseen1 and unseen2 are β₁ᵗ and β₂ᵗ, the share of each mean that is still the 0 it began as.
	unseen1, unseen2 float64
}

// NewAdamW returns an optimiser for params.
func NewAdamW(params []Param, weightDecay float64) *AdamW {
	a := &AdamW{Beta1: 0.9, Beta2: 0.99, WeightDecay: weightDecay, params: params, unseen1: 1, unseen2: 1}
	for _, p := range params {
		a.means = append(a.means, kernel.NewMatrix(p.Value.Rows(), p.Value.Cols()))
		a.squares = append(a.squares, kernel.NewMatrix(p.Value.Rows(), p.Value.Cols()))
	}
	return a
}

// Step moves every parameter against its gradient.
func (a *AdamW) Step(rate float64) {
	const epsilon = 1e-8
	a.unseen1 *= a.Beta1
	a.unseen2 *= a.Beta2
	// Both bias corrections fold into the rate and epsilon.
	root := math.Sqrt(1 - a.unseen2)
	step := kernel.AdamStep{
		Beta1:   float32(a.Beta1),
		Beta2:   float32(a.Beta2),
		Rate:    float32(rate * root / (1 - a.unseen1)),
		Epsilon: float32(epsilon * root),
	}
	for i, p := range a.params {
		step.Keep = 1
		if p.Decays {
			step.Keep = float32(1 - rate*a.WeightDecay)
		}
		kernel.AdamW(p.Value, p.Grad, a.means[i], a.squares[i], step)
	}
}
