package classifier

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/nn"
)

// Slot is where one tensor of a fit lives in a model.
type Slot struct {
	Name   string
	Shape  []int
	Matrix nn.Matrix
}

// Vector returns the slot of a matrix with one row.
func Vector(name string, v nn.Matrix) Slot { return Slot{name, []int{v.Cols()}, v} }

// Tensors are those of a fit, by name.
type Tensors map[string]fraud.Tensor

// Width reads how wide a layer is from its weights, of which each unit has the given
// count. It goes by the numbers that are really there, so a false shape cannot claim memory.
func (t Tensors) Width(weights string, inputs int) (int, error) {
	count := len(t[weights].Floats)
	if count == 0 || count%inputs != 0 {
		return 0, fmt.Errorf("tensor %q has %d numbers, which do not make a layer of %d inputs", weights, count, inputs)
	}
	return count / inputs, nil
}

// Has returns an error unless a tensor has at least so many numbers.
func (t Tensors) Has(name string, count int) error {
	tensor, ok := t[name]
	if !ok {
		return fmt.Errorf("tensor %q is missing", name)
	} else if len(tensor.Floats) < count {
		return fmt.Errorf("tensor %q has %d numbers in shape %v, and needs %d", name, len(tensor.Floats), tensor.Shape, count)
	}
	return nil
}

// Blueprint returns a network of zeros, in the shape that the tensors call for. It makes no
// room for weights that they lack.
type Blueprint func(tensors Tensors, inputs, classes int) (Network, error)

func (m *model) slots() []Slot {
	return append([]Slot{
		Vector("input.center", m.scaler.Center),
		Vector("input.scale", m.scaler.Scale),
		Vector("input.missing", m.scaler.Missing),
	}, m.network.Slots()...)
}

func (m *model) fit() fraud.Fit {
	fit := fraud.Fit{Layout: m.layout, Parameters: nn.Size(m.network.Params())}
	for _, s := range m.slots() {
		fit.Tensors = append(fit.Tensors, fraud.Tensor{Name: s.Name, Shape: s.Shape, Floats: s.Matrix.Floats()})
	}
	return fit
}

// modelOf is the inverse of [model.fit].
func modelOf(fit fraud.Fit, blueprint Blueprint) (*model, error) {
	inputs, classes := len(fit.Layout.Numbers), len(fit.Layout.Classes)
	if inputs < 1 || classes < 2 {
		return nil, fmt.Errorf("it has %d inputs and %d classes, and needs at least 1 and 2", inputs, classes)
	}
	tensors := Tensors{}
	for _, t := range fit.Tensors {
		tensors[t.Name] = t
	}
	network, err := blueprint(tensors, inputs, classes)
	if err != nil {
		return nil, err
	}

	m := &model{fit.Layout, nn.NewScaler(inputs), network}
	slots := m.slots()
	for _, s := range slots {
		t, ok := tensors[s.Name]
		switch {
		case !ok:
			return nil, fmt.Errorf("tensor %q is missing", s.Name)
		case !slices.Equal(t.Shape, s.Shape) || len(t.Floats) != s.Matrix.Rows()*s.Matrix.Cols():
			return nil, fmt.Errorf("tensor %q has %d numbers in shape %v, and needs shape %v", s.Name, len(t.Floats), t.Shape, s.Shape)
		case slices.ContainsFunc(t.Floats, func(x float32) bool { return !fraud.IsFinite(x) }):
			return nil, fmt.Errorf("tensor %q holds a number that is not finite", s.Name)
		}
		s.Matrix.SetFloats(t.Floats)
	}
	if len(fit.Tensors) != len(slots) {
		return nil, fmt.Errorf("it has %d tensors, and its layers use %d", len(fit.Tensors), len(slots))
	}
	network.Refresh()
	if m.canOverflow() {
		return nil, errors.New("its weights are so large that a score could overflow")
	}
	return m, nil
}
