package nn_test

import (
	"math"
	"testing"

	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

func TestAdamWFollowsItsEquations(t *testing.T) {
	const rate, decay = 0.05, 0.3
	for _, decays := range []bool{false, true} {
		p := nn.NewParam(1, 1, decays)
		optimiser := nn.NewAdamW([]nn.Param{p})
		beta1, beta2 := optimiser.Beta1, optimiser.Beta2
		var w, m, v float64
		for step := 1.0; step <= 40; step++ {
			g := math.Sin(step) - 0.5
			p.Grad.Row(0)[0] = float32(g)
			optimiser.Step(rate, decay)

			m, v = beta1*m+(1-beta1)*g, beta2*v+(1-beta2)*g*g
			if decays {
				w -= rate * decay * w
			}
			w -= rate * m / (1 - math.Pow(beta1, step)) / (math.Sqrt(v/(1-math.Pow(beta2, step))) + 1e-8)
			if got := p.Value.Row(0)[0]; !(math.Abs(float64(got)-w) < 1e-5) {
				t.Fatalf("decays=%v, step %v: the weight is %v, want %v", decays, step, got, w)
			}
		}
	}
}

func TestAverageSmoothsAndKeepsUp(t *testing.T) {
	mean, of := nn.NewParam(1, 2, false), nn.NewParam(1, 2, false)
	average := nn.Average{Mean: []nn.Param{mean}, Of: []nn.Param{of}}
	for step := range 1700 {
		of.Value.SetFloats([]float32{float32(step % 2), float32(step)})
		average.Update()
	}
	if got := mean.Value.Row(0); !(math.Abs(float64(got[0])-0.5) < 0.01 && math.Abs(float64(got[1])-1600) < 2) {
		t.Errorf("the means are %v, want about 0.5 and 1600", got)
	}
}

func TestSchedules(t *testing.T) {
	if first, later := nn.Warmup(1), nn.Warmup(1000); first <= 0 || first > 0.1 || later != 1 {
		t.Errorf("Warmup goes from %v to %v", first, later)
	}
	for done, want := range map[float64]float64{0: 8, 0.5: 4, 1: 2} {
		if got := nn.Geometric(8, 2, done); got != want {
			t.Errorf("Geometric(8, 2, %v) = %v, want %v", done, got, want)
		}
	}
}

func TestNoiseHasTheSizeAskedFor(t *testing.T) {
	const rows, cols = 500, 20
	noise, x := nn.NewNoise(rows, cols, seeded()), kernel.NewMatrix(rows, cols)
	noise.Add(x, 3)
	noise.Drop(x, 0.1)
	var squares, zeros float64
	for _, value := range x.Floats() {
		squares += float64(value * value)
		if value == 0 {
			zeros++
		}
	}
	if sigma := math.Sqrt(squares / (rows*cols - zeros)); math.Abs(sigma-3) > 0.1 {
		t.Errorf("the standard deviation is %v, want 3", sigma)
	}
	if share := zeros / (rows * cols); math.Abs(share-0.1) > 0.01 {
		t.Errorf("%v of the values were dropped, want 0.1", share)
	}
}

func TestStepDoesNotAllocate(t *testing.T) {
	const rows, inputs, classes = 20, 14, 3
	net := nn.NewMLP(inputs, []int{32, 16}, classes)
	x, labels := kernel.NewMatrix(rows, inputs), make([]int32, rows)
	ys, dys, softmax := net.NewOutputs(rows), net.NewOutputs(rows), nn.NewSoftmax(rows, classes)
	noise, optimiser := nn.NewNoise(rows, inputs, seeded()), nn.NewAdamW(net.Params())
	average := nn.Average{Mean: nn.NewMLP(inputs, []int{32, 16}, classes).Params(), Of: net.Params()}
	allocations := testing.AllocsPerRun(10, func() {
		noise.Add(x, 1)
		noise.Drop(x, 0.1)
		softmax.Loss(dys.Last(rows), net.Forward(ys, x), labels)
		net.Backward(dys, ys, x)
		optimiser.Step(0.01, 0.1)
		average.Update()
	})
	if allocations > 0 {
		t.Errorf("a step allocates %v times", allocations)
	}
}
