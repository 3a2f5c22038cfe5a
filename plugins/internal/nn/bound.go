package nn

import (
	"math"
	"slices"
)

// Bounds returns the most that each |x·W + B| can be, given the most of each |x|.
func (d *Dense) Bounds(inputs []float64) []float64 {
	bounds := make([]float64, d.B.Value.Cols())
	for j, bias := range d.B.Value.Row(0) {
		bounds[j] = math.Abs(float64(bias))
	}
	for i, input := range inputs {
		for j, weight := range d.W.Value.Row(i) {
			bounds[j] += input * math.Abs(float64(weight))
		}
	}
	return bounds
}

// Overflows reports whether any of the bounds is NaN or near the end of float32.
func Overflows(bounds []float64) bool { return !(slices.Max(bounds) < math.MaxFloat32/2) }
