// Package classifier makes a plugin of a neural network. It holds all that does not
// depend on the layers: input scaling, the training recipe, scoring and the tensors.
package classifier

import (
	"math/rand/v2"

	"github.com/fraudd/fraudd/plugins/internal/nn"
)

// Network maps scaled inputs to logits.
type Network interface {
	// Params returns all that is learned.
	Params() []nn.Param
	// Layers returns the dense layers that the network runs on. The last gives the logits.
	Layers() []*nn.Dense
	// Slots returns what a fit must hold to rebuild the network.
	Slots() []Slot

	// Randomize draws the weights that training starts from.
	Randomize(random *rand.Rand)
	// Refresh brings the layers up to date after the parameters have changed.
	Refresh()
	// CanOverflow reports whether inputs within ±bounds could push a sum past float32.
	CanOverflow(bounds []float64) bool
	// NewPass returns room for batches of up to the given number of rows.
	NewPass(rows int) Pass
}

// Pass runs a network for one goroutine.
type Pass interface {
	// Forward returns the logits of x. It only reads the network.
	Forward(x nn.Matrix) nn.Matrix
	// Backward sets every parameter's gradient, from the x of the last Forward and
	// ∂L/∂logits.
	Backward(dLogits, x nn.Matrix)
}
