package nn

import "github.com/fraudd/fraudd/plugins/internal/nn/kernel"

// Average keeps one set of parameters at a running mean of another, over about the
// latest sixteenth of the updates. The mean sits in the middle of the valley that
// the steps bounce around in, so the learning rate never has to fall.
type Average struct {
	Mean, Of []Param

	updates int
}

// Update takes in the present values.
func (a *Average) Update() {
	a.updates++
	keep := max(1-16/float32(a.updates), 0)
	for i, mean := range a.Mean {
		kernel.Blend(mean.Value, a.Of[i].Value, keep)
	}
}
