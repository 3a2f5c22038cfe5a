// Package nntest checks hand-derived gradients.
package nntest

import (
	"math"
	"testing"

	"github.com/fraudd/fraudd/plugins/internal/nn"
)

// CheckGradient compares gradient with the slope of loss along each element of x.
func CheckGradient(t *testing.T, name string, x nn.Matrix, gradient []float32, loss func() float64) {
	t.Helper()
	const h = 1e-3
	for k, got := range gradient {
		element := &x.Row(k / x.Cols())[k%x.Cols()]
		at := *element
		*element = at + h
		above := loss()
		*element = at - h
		below := loss()
		*element = at
		if want := (above - below) / (2 * h); !(math.Abs(float64(got)-want) <= 2e-4+0.01*math.Abs(want)) {
			t.Errorf("%s, element %d: the gradient is %v, and the slope %v", name, k, got, want)
		}
	}
}
