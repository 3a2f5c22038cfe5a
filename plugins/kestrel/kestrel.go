// Package kestrel is KestrelNet: a dense network small enough to score a payment
// in nanoseconds. With 14 inputs and 3 classes it has 1,059 parameters.
package kestrel

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/fraudd/fraudd/plugins/sdk"
)

// The plugin's name and version.
const (
	Name    = "kestrel"
	Version = "0.1.0"
)

// Net is the plugin. It implements [sdk.Trainer] and [sdk.Validator].
type Net struct {
	Settings

	model  *model
	passes sync.Pool
}

// New returns the plugin with its default settings.
func New() *Net { return &Net{Settings: defaults()} }

// Load makes n score with a fit. The layers' sizes come from the fit, not from the settings.
func (n *Net) Load(fit sdk.Fit) error {
	m, err := modelOf(fit)
	if err != nil {
		return fmt.Errorf("not a usable %s model: %w; train it again", Name, err)
	}
	n.model = m
	n.passes = sync.Pool{New: func() any { return m.newPass(chunk) }}
	return nil
}

// Inputs names the numbers that the loaded model was trained on.
func (n *Net) Inputs() []string {
	if n.model == nil {
		return nil
	}
	return n.model.layout.Numbers
}

// chunk is how many rows go through the network at once: enough to hide the cost of
// the calls, few enough to stay in cache, and a whole number of tiles and vectors.
const chunk = 144

// Score gives every row its probabilities. They do not depend on the other rows.
func (n *Net) Score(_ context.Context, rows sdk.Rows, out sdk.Scores) error {
	m := n.model
	if m == nil {
		return errors.New("no model is loaded: train one with fraudd train, and name its file as the scorer's model")
	}
	if rows.Width != len(m.layout.Numbers) || out.Classes != len(m.layout.Classes) {
		return fmt.Errorf("the model has %d inputs and %d classes, not %d and %d",
			len(m.layout.Numbers), len(m.layout.Classes), rows.Width, out.Classes)
	}
	p := n.passes.Get().(*pass)
	defer n.passes.Put(p)
	for from := 0; from < rows.N; from += chunk {
		to := min(from+chunk, rows.N)
		logits := m.logits(p, rows.Numbers[from*rows.Width:to*rows.Width])
		p.softmax.Probabilities(out.Slice(from, to).P, logits)
	}
	return nil
}
