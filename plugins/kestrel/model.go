package kestrel

import (
	"math"
	"slices"

	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// model is p = softmax(layers(scaler(x))).
type model struct {
	layout sdk.Layout
	scaler nn.Scaler
	layers nn.MLP
}

// pass is the memory in which one goroutine runs a model.
type pass struct {
	x       nn.Matrix
	ys      nn.Outputs
	softmax nn.Softmax
}

func (m *model) newPass(rows int) *pass {
	return &pass{
		x:       kernel.NewMatrix(rows, len(m.layout.Numbers)),
		ys:      m.layers.NewOutputs(rows),
		softmax: nn.NewSoftmax(rows, len(m.layout.Classes)),
	}
}

// inputs scales raw rows, no more than p has room for.
func (m *model) inputs(p *pass, raw []float32) nn.Matrix {
	x := p.x.Slice(0, len(raw)/p.x.Cols())
	m.scaler.Apply(x, raw)
	return x
}

// logits runs raw rows through all but the softmax.
func (m *model) logits(p *pass, raw []float32) nn.Matrix {
	return m.layers.Forward(p.ys, m.inputs(p, raw))
}

// canOverflow reports whether any input at all could push a sum past float32. If
// not, every score is a finite probability.
func (m *model) canOverflow() bool {
	bounds := make([]float64, len(m.layout.Numbers))
	for i, missing := range m.scaler.Missing.Row(0) {
		bounds[i] = max(kernel.SquashLimit, math.Abs(float64(missing)))
	}
	for _, layer := range m.layers {
		next := make([]float64, layer.B.Value.Cols())
		for j, bias := range layer.B.Value.Row(0) {
			next[j] = math.Abs(float64(bias))
		}
		for i, bound := range bounds {
			for j, weight := range layer.W.Value.Row(i) {
				next[j] += bound * math.Abs(float64(weight))
			}
		}
		if !(slices.Max(next) < math.MaxFloat32/2) { // also true of NaN
			return true
		}
		bounds = next
	}
	return false
}
