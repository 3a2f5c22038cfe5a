package nn

import "math"

// Warmup returns the share of the learning rate for a step, counted from 1. It
// holds the first steps back until Adam has seen how large the gradients are.
func Warmup(step int) float64 { return min(float64(step)/50, 1) }

// Geometric goes from first to last by equal factors as done goes from 0 to 1.
func Geometric(first, last, done float64) float64 { return first * math.Pow(last/first, done) }
