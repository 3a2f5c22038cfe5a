package nn_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
	"github.com/fraudd/fraudd/plugins/internal/nn/nntest"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(3, 4)) }

func randomMatrix(random *rand.Rand, rows, cols int) nn.Matrix {
	m := kernel.NewMatrix(rows, cols)
	nn.NewNoise(rows, cols, random).Add(m, 1)
	return m
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for _, hidden := range [][]int{nil, {17}, {9, 4}} {
		t.Run(fmt.Sprint(hidden), func(t *testing.T) {
			const inputs, classes, room = 5, 3, 8
			random, labels := seeded(), []int32{0, 2, 1, 2, 0}
			net := nn.NewMLP(inputs, hidden, classes)
			for _, layer := range net {
				nn.Randomize(layer.W.Value, layer.W.Value.Rows(), random)
				kernel.AddScaled(layer.W.Value, layer.W.Value, 1)
				kernel.AddScaled(layer.B.Value, randomMatrix(random, 1, layer.B.Value.Cols()), 0.3)
			}
			x := randomMatrix(random, len(labels), inputs)
			ys, dys, softmax := net.NewOutputs(room), net.NewOutputs(room), nn.NewSoftmax(room, classes)
			loss := func() float64 { return softmax.Loss(dys.Last(len(labels)), net.Forward(ys, x), labels) }

			loss()
			net.Backward(dys, ys, x)
			dx := kernel.NewMatrix(len(labels), inputs)
			net[0].InputGradient(dx, dys[0].Slice(0, len(labels)))

			nntest.CheckGradient(t, "x", x, dx.Floats(), loss)
			for i, p := range net.Params() {
				nntest.CheckGradient(t, fmt.Sprint("parameter ", i), p.Value, p.Grad.Floats(), loss)
			}
		})
	}
}

func TestLossOfManyUnlikelyRows(t *testing.T) {
	const rows, gap = 1000, 30
	logits := kernel.NewMatrix(rows, 2)
	for i := range rows {
		logits.Row(i)[1] = gap
	}
	got := nn.NewSoftmax(rows, 2).Loss(kernel.NewMatrix(rows, 2), logits, make([]int32, rows))
	if !(math.Abs(got-gap) < 1e-4) {
		t.Errorf("the loss is %v, want %v", got, gap)
	}
}
