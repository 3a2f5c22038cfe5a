package kestrel

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fraudd/fraudd/plugins/internal/nn"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// slot is where one tensor of a fit lives in a model.
type slot struct {
	name   string
	shape  []int
	matrix nn.Matrix
}

func (m *model) slots() []slot {
	vector := func(name string, v nn.Matrix) slot { return slot{name, []int{v.Cols()}, v} }
	slots := []slot{
		vector("input.center", m.scaler.Center),
		vector("input.scale", m.scaler.Scale),
		vector("input.missing", m.scaler.Missing),
	}
	for i, layer := range m.layers {
		w := layer.W.Value
		slots = append(slots, slot{weightName(i), []int{w.Rows(), w.Cols()}, w}, vector(biasName(i), layer.B.Value))
	}
	return slots
}

func weightName(layer int) string { return fmt.Sprintf("dense%d.weight", layer+1) }
func biasName(layer int) string   { return fmt.Sprintf("dense%d.bias", layer+1) }

func (m *model) fit() sdk.Fit {
	fit := sdk.Fit{Layout: m.layout, Parameters: m.layers.Size()}
	for _, s := range m.slots() {
		fit.Tensors = append(fit.Tensors, sdk.Tensor{Name: s.name, Shape: s.shape, Floats: s.matrix.Floats()})
	}
	return fit
}

// modelOf is the inverse of [model.fit].
func modelOf(fit sdk.Fit) (*model, error) {
	inputs, classes := len(fit.Layout.Numbers), len(fit.Layout.Classes)
	if inputs < 1 || classes < 2 {
		return nil, fmt.Errorf("it has %d inputs and %d classes, and needs at least 1 and 2", inputs, classes)
	}
	tensors := map[string]sdk.Tensor{}
	for _, t := range fit.Tensors {
		tensors[t.Name] = t
	}
	hidden, err := hiddenWidths(tensors, inputs)
	if err != nil {
		return nil, err
	}

	m := &model{fit.Layout, nn.NewScaler(inputs), nn.NewMLP(inputs, hidden, classes)}
	slots := m.slots()
	for _, s := range slots {
		t, ok := tensors[s.name]
		switch {
		case !ok:
			return nil, fmt.Errorf("tensor %q is missing", s.name)
		case !slices.Equal(t.Shape, s.shape) || len(t.Floats) != s.matrix.Rows()*s.matrix.Cols():
			return nil, fmt.Errorf("tensor %q has %d numbers in shape %v, and needs shape %v", s.name, len(t.Floats), t.Shape, s.shape)
		case slices.ContainsFunc(t.Floats, func(x float32) bool { return !finite(float64(x)) }):
			return nil, fmt.Errorf("tensor %q holds a number that is not finite", s.name)
		}
		s.matrix.SetFloats(t.Floats)
	}
	if len(fit.Tensors) != len(slots) {
		return nil, fmt.Errorf("it has %d tensors, and its layers use %d", len(fit.Tensors), len(slots))
	}
	if m.canOverflow() {
		return nil, errors.New("its weights are so large that a score could overflow")
	}
	return m, nil
}

// hiddenWidths reads the width of each layer that has another after it. It goes by
// the numbers that are really there, so a false shape cannot claim memory.
func hiddenWidths(tensors map[string]sdk.Tensor, inputs int) ([]int, error) {
	var hidden []int
	for i := 0; ; i++ {
		if _, ok := tensors[weightName(i+1)]; !ok {
			return hidden, nil
		}
		count := len(tensors[weightName(i)].Floats)
		if count == 0 || count%inputs != 0 {
			return nil, fmt.Errorf("tensor %q has %d numbers, which do not make a layer of %d inputs", weightName(i), count, inputs)
		}
		inputs = count / inputs
		hidden = append(hidden, inputs)
	}
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
