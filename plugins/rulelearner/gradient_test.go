package rulelearner

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
	"github.com/fraudd/fraudd/plugins/internal/nn/nntest"
)

// randomModel returns a model of three weighted classes, and an uneven batch with a gap.
func randomModel(logic *Logic) (*model, batch) {
	const rows, inputs = 7, 3
	random := rand.New(rand.NewPCG(1, 2))
	fill := func(m nn.Matrix) { nn.NewNoise(m.Rows(), m.Cols(), random).Add(m, 0.7) }
	b := batch{kernel.NewMatrix(rows, inputs), kernel.NewMatrix(rows, inputs), []int32{0, 2, 1, 2, 0, 0, 2}, kernel.NewMatrix(rows, 1)}
	fill(b.noisy)
	fill(b.clean)
	b.clean.Row(1)[2] = fraud.Missing()
	b.shares.SetFloats([]float32{0.1, 0.1, 0.2, 0.05, 0.3, 0.15, 0.1})

	m := newModel(Network{Hidden: []int{5}, ClassBalance: 0.5}, logic, inputs, []int{20, 5, 4}, rows+2)
	for _, p := range append(m.net.Params(), m.mix) {
		fill(p.Value)
	}
	if logic != nil {
		for _, p := range m.rules.params() {
			fill(p.Value)
		}
		w := m.rules.weights.Value
		for l := range w.Rows() {
			for r := range w.Cols() {
				w.Row(l)[r] -= 2.5
			}
		}
	}
	return m, b
}

func checkGradients(t *testing.T, m *model, b batch, params []nn.Param) {
	t.Helper()
	for i, p := range params {
		m.gradient(b)
		gradient := p.Grad.Floats()
		if !slices.ContainsFunc(gradient, func(g float32) bool { return math.Abs(float64(g)) > 2e-3 }) {
			t.Errorf("parameter %d has too small a gradient to check: %v", i, gradient)
		}
		nntest.CheckGradient(t, fmt.Sprint("parameter ", i), p.Value, gradient, func() float64 { return m.gradient(b).total() })
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	logic := Logic{Rules: 3, Cuts: 2, TemperatureStart: 0.6, LambdaConsistency: 2, LambdaSparsity: 5, LambdaConfidence: 0.3, ConsistencyMargin: 0.2}
	t.Run("the rules and α, under all four losses", func(t *testing.T) {
		m, b := randomModel(&logic)
		if l := m.gradient(b); min(l.crossEntropy, l.consistency, l.sparsity, l.confidence) <= 0 {
			t.Fatalf("a loss is idle: %+v", l)
		}
		checkGradients(t, m, b, append(m.rules.params(), m.mix))
	})
	t.Run("the network through the mix", func(t *testing.T) {
		logic := logic
		logic.LearnThroughMix, logic.LambdaConsistency = true, 0 // which holds the network fixed
		m, b := randomModel(&logic)
		checkGradients(t, m, b, m.net.Params())
	})
	t.Run("the network alone, with or without rules beside it", func(t *testing.T) {
		alone, b := randomModel(nil)
		checkGradients(t, alone, b, alone.net.Params())
		beside, _ := randomModel(&logic)
		alone.gradient(b)
		beside.gradient(b)
		if got, want := beside.net.Layers[0].W.Grad.Floats(), alone.net.Layers[0].W.Grad.Floats(); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestASoftRuleHardensIntoAND(t *testing.T) {
	s := newSoftRules(2, 1, 1, 5)
	s.weights.Value.SetFloats([]float32{0, -30, -30, 0}) // x₀ > 0 and x₁ < 0
	s.confidences.Value.SetFloats([]float32{30})
	x := kernel.NewMatrix(5, 2)
	x.SetFloats([]float32{0.2, -0.2, 4, 0.2, -0.2, -4, -1, 1, 4, fraud.Missing()})

	gap := func(temperature float64) (widest float64) {
		s.temperature = temperature
		for i, want := range []float32{1, 0, 0, 0, 0} {
			widest = max(widest, math.Abs(float64(s.forward(x)[i]-want)))
		}
		return widest
	}
	if warm, cold := gap(1), gap(0.01); warm < 0.3 || cold > 1e-4 {
		t.Errorf("it is %v from AND when warm, and %v when cold", warm, cold)
	}
}
