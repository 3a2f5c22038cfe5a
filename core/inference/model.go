// Package inference offers scorers as models of the Open Inference Protocol. It holds
// all of that protocol that does not depend on the transport.
package inference

import (
	"fmt"
	"slices"

	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/scoring"
)

// What the protocol has a server say of itself and of each model.
const (
	Server    = "fraudd"
	Extension = "binary_tensor_data"
	Platform  = "fraudd_scorer"
	// Version is every model's only one.
	Version = "1"
)

// Model is a scorer, as the protocol sees it.
type Model struct {
	service *scoring.Service
	scorer  *scoring.Scorer
}

// Find returns a model. The version may be "". Any error is a [deciding.ErrNotFound].
func Find(service *scoring.Service, name, version string) (Model, error) {
	scorer, err := service.Scorer(name)
	if err != nil {
		return Model{}, notFound{err}
	}
	if version != "" && version != Version {
		return Model{}, notFound{fmt.Errorf("model %q has no version %.80q; ask for %q, or for none", scorer.Name, version, Version)}
	}
	return Model{service, scorer}, nil
}

type notFound struct{ error }

func (notFound) Unwrap() error { return deciding.ErrNotFound }

// Name is the scorer's.
func (m Model) Name() string { return m.scorer.Name }

// Ready reports whether the scorer and all its stages are expected to work now.
func (m Model) Ready() bool {
	return !slices.ContainsFunc(m.scorer.Parts(), func(s *scoring.Scorer) bool { return s.Ready() != nil })
}

// anyRows stands for the number of rows in a model's metadata.
const anyRows = -1

// Inputs describes a column for each input, in the order of a matrix's columns.
func (m Model) Inputs() (inputs []Header) {
	for _, input := range m.scorer.Inputs() {
		header := Header{input.Name, FP32, []int64{anyRows}}
		if input.Text {
			header.Datatype = Bytes
		}
		inputs = append(inputs, header)
	}
	return inputs
}

// Outputs describes all that a request may ask for.
func (m Model) Outputs() (outputs []Header) {
	for _, output := range m.outputs(anyRows) {
		outputs = append(outputs, output.Header)
	}
	return outputs
}
