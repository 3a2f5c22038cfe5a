package gullnet

import (
	"github.com/fraudd/fraudd/plugins/internal/nn"
)

// linear is y[o] = Σᵢ x[i]·w[i][o] + b[o], over multivectors and with the geometric
// product. As x·w is linear in x, this is a dense layer in which each number of w
// stands in one place for each blade. Inputs that do not fill their last
// multivector are padded with zeros, which need no rows in the dense layer.
type linear struct {
	algebra
	w     nn.Param // row i holds w[i][0], w[i][1], …
	dense *nn.Dense
}

// newLinear returns a layer of zeros. Its inputs and outputs count numbers.
func newLinear(a algebra, inputs, outputs int, relu bool) linear {
	return linear{a, nn.NewParam(a.multivectors(inputs), outputs, true), nn.NewDense(inputs, outputs, relu)}
}

func (l linear) inputs() int  { return l.dense.W.Value.Rows() }
func (l linear) outputs() int { return l.dense.W.Value.Cols() }

// tie sets the dense weights: W[i, left][o, result] = sign·w[i][o][right].
func (l linear) tie() {
	for i := range l.w.Value.Rows() {
		w := l.w.Value.Row(i)
		for _, t := range l.table {
			if row := i*l.blades + t.left; row < l.inputs() {
				dense := l.dense.W.Value.Row(row)
				for o := 0; o < len(w); o += l.blades {
					dense[o+t.result] = t.sign * w[o+t.right]
				}
			}
		}
	}
}

// gather is the gradient of tie: dw[i][o][right] = Σ sign·dW[i, left][o, result].
func (l linear) gather() {
	for i := range l.w.Grad.Rows() {
		dw := l.w.Grad.Row(i)
		clear(dw)
		for _, t := range l.table {
			if row := i*l.blades + t.left; row < l.inputs() {
				dense := l.dense.W.Grad.Row(row)
				for o := 0; o < len(dw); o += l.blades {
					dw[o+t.right] += t.sign * dense[o+t.result]
				}
			}
		}
	}
}
