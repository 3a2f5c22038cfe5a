package gullnet

import (
	"fmt"

	"github.com/fraudd/fraudd/plugins/internal/classifier"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

const (
	signatureName = "signature"
	embeddingName = "embedding"
	outputName    = "output"
	weight, bias  = ".weight", ".bias"
)

// name is that of hidden layer i.
func (k Kind) name(i int) string { return fmt.Sprint(k, i+1) }

func (n *network) Slots() []classifier.Slot {
	signature := kernel.NewMatrix(1, len(n.Signature))
	for i, square := range n.Signature {
		signature.Row(0)[i] = float32(square)
	}
	slots := []classifier.Slot{classifier.Vector(signatureName, signature)}
	for _, l := range n.layers {
		outputs := []int{l.outputs()}
		if l.blades > 1 {
			outputs = []int{l.outputs() / l.blades, l.blades}
		}
		slots = append(slots,
			classifier.Slot{Name: l.name + weight, Shape: append([]int{l.w.Value.Rows()}, outputs...), Matrix: l.w.Value},
			classifier.Slot{Name: l.name + bias, Shape: outputs, Matrix: l.dense.B.Value})
	}
	return slots
}

// blueprint reads a network's shape from the names of its tensors and the sizes of its biases.
func blueprint(tensors classifier.Tensors, inputs, classes int) (classifier.Network, error) {
	var s Shape
	for _, square := range tensors[signatureName].Floats {
		if square != 1 && square != -1 && square != 0 {
			return nil, fmt.Errorf("tensor %q holds %v, and not 1, -1 or 0", signatureName, square)
		}
		s.Signature = append(s.Signature, int(square))
	}
	width := func(layer string) int { return len(tensors[layer+bias].Floats) >> len(s.Signature) }
	s.Embedding = width(embeddingName)
	for i := range maxLayers {
		if w := width(Product.name(i)); w > 0 {
			s.Layers, s.Hidden = append(s.Layers, Product), append(s.Hidden, w/2)
		} else if w := width(Linear.name(i)); w > 0 {
			s.Layers, s.Hidden = append(s.Layers, Linear), append(s.Hidden, w)
		}
	}
	if problems := s.validate(); problems != nil {
		return nil, fmt.Errorf("its tensors make no network: %w", problems[0])
	}
	for _, o := range s.outlines(inputs, classes) {
		if err := tensors.Has(o.name+weight, o.multivectors(o.inputs)*o.outputs); err != nil {
			return nil, err
		}
	}
	return newNetwork(s, inputs, classes), nil
}
