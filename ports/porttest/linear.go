package porttest

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

// Linear is a [ports.Trainer] for tests that want a real model without a process:
// softmax regression on standardised numbers. It ignores texts and the seed.
type Linear struct{}

const (
	linearSteps    = 100
	linearMomentum = 0.9
	// linearClamp bounds a standardised number, so that no outlier overflows.
	linearClamp = 10
)

// Train runs gradient descent with momentum over all the training rows at once.
func (Linear) Train(ctx context.Context, job fraud.Job, report func(fraud.Progress)) (fraud.Fit, error) {
	width, classes := len(job.Layout.Numbers), len(job.Layout.Classes)
	m := &linearModel{layout: job.Layout, weights: make([]float32, classes*(width+1))}
	m.mean, m.scale = moments(job.Train.Rows)

	// The loss's curvature is at most (width+1)/2, so this rate cannot diverge.
	rate := 2 / float64(width+1)
	velocity := make([]float64, len(m.weights))
	for step := 1; step <= linearSteps && ctx.Err() == nil; step++ {
		loss, gradient := m.gradient(job.Train)
		for i, g := range gradient {
			velocity[i] = linearMomentum*velocity[i] - rate*g
			m.weights[i] += float32(velocity[i])
		}
		report(fraud.Progress{Step: step, Steps: linearSteps, Figures: map[string]float64{"loss": loss}})
	}
	if err := ctx.Err(); err != nil {
		return fraud.Fit{}, err
	}
	return fraud.Fit{
		Layout:     job.Layout,
		Parameters: len(m.weights),
		Tensors: []fraud.Tensor{
			{Name: "mean", Shape: []int{width}, Floats: m.mean},
			{Name: "scale", Shape: []int{width}, Floats: m.scale},
			{Name: "weights", Shape: []int{classes, width + 1}, Floats: m.weights},
		},
	}, nil
}

// Load returns a scorer for a fit that Train gave.
func (Linear) Load(_ context.Context, fit fraud.Fit) (ports.Scorer, error) {
	floats := make(map[string][]float32)
	for _, tensor := range fit.Tensors {
		floats[tensor.Name] = tensor.Floats
	}
	m := &linearModel{layout: fit.Layout, mean: floats["mean"], scale: floats["scale"], weights: floats["weights"]}
	width := len(fit.Layout.Numbers)
	if len(m.mean) != width || len(m.scale) != width || len(m.weights) != len(fit.Layout.Classes)*(width+1) {
		return nil, errors.New("the fit is not a linear model of its layout")
	}
	return m, nil
}

// moments returns each column's mean and 1/σ, over the values that are present.
func moments(rows fraud.Rows) (mean, scale []float32) {
	mean, scale = make([]float32, rows.Width), make([]float32, rows.Width)
	for j := range rows.Width {
		var n, mu, squares float64
		for i := range rows.Len() {
			if x := rows.At(i, j); !fraud.IsMissing(x) {
				n++
				d := float64(x) - mu
				mu += d / n
				squares += d * (float64(x) - mu)
			}
		}
		mean[j] = float32(mu)
		if squares > 0 {
			scale[j] = fraud.Narrow(math.Sqrt(n / squares))
		}
	}
	return mean, scale
}

type linearModel struct {
	layout      fraud.Layout
	mean, scale []float32
	// weights has a row for each class, which ends with its bias.
	weights []float32
	closed  atomic.Bool
}

// forward sets x to the standardised row followed by a 1, and p to softmax(Wx).
func (m *linearModel) forward(row []float32, x, p []float64) {
	for j, v := range row {
		x[j] = 0
		if !fraud.IsMissing(v) {
			x[j] = min(max((float64(v)-float64(m.mean[j]))*float64(m.scale[j]), -linearClamp), linearClamp)
		}
	}
	x[len(row)] = 1

	for c := range p {
		p[c] = 0
		for j := range x {
			p[c] += float64(m.weights[c*len(x)+j]) * x[j]
		}
	}
	top, sum := slices.Max(p), 0.0
	for c := range p {
		p[c] = math.Exp(p[c] - top)
		sum += p[c]
	}
	for c := range p {
		p[c] /= sum
	}
}

// gradient returns the mean cross-entropy and its gradient, the mean of (p − y)xᵀ.
func (m *linearModel) gradient(examples fraud.Examples) (loss float64, gradient []float64) {
	x, p := make([]float64, len(m.mean)+1), make([]float64, len(m.layout.Classes))
	gradient = make([]float64, len(m.weights))
	share := 1 / float64(len(examples.Labels))
	for i, label := range examples.Labels {
		m.forward(examples.Rows.Row(i), x, p)
		loss -= share * math.Log(p[label])
		p[label]--
		for c := range p {
			for j := range x {
				gradient[c*len(x)+j] += share * p[c] * x[j]
			}
		}
	}
	return loss, gradient
}

func (m *linearModel) Layout() fraud.Layout { return m.layout }

func (m *linearModel) Score(ctx context.Context, rows fraud.Rows, out fraud.Scores) error {
	if err := m.Ready(); err != nil {
		return err
	}
	x, p := make([]float64, len(m.mean)+1), make([]float64, out.Classes)
	for i := range rows.Len() {
		m.forward(rows.Row(i), x, p)
		for c := range p {
			out.Row(i)[c] = float32(p[c])
		}
	}
	return ctx.Err()
}

func (m *linearModel) Explain(context.Context, fraud.Rows, []fraud.Remarks) error { return m.Ready() }

func (m *linearModel) Ready() error {
	if m.closed.Load() {
		return errors.New("the scorer is closed")
	}
	return nil
}

func (m *linearModel) Close() error {
	m.closed.Store(true)
	return nil
}
