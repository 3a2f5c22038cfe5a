package rulelearner

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTheSieveIsUnbiased(t *testing.T) {
	const rows, draws = 2048, 2000
	random, errors := rand.New(rand.NewPCG(1, 2)), make([]float32, rows)
	for i := range errors {
		errors[i] = float32(math.Pow(random.Float64(), 300))
	}
	var s sieve
	counts, kept := make([]float64, rows), 0
	for range draws {
		for _, p := range s.draw(errors, random) {
			counts[p.row] += float64(p.weight) / draws
			kept++
		}
	}
	if least, most := slices.Min(counts), slices.Max(counts); least < 0.6 || most > 1.4 || kept > rows*draws/8 {
		t.Errorf("a row counts from %v to %v times, and a draw keeps %d", least, most, kept/draws)
	}
}
