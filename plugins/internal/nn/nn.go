// Package nn is what the neural models share: layers with hand-derived gradients,
// a loss, an optimiser, schedules and input scaling. A batch has one example in
// each row. Once built, nothing here allocates or starts a goroutine.
package nn

import "github.com/fraudd/fraudd/plugins/internal/nn/kernel"

// Matrix is a batch, or a layer's weights.
type Matrix = kernel.Matrix

// Param is a learned matrix, with the gradient of the loss with respect to it.
type Param struct {
	Value, Grad Matrix
	// Decays says that weight decay applies.
	Decays bool
}

// NewParam returns a parameter of zeros.
func NewParam(rows, cols int, decays bool) Param {
	return Param{Value: kernel.NewMatrix(rows, cols), Grad: kernel.NewMatrix(rows, cols), Decays: decays}
}

// Size counts the values in params.
func Size(params []Param) int {
	size := 0
	for _, p := range params {
		size += p.Value.Rows() * p.Value.Cols()
	}
	return size
}

// Copy sets the values of one set of parameters to those of another.
func Copy(to, from []Param) {
	for i, p := range to {
		kernel.Copy(p.Value, from[i].Value)
	}
}
