package gan

import (
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/synth"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// units are the way back from the rows of the game to those of the order.
type units struct {
	synth.Moments
	// sorted has the frauds' columns if the way back is by rank, and is otherwise nil.
	sorted [][]float32
}

// standardise returns the frauds as the game sees them.
func standardise(frauds sdk.Rows, byRank bool) (sdk.Rows, units) {
	u := units{Moments: synth.MomentsOf(frauds)}
	standard := u.Standardise(frauds)
	if byRank {
		standard, u.sorted = tame(standard), sortedColumns(frauds)
	}
	return standard, u
}

// restore puts made rows into the order's units, in place. Ranks are those among
// the reference rows, which come from the same generator.
func (u units) restore(made, reference sdk.Rows) sdk.Rows {
	value := func(j int, x float32) float64 { return u.Mean[j] + u.Deviation[j]*float64(x) }
	if u.sorted != nil {
		value = marginals{made: sortedColumns(reference), genuine: u.sorted}.match
	}
	for at, x := range made.Numbers {
		made.Numbers[at] = fraud.Narrow(value(at%made.Width, x))
	}
	return made
}
