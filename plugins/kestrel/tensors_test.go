package kestrel_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/classifier/classifiertest"
	"github.com/fraudd/fraudd/plugins/kestrel"
	"github.com/fraudd/fraudd/plugins/sdk"
)

func TestDefaultNetworkHas1059Parameters(t *testing.T) {
	fit := classifiertest.Train(t, brief(), classifiertest.Clusters(30, 14, 3))
	var got []string
	for _, tensor := range fit.Tensors {
		got = append(got, fmt.Sprint(tensor.Name, tensor.Shape))
	}
	want := []string{
		"input.center[14]", "input.scale[14]", "input.missing[14]",
		"dense1.weight[14 32]", "dense1.bias[32]",
		"dense2.weight[32 16]", "dense2.bias[16]",
		"dense3.weight[16 3]", "dense3.bias[3]",
	}
	if fit.Parameters != 1059 || !slices.Equal(got, want) {
		t.Errorf("got %d parameters in %q", fit.Parameters, got)
	}
}

// rebuild computes a row's probabilities from the tensors alone, as another program would.
func rebuild(tensors []sdk.Tensor, row []float32) []float64 {
	center, scale, missing, layers := tensors[0].Floats, tensors[1].Floats, tensors[2].Floats, tensors[3:]
	x := make([]float64, len(row))
	for j, value := range row {
		z := float64((value - center[j]) * scale[j])
		if x[j] = z / (1 + math.Abs(z)/4); fraud.IsMissing(value) {
			x[j] = float64(missing[j])
		}
	}
	for ; len(layers) > 0; layers = layers[2:] {
		weight, bias := layers[0].Floats, layers[1].Floats
		y := make([]float64, len(bias))
		for j := range y {
			y[j] = float64(bias[j])
			for i := range x {
				y[j] += x[i] * float64(weight[i*len(y)+j])
			}
			if len(layers) > 2 {
				y[j] = max(y[j], 0)
			}
		}
		x = y
	}
	var sum float64
	for _, logit := range x {
		sum += math.Exp(logit)
	}
	for j, logit := range x {
		x[j] = math.Exp(logit) / sum
	}
	return x
}

func TestTensorsRebuildTheNetwork(t *testing.T) {
	job := classifiertest.Clusters(120, 14, 3)
	for i := 0; i < 120; i += 3 {
		job.Train.Rows.Row(i)[5] = fraud.Missing()
	}
	fit := classifiertest.Train(t, brief(), job)
	scores := classifiertest.Score(t, kestrel.New(), fit, job.Train.Rows)
	for i := range scores.Len() {
		for class, want := range rebuild(fit.Tensors, job.Train.Rows.Row(i)) {
			if got := scores.Row(i)[class]; !(math.Abs(float64(got)/want-1) < 1e-4) {
				t.Fatalf("row %d, class %d: got %v, want %v", i, class, got, want)
			}
		}
	}
}

func TestLoadRefusesTensorsThatDoNotFit(t *testing.T) {
	const weight1, bias1, weight2 = 3, 4, 5
	for want, spoil := range map[string]func(*sdk.Fit){
		`"dense1.weight" is missing`:     func(f *sdk.Fit) { f.Tensors = nil },
		`"dense3.bias" is missing`:       func(f *sdk.Fit) { f.Tensors = f.Tensors[:8] },
		`needs shape [32 3]`:             func(f *sdk.Fit) { f.Tensors = f.Tensors[:7] },
		`needs shape [16 2]`:             func(f *sdk.Fit) { f.Layout.Classes = f.Layout.Classes[:2] },
		`needs shape [4 32]`:             func(f *sdk.Fit) { f.Tensors[weight1].Shape = []int{32, 4} },
		`"dense1.bias" has 31 numbers`:   func(f *sdk.Fit) { f.Tensors[bias1].Floats = f.Tensors[bias1].Floats[1:] },
		`"dense2.weight" has 0 numbers`:  func(f *sdk.Fit) { f.Tensors[weight2].Floats = nil },
		`do not make a layer of 3`:       func(f *sdk.Fit) { f.Layout.Numbers = f.Layout.Numbers[:3] },
		`it has 0 inputs`:                func(f *sdk.Fit) { f.Layout.Numbers = nil },
		`it has 10 tensors`:              func(f *sdk.Fit) { f.Tensors = append(f.Tensors, sdk.Tensor{Name: "extra"}) },
		`"dense2.weight" holds a number`: func(f *sdk.Fit) { f.Tensors[weight2].Floats[9] = fraud.Missing() },
		`could overflow`:                 func(f *sdk.Fit) { f.Tensors[weight1].Floats[0] = 1e38 },
	} {
		fit := classifiertest.Train(t, brief(), classifiertest.Clusters(30, 4, 3))
		spoil(&fit)
		if err := kestrel.New().Load(fit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
