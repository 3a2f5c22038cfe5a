package nn

import (
	"math"
	"math/rand/v2"

	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

// Dense is the layer y = x·W + B, or with ReLU, y = max(0, x·W + B).
type Dense struct {
	W, B Param
	ReLU bool

	transposed Matrix // room for Wᵀ
}

// NewDense returns a layer of zeros.
func NewDense(inputs, outputs int, relu bool) *Dense {
	return &Dense{
		W:          NewParam(inputs, outputs, true),
		B:          NewParam(1, outputs, false),
		ReLU:       relu,
		transposed: kernel.NewMatrix(outputs, inputs),
	}
}

// Randomize draws the weights w of a layer evenly from ±1/√inputs.
func Randomize(w Matrix, inputs int, random *rand.Rand) {
	bound := float32(1 / math.Sqrt(float64(inputs)))
	for i := range w.Rows() {
		for j := range w.Cols() {
			w.Row(i)[j] = bound * (2*random.Float32() - 1)
		}
	}
}

// Forward computes y from x. It only reads the layer, so calls may overlap.
func (d *Dense) Forward(y, x Matrix) {
	kernel.Affine(y, x, d.W.Value, d.B.Value, d.ReLU)
}

// Backward takes the y and x of Forward, and dy = ∂L/∂y, which it turns into
// dz = ∂L/∂(x·W + B). It sets the gradients of W and B.
func (d *Dense) Backward(dy, y, x Matrix) {
	if d.ReLU {
		kernel.ReLUGradient(dy, y) // dz = dy where y > 0
	}
	kernel.MulTransposed(d.W.Grad, x, dy) // dW = xᵀ·dz
	kernel.SumRows(d.B.Grad, dy)          // dB = Σ dz
}

// InputGradient sets dx = ∂L/∂x from the dz that Backward left.
func (d *Dense) InputGradient(dx, dz Matrix) {
	kernel.Transpose(d.transposed, d.W.Value)
	kernel.Mul(dx, dz, d.transposed) // dx = dz·Wᵀ
}
