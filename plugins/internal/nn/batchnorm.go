package nn

import (
	"math"

	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

// batchNorm is h = (y − μ)·s + shift with s = gain/√(σ² + ε), where μ and σ² are the
// mean and variance of each column over the batch (Ioffe and Szegedy, 2015).
//
// It never computes h. The dense layer after it gives h·W + B = y·W′ + B′, with
// W′ = diag(s)·W and B′ = B + (shift − μ·s)·W, so it folds itself into that layer.
type batchNorm struct {
	gain, shift Param
	// next has W and B, and folded has W′ and B′.
	next, folded *Dense
	// running follows batch, and stands in for it outside training.
	batch, running moments

	// slope and level are room for a vector each.
	slope, level Matrix
}

// moments are μ and σ², with one row each.
type moments struct{ mean, variance Matrix }

const normEpsilon = 1e-5

func newBatchNorm(next *Dense) *batchNorm {
	width := next.W.Value.Rows()
	vector := func() Matrix { return kernel.NewMatrix(1, width) }
	n := &batchNorm{
		gain: NewParam(1, width, true), shift: NewParam(1, width, false),
		next: next, folded: NewDense(width, next.W.Value.Cols(), next.ReLU),
		batch: moments{vector(), vector()}, running: moments{vector(), vector()},
		slope: vector(), level: vector(),
	}
	for j := range width {
		n.gain.Value.Row(0)[j], n.running.variance.Row(0)[j] = 1, 1
	}
	return n
}

// measure takes the moments of y, whose rows count by their shares. Scratch is like y.
func (n *batchNorm) measure(y, shares, scratch Matrix) {
	const momentum = 0.9
	kernel.MulTransposed(n.batch.mean, shares, y)
	kernel.Multiply(scratch, y, y)
	kernel.MulTransposed(n.batch.variance, shares, scratch)
	variance := n.batch.variance.Row(0)
	for j, mean := range n.batch.mean.Row(0) {
		variance[j] = max(variance[j]-mean*mean, 0)
	}
	kernel.Blend(n.running.mean, n.batch.mean, momentum)
	kernel.Blend(n.running.variance, n.batch.variance, momentum)
}

// of returns μ and 1/√(σ² + ε) for column j.
func (m moments) of(j int) (mean, inverse float32) {
	return m.mean.Row(0)[j], float32(1 / math.Sqrt(float64(m.variance.Row(0)[j])+normEpsilon))
}

// fold sets W′ and B′.
func (n *batchNorm) fold(m moments) {
	for j, gain := range n.gain.Value.Row(0) {
		mean, inverse := m.of(j)
		s, folded := gain*inverse, n.folded.W.Value.Slice(j, j+1)
		clear(folded.Row(0))
		kernel.AddScaled(folded, n.next.W.Value.Slice(j, j+1), s)
		n.level.Row(0)[j] = n.shift.Value.Row(0)[j] - mean*s
	}
	kernel.Affine(n.folded.B.Value, n.level, n.next.W.Value, n.next.B.Value, false)
}

// backward turns the gradients of W′ and B′ into those of W, B, gain and shift. To dy,
// which came through W′, it adds what comes through μ and σ².
func (n *batchNorm) backward(dy, y, shares, scratch Matrix) {
	kernel.Copy(n.next.B.Grad, n.folded.B.Grad)
	dB := n.folded.B.Grad.Row(0)
	for j, gain := range n.gain.Value.Row(0) {
		mean, inverse := n.batch.of(j)
		s, shift := gain*inverse, n.shift.Value.Row(0)[j]
		dW, dFolded := n.next.W.Grad.Row(j), n.folded.W.Grad.Row(j)
		var ds, dShift float32
		for k, w := range n.next.W.Value.Row(j) {
			centred := dFolded[k] - mean*dB[k] // Σ (y − μ)·dz
			dW[k] = s*centred + shift*dB[k]
			ds += w * centred
			dShift += w * dB[k]
		}
		n.gain.Grad.Row(0)[j], n.shift.Grad.Row(0)[j] = ds*inverse, dShift

		// dy += share·(dμ + 2·dσ²·(y − μ)), which is share·(slope·y + level).
		slope := -ds * s * inverse * inverse
		n.slope.Row(0)[j], n.level.Row(0)[j] = slope, -s*dShift-slope*mean
	}
	kernel.Mul(scratch, shares, n.slope)
	kernel.Multiply(scratch, scratch, y)
	kernel.AddScaled(dy, scratch, 1)
	kernel.Mul(scratch, shares, n.level)
	kernel.AddScaled(dy, scratch, 1)
}
