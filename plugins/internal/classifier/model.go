package classifier

import (
	"math"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

// model is p = softmax(network(scaler(x))).
type model struct {
	layout  fraud.Layout
	scaler  nn.Scaler
	network Network
}

// pass is the memory in which one goroutine runs a model.
type pass struct {
	Pass
	x       nn.Matrix
	softmax nn.Softmax
}

func (m *model) newPass(rows int) *pass {
	return &pass{
		Pass:    m.network.NewPass(rows),
		x:       kernel.NewMatrix(rows, len(m.layout.Numbers)),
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
	return p.Forward(m.inputs(p, raw))
}

// scoresAlike reports whether all the rows get the same probabilities.
func (m *model) scoresAlike(rows fraud.Rows) bool {
	p, classes := m.newPass(1), len(m.layout.Classes)
	first, next := make([]float32, classes), make([]float32, classes)
	p.softmax.Probabilities(first, m.logits(p, rows.Row(0)))
	for i := 1; i < rows.N; i++ {
		if p.softmax.Probabilities(next, m.logits(p, rows.Row(i))); !slices.Equal(next, first) {
			return false
		}
	}
	return true
}

// canOverflow reports whether any input at all could push a sum past float32. If
// not, every score is a finite probability.
func (m *model) canOverflow() bool {
	bounds := make([]float64, len(m.layout.Numbers))
	for i, missing := range m.scaler.Missing.Row(0) {
		bounds[i] = max(kernel.SquashLimit, math.Abs(float64(missing)))
	}
	return m.network.CanOverflow(bounds)
}
