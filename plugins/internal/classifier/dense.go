package classifier

import (
	"fmt"

	"github.com/fraudd/fraudd/plugins/internal/nn"
)

// Dense returns a stack of dense layers as a [Network].
func Dense(layers nn.MLP) Network { return dense{layers} }

type dense struct{ nn.MLP }

func (n dense) Layers() []*nn.Dense { return n.MLP }

// Refresh has nothing to do, as the layers hold the parameters themselves.
func (dense) Refresh() {}

func (n dense) CanOverflow(bounds []float64) bool {
	for _, layer := range n.MLP {
		if bounds = layer.Bounds(bounds); nn.Overflows(bounds) {
			return true
		}
	}
	return false
}

func (n dense) NewPass(rows int) Pass {
	return &densePass{n.MLP, n.NewOutputs(rows), n.NewOutputs(rows)}
}

type densePass struct {
	layers  nn.MLP
	ys, dys nn.Outputs
}

func (p *densePass) Forward(x nn.Matrix) nn.Matrix { return p.layers.Forward(p.ys, x) }

func (p *densePass) Backward(dLogits, x nn.Matrix) {
	p.dys[len(p.dys)-1] = dLogits
	p.layers.Backward(p.dys, p.ys, x)
}

func weightName(layer int) string { return fmt.Sprintf("dense%d.weight", layer+1) }
func biasName(layer int) string   { return fmt.Sprintf("dense%d.bias", layer+1) }

func (n dense) Slots() []Slot {
	var slots []Slot
	for i, layer := range n.MLP {
		w := layer.W.Value
		slots = append(slots,
			Slot{Name: weightName(i), Shape: []int{w.Rows(), w.Cols()}, Matrix: w},
			Vector(biasName(i), layer.B.Value))
	}
	return slots
}

// DenseBlueprint is the [Blueprint] of [Dense]. It reads the width of each layer that has another after it.
func DenseBlueprint(tensors Tensors, inputs, classes int) (Network, error) {
	var hidden []int
	for i, width := 0, inputs; ; i++ {
		if _, ok := tensors[weightName(i+1)]; !ok {
			if err := tensors.Has(weightName(i), width*classes); err != nil {
				return nil, err
			}
			return dense{nn.NewMLP(inputs, hidden, classes)}, nil
		}
		var err error
		if width, err = tensors.Width(weightName(i), width); err != nil {
			return nil, err
		}
		hidden = append(hidden, width)
	}
}
