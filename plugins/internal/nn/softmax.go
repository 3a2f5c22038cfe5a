package nn

import (
	"math"

	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

// Softmax turns each row of logits z into probabilities p = eᶻ / Σ eᶻ, and gives
// their cross-entropy loss.
type Softmax struct {
	// byClass has a column for each example. Classes are few, so only then are the
	// vectors full.
	byClass Matrix
}

// NewSoftmax returns room for batches of up to the given number of rows.
func NewSoftmax(rows, classes int) Softmax {
	return Softmax{kernel.NewMatrix(classes, rows)}
}

func (s Softmax) of(logits Matrix) Matrix {
	p := s.byClass.Reshape(logits.Cols(), logits.Rows())
	kernel.Transpose(p, logits)
	kernel.SoftmaxColumns(p)
	return p
}

// Probabilities writes p to out, row after row.
func (s Softmax) Probabilities(out []float32, logits Matrix) {
	kernel.TransposeTo(out, s.of(logits))
}

// Loss returns L = −mean log p[label], and sets dz = ∂L/∂z = (p − onehot(label)) / n.
func (s Softmax) Loss(dz, logits Matrix, labels []int32) float64 {
	kernel.Transpose(dz, s.of(logits))
	perRow := 1 / float32(len(labels))
	// A logarithm for each row would be a fifth of a small network's whole step, so
	// the probabilities are multiplied until they are about to underflow.
	logs, product := 0.0, 1.0
	for i, label := range labels {
		row := dz.Row(i)
		if product *= float64(row[label]); product < 1e-200 {
			logs, product = logs+math.Log(product), 1
		}
		row[label]--
		for class := range row {
			row[class] *= perRow
		}
	}
	return -(logs + math.Log(product)) / float64(len(labels))
}
