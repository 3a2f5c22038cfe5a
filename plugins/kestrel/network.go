package kestrel

import (
	"fmt"
	"math/rand/v2"

	"github.com/fraudd/fraudd/plugins/internal/classifier"
	"github.com/fraudd/fraudd/plugins/internal/nn"
)

// network is a stack of dense layers, as a [classifier.Network].
type network struct{ nn.MLP }

func (n network) Layers() []*nn.Dense { return n.MLP }

func (n network) Randomize(random *rand.Rand) {
	for _, layer := range n.MLP {
		layer.Randomize(random)
	}
}

// Refresh has nothing to do, as the layers hold the parameters themselves.
func (network) Refresh() {}

func (n network) CanOverflow(bounds []float64) bool {
	for _, layer := range n.MLP {
		if bounds = layer.Bounds(bounds); nn.Overflows(bounds) {
			return true
		}
	}
	return false
}

func (n network) NewPass(rows int) classifier.Pass {
	return &pass{n.MLP, n.NewOutputs(rows), n.NewOutputs(rows)}
}

type pass struct {
	layers  nn.MLP
	ys, dys nn.Outputs
}

func (p *pass) Forward(x nn.Matrix) nn.Matrix { return p.layers.Forward(p.ys, x) }

func (p *pass) Backward(dLogits, x nn.Matrix) {
	p.dys[len(p.dys)-1] = dLogits
	p.layers.Backward(p.dys, p.ys, x)
}

func weightName(layer int) string { return fmt.Sprintf("dense%d.weight", layer+1) }
func biasName(layer int) string   { return fmt.Sprintf("dense%d.bias", layer+1) }

func (n network) Slots() []classifier.Slot {
	var slots []classifier.Slot
	for i, layer := range n.MLP {
		w := layer.W.Value
		slots = append(slots,
			classifier.Slot{Name: weightName(i), Shape: []int{w.Rows(), w.Cols()}, Matrix: w},
			classifier.Vector(biasName(i), layer.B.Value))
	}
	return slots
}

// blueprint reads the width of each layer that has another after it.
func blueprint(tensors classifier.Tensors, inputs, classes int) (classifier.Network, error) {
	var hidden []int
	for i, width := 0, inputs; ; i++ {
		if _, ok := tensors[weightName(i+1)]; !ok {
			return network{nn.NewMLP(inputs, hidden, classes)}, nil
		}
		var err error
		if width, err = tensors.Width(weightName(i), width); err != nil {
			return nil, err
		}
		hidden = append(hidden, width)
	}
}
