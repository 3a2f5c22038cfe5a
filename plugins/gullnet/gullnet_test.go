package gullnet_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/gullnet"
	"github.com/fraudd/fraudd/plugins/internal/classifier/classifiertest"
	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/sdk/sdktest"
)

type kinds = []gullnet.Kind

// brief returns the plugin, set to train for a moment.
func brief() *gullnet.Net {
	net := gullnet.New()
	net.Epochs, net.BatchSize = 20, 32
	return net
}

func TestContract(t *testing.T) {
	sdktest.Run(t, func() sdk.Scorer { return brief() })
}

func TestClassifier(t *testing.T) {
	net := brief()
	classifiertest.Run(t, net, &net.Recipe)
}

// Each fit is scored by a plugin with the default settings, so its tensors must tell its shape.
func TestLearnsInAnyShape(t *testing.T) {
	for _, c := range []struct {
		inputs, classes int
		shape           gullnet.Shape
	}{
		{1, 2, gullnet.New().Shape},
		{2548, 6, gullnet.New().Shape},
		{3, 3, gullnet.Shape{Signature: []int{1, 1, 1}, Layers: kinds{gullnet.Linear}, Hidden: []int{3}}},
		{187, 5, gullnet.Shape{Signature: []int{1, 1}, Layers: kinds{gullnet.Product}, Hidden: []int{5}}},
		{2548, 3, gullnet.Shape{Signature: []int{0, 1, -1}, Embedding: 2, Layers: kinds{gullnet.Product, gullnet.Linear, gullnet.Product}, Hidden: []int{2, 3, 1}}},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			net, job := brief(), classifiertest.Clusters(150, c.inputs, c.classes)
			net.Shape = c.shape
			if got := classifiertest.Accuracy(t, gullnet.New(), classifiertest.Train(t, net, job), job.Validation); got < 0.9 {
				t.Errorf("the accuracy is %v", got)
			}
		})
	}
}

func TestDefaultTensors(t *testing.T) {
	fit := classifiertest.Train(t, brief(), classifiertest.Clusters(30, 14, 2))
	var got []string
	for _, tensor := range fit.Tensors {
		got = append(got, fmt.Sprint(tensor.Name, tensor.Shape))
	}
	want := []string{
		"input.center[14]", "input.scale[14]", "input.missing[14]", "signature[2]",
		"embedding.weight[14 32]", "embedding.bias[32]",
		"product1.weight[8 8 4]", "product1.bias[8 4]",
		"linear2.weight[4 8 4]", "linear2.bias[8 4]",
		"output.weight[32 2]", "output.bias[2]",
	}
	if fit.Parameters != 994 || !slices.Equal(got, want) {
		t.Errorf("got %d parameters in %q", fit.Parameters, got)
	}
}

func TestLoadRefusesTensorsThatDoNotFit(t *testing.T) {
	const signature, productWeight, productBias, linearWeight = 3, 6, 7, 8
	for want, spoil := range map[string]func(*sdk.Fit){
		`signature has 0 basis vectors`:     func(f *sdk.Fit) { f.Tensors = nil },
		`signature has 70 basis vectors`:    func(f *sdk.Fit) { f.Tensors[signature].Floats = make([]float32, 70) },
		`"signature" holds 0.5`:             func(f *sdk.Fit) { f.Tensors[signature].Floats[1] = 0.5 },
		`layers has 0 entries`:              func(f *sdk.Fit) { f.Tensors = f.Tensors[:productWeight] },
		`a layer of width 1000`:             func(f *sdk.Fit) { f.Tensors[productBias].Floats = make([]float32, 8000) },
		`"product1.weight" has 256 numbers`: func(f *sdk.Fit) { f.Tensors[productBias].Floats = make([]float32, 28) },
		`"output.bias" is missing`:          func(f *sdk.Fit) { f.Tensors = f.Tensors[:len(f.Tensors)-1] },
		`needs shape [32 2]`:                func(f *sdk.Fit) { f.Layout.Classes = f.Layout.Classes[:2] },
		`it has 13 tensors`:                 func(f *sdk.Fit) { f.Tensors = append(f.Tensors, sdk.Tensor{Name: "extra"}) },
		`"linear2.weight" holds a number`:   func(f *sdk.Fit) { f.Tensors[linearWeight].Floats[9] = fraud.Missing() },
		// Each factor fits in a float32, and their product does not.
		`could overflow`: func(f *sdk.Fit) { f.Tensors[productBias].Floats[0], f.Tensors[productBias].Floats[16] = 1e20, 1e20 },
	} {
		fit := classifiertest.Train(t, brief(), classifiertest.Clusters(30, 4, 3))
		spoil(&fit)
		if err := gullnet.New().Load(fit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestValidateNamesEveryBadSetting(t *testing.T) {
	for want, shape := range map[string]gullnet.Shape{
		"":                 gullnet.New().Shape,
		"signature layers": {},
		"signature.0 embedding layers.0 hidden.0": {Signature: []int{3, 0}, Embedding: -1, Layers: kinds{"dense"}, Hidden: []int{0}},
		"layers hidden": {Signature: []int{1}, Layers: slices.Repeat(kinds{gullnet.Product}, 3), Hidden: []int{1}},
	} {
		net := gullnet.New()
		net.Shape, net.Epochs = shape, -1
		var got []string
		for _, problem := range net.Validate() {
			got = append(got, problem.Path)
		}
		if want := append(strings.Fields(want), "epochs"); !slices.Equal(got, want) {
			t.Errorf("%v: got objections to %q, want %q", shape, got, want)
		}
	}
}
