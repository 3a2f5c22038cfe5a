package nn_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
	"github.com/fraudd/fraudd/plugins/internal/nn/nntest"
)

// normed returns a random network of three outputs, and a batch of six uneven rows.
func normed(hidden []int) (net *nn.Normed, x, shares nn.Matrix) {
	random := seeded()
	net, shares = nn.NewNormed(4, hidden, 3), kernel.NewMatrix(6, 1)
	for _, p := range net.Params() {
		kernel.AddScaled(p.Value, randomMatrix(random, p.Value.Rows(), p.Value.Cols()), 0.5)
	}
	shares.SetFloats([]float32{0.1, 0.3, 0.1, 0.2, 0.25, 0.05})
	return net, randomMatrix(random, 6, 4), shares
}

func TestNormedGradientsMatchFiniteDifferences(t *testing.T) {
	for _, hidden := range [][]int{nil, {7}, {5, 4}} {
		net, x, shares := normed(hidden)
		pass, softmax, dy := net.NewPass(8), nn.NewSoftmax(8, 3), kernel.NewMatrix(6, 3)
		loss := func() float64 { return softmax.Loss(dy, pass.Forward(x, shares), []int32{0, 2, 1, 2, 0, 1}) }
		loss()
		pass.Backward(dy, x, shares)
		for i, p := range net.Params() {
			nntest.CheckGradient(t, fmt.Sprint(hidden, ", parameter ", i), p.Value, p.Grad.Floats(), loss)
		}
	}
}

func TestNormedStandardisesEachUnit(t *testing.T) {
	random, net := seeded(), nn.NewNormed(4, []int{1}, 1)
	net.Layers[:1].Randomize(random)
	net.Layers[1].W.Value.SetFloats([]float32{1})
	x, shares := randomMatrix(random, 50, 4), kernel.NewMatrix(50, 1)
	shares.SetFloats(slices.Repeat([]float32{0.01, 0.03}, 25))
	var mean, square float64
	for i, h := range net.NewPass(50).Forward(x, shares).Floats() {
		mean += float64(shares.Row(i)[0] * h)
		square += float64(shares.Row(i)[0] * h * h)
	}
	if math.Abs(mean) > 1e-4 || math.Abs(square-1) > 1e-3 {
		t.Errorf("the mean is %v, and the variance %v", mean, square)
	}
}

func TestFoldGivesWhatASteadyBatchGave(t *testing.T) {
	net, x, shares := normed([]int{5, 4})
	pass := net.NewPass(6)
	var want []float32
	for range 300 {
		want = pass.Forward(x, shares).Floats()
	}
	folded := net.Fold()
	for i, got := range folded.Forward(folded.NewOutputs(6), x).Floats() {
		if math.Abs(float64(got-want[i])) > 1e-3 {
			t.Errorf("output %d is %v, want %v", i, got, want[i])
		}
	}
}

func TestClipShortensOnlyLongGradients(t *testing.T) {
	params := []nn.Param{nn.NewParam(1, 1, true), nn.NewParam(1, 1, false)}
	params[0].Grad.Row(0)[0], params[1].Grad.Row(0)[0] = 6, -8
	for _, limit := range []float64{5, 100} {
		nn.Clip(params, limit)
		if a, b := params[0].Grad.Row(0)[0], params[1].Grad.Row(0)[0]; a != 3 || b != -4 {
			t.Errorf("clipped at %v, the gradient is (%v, %v)", limit, a, b)
		}
	}
}
