package scoring

import "github.com/fraudd/fraudd/core/fraud"

// recast writes one row's probabilities in other classes about fraud. Where those have
// no review class, it counts as legitimate.
func recast(to, from []float32) {
	switch {
	case len(to) == len(from):
		copy(to, from)
	case len(to) > len(from):
		to[0], to[1], to[2] = from[0], 0, from[1]
	default:
		to[0], to[1] = min(from[0]+from[1], 1), from[2]
	}
}

// RecastAll is recast for every row.
func RecastAll(to, from fraud.Scores) {
	if to.Classes == from.Classes {
		copy(to.P, from.P)
		return
	}
	for i := range to.Len() {
		recast(to.Row(i), from.Row(i))
	}
}

// PutStage writes what stage k of n said of a row into the numbers that the ensemble is
// given, as [fraud.Chain.Layout] has them. p is nil for a stage that failed.
func PutStage(numbers []float32, k, n int, p []float32) {
	said := [3]float32{fraud.Missing(), fraud.Missing(), fraud.Missing()}
	if p != nil {
		recast(said[:], p)
	}
	if numbers[k] = said[2]; len(numbers) > n {
		numbers[n+k] = said[1]
	}
}
