package gullnet

import (
	"fmt"
	"slices"
	"testing"

	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
	"github.com/fraudd/fraudd/plugins/internal/nn/nntest"
)

func TestLinearLayerSumsGeometricProducts(t *testing.T) {
	const in, out = 3, 2
	for _, signature := range signatures {
		a, random := newAlgebra(signature), seeded()
		at := func(row []float32, i int) []float32 { return row[i*a.blades:][:a.blades] }
		l := newLinear(a, in*a.blades-1, out*a.blades, false)
		nn.Randomize(l.w.Value, 1, random)
		l.tie()
		x, y := randomMatrix(random, 1, l.inputs()), kernel.NewMatrix(1, l.outputs())
		l.dense.Forward(y, x)

		padded := slices.Concat(x.Row(0), []float32{0})
		for o := range out {
			want := make([]float32, a.blades)
			for i := range in {
				for blade, value := range a.times(at(padded, i), at(l.w.Value.Row(i), o)) {
					want[blade] += value
				}
			}
			checkClose(t, fmt.Sprintf("%v: y[%d]", signature, o), at(y.Row(0), o), want)
		}
	}
}

// nearKink reports whether a ReLU is about to switch for some row of x. There a
// finite difference would straddle two slopes.
func nearKink(p pass, x nn.Matrix) bool {
	p.Forward(x)
	for _, s := range p {
		z := kernel.NewMatrix(x.Rows(), s.outputs())
		kernel.Affine(z, x, s.dense.W.Value, s.dense.B.Value, false)
		if s.dense.ReLU && slices.ContainsFunc(z.Floats(), func(z float32) bool { return max(z, -z) < 0.005 }) {
			return true
		}
		x = s.y.Slice(0, x.Rows())
	}
	return false
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	const inputs, classes, room = 5, 3, 20
	for _, signature := range signatures {
		for _, shape := range []Shape{
			{signature, 0, []Kind{Linear}, []int{2}},
			{signature, 0, []Kind{Product, Product}, []int{2, 1}},
			{signature, 2, []Kind{Product, Linear}, []int{2, 1}},
		} {
			t.Run(fmt.Sprint(shape), func(t *testing.T) {
				random, labels, net := seeded(), []int32{0, 2, 1}, newNetwork(shape, inputs, classes)
				net.Randomize(random)
				for _, layer := range net.Layers() {
					nn.Randomize(layer.B.Value, 1, random)
				}
				x, dLogits := randomMatrix(random, len(labels), inputs), kernel.NewMatrix(len(labels), classes)
				run, softmax := net.NewPass(room), nn.NewSoftmax(room, classes)
				for net.Refresh(); nearKink(run.(pass), x); {
					nn.Randomize(x, 1, random)
				}
				loss := func() float64 {
					net.Refresh()
					return softmax.Loss(dLogits, run.Forward(x), labels)
				}
				for range 2 { // nothing may be left over from the step before
					loss()
					run.Backward(dLogits, x)
				}
				for i, p := range net.Params() {
					nntest.CheckGradient(t, fmt.Sprint("parameter ", i), p.Value, p.Grad.Floats(), loss)
				}
			})
		}
	}
}
