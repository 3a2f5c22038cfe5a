package nn

import (
	"math"

	"github.com/fraudd/fraudd/plugins/internal/nn/kernel"
)

// Clip shrinks the gradients, taken as one vector, to a length of at most limit.
func Clip(params []Param, limit float64) {
	var squares float64
	for _, p := range params {
		for i := range p.Grad.Rows() {
			for _, g := range p.Grad.Row(i) {
				squares += float64(g) * float64(g)
			}
		}
	}
	if length := math.Sqrt(squares); length > limit {
		for _, p := range params {
			kernel.AddScaled(p.Grad, p.Grad, float32(limit/length-1))
		}
	}
}
