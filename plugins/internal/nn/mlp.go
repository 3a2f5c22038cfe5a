package nn

import (
	"math/rand/v2"
	"slices"

	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

// MLP is a stack of dense layers, with ReLU after all but the last.
type MLP []*Dense

// NewMLP returns a network of zeros.
func NewMLP(inputs int, hidden []int, outputs int) MLP {
	var net MLP
	for _, width := range hidden {
		net = append(net, NewDense(inputs, width, true))
		inputs = width
	}
	return append(net, NewDense(inputs, outputs, false))
}

// Randomize draws the weights of every layer.
func (net MLP) Randomize(random *rand.Rand) {
	for _, layer := range net {
		Randomize(layer.W.Value, layer.W.Value.Rows(), random)
	}
}

// Params returns the weights and biases of every layer.
func (net MLP) Params() []Param {
	var params []Param
	for _, layer := range net {
		params = append(params, layer.W, layer.B)
	}
	return params
}

// Size counts the weights and biases.
func (net MLP) Size() int { return Size(net.Params()) }

// Outputs holds a matrix for each layer of an [MLP]: its outputs or their gradients.
type Outputs []Matrix

// NewOutputs returns room for batches of up to the given number of rows.
func (net MLP) NewOutputs(rows int) Outputs {
	ys := make(Outputs, len(net))
	for i, layer := range net {
		ys[i] = kernel.NewMatrix(rows, layer.W.Value.Cols())
	}
	return ys
}

// Last returns the first rows of the last layer's matrix.
func (ys Outputs) Last(rows int) Matrix { return ys[len(ys)-1].Slice(0, rows) }

// Forward fills ys from x, and returns the last layer's output.
func (net MLP) Forward(ys Outputs, x Matrix) Matrix {
	for i, layer := range net {
		y := ys[i].Slice(0, x.Rows())
		layer.Forward(y, x)
		x = y
	}
	return x
}

// Backward sets every parameter's gradient. It takes the ys and x of Forward, and
// the gradient of the output in dys.Last.
func (net MLP) Backward(dys, ys Outputs, x Matrix) {
	n := x.Rows()
	for i, layer := range slices.Backward(net) {
		dy, y := dys[i].Slice(0, n), ys[i].Slice(0, n)
		if i == 0 {
			layer.Backward(dy, y, x)
			break
		}
		layer.Backward(dy, y, ys[i-1].Slice(0, n))
		layer.InputGradient(dys[i-1].Slice(0, n), dy)
	}
}
