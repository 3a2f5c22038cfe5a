// Package metric measures and calibrates scores against labels.
package metric

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// Outcome is one scored row and the truth about it.
type Outcome struct {
	Score    float32
	Positive bool
	// Weight is how many rows this one stands for.
	Weight float64
	// Group numbers the rows that rise and fall together, such as an account's.
	Group int
}

// Ranking is outcomes from the highest score down. Its measures need at least one
// positive and one negative outcome, and treat tied scores as one cut.
type Ranking struct {
	outcomes []Outcome
	// none is the confusion of flagging nothing.
	none Confusion
}

// Rank sorts the outcomes in place and keeps them.
func Rank(outcomes []Outcome) Ranking {
	slices.SortFunc(outcomes, func(a, b Outcome) int { return cmp.Compare(b.Score, a.Score) })
	r := Ranking{outcomes: outcomes}
	for _, o := range outcomes {
		r.none.Add(false, o.Positive, o.Weight)
	}
	return r
}

// cuts yields each distinct score, falling, with the result of flagging every
// outcome at or above it.
func (r Ranking) cuts() iter.Seq2[float32, Confusion] {
	return func(yield func(float32, Confusion) bool) {
		var caught, alarms float64
		for i, o := range r.outcomes {
			if o.Positive {
				caught += o.Weight
			} else {
				alarms += o.Weight
			}
			if i+1 < len(r.outcomes) && r.outcomes[i+1].Score == o.Score {
				continue
			}
			c := Confusion{Caught: caught, Alarms: alarms, Missed: r.none.Missed - caught, Cleared: r.none.Cleared - alarms}
			if !yield(o.Score, c) {
				return
			}
		}
	}
}

// PRAUC is the average precision, Σ (Rᵢ − Rᵢ₋₁)·Pᵢ over the cuts. It does not
// interpolate between them, which would flatter the scorer.
func (r Ranking) PRAUC() float64 {
	var area, caught float64
	for _, c := range r.cuts() {
		if c.Caught > caught {
			area += (c.Caught - caught) * c.Precision()
			caught = c.Caught
		}
	}
	return area / r.none.Missed
}

// ROCAUC is the chance that a positive outscores a negative, a tie counting half.
func (r Ranking) ROCAUC() float64 {
	var area float64
	var last Confusion
	for _, c := range r.cuts() {
		area += (c.Alarms - last.Alarms) * (c.Caught + last.Caught) / 2
		last = c
	}
	return area / (r.none.Missed * r.none.Cleared)
}

// BestCut returns the threshold with the highest Fβ. It lies midway, in log-odds,
// between the last score that it flags and the first that it does not.
func (r Ranking) BestCut(beta float64) float32 {
	var flagged, next float32
	best, open := -1.0, false
	for score, c := range r.cuts() {
		if f := c.F(beta); f > best {
			best, flagged, next, open = f, score, score, true
		} else if open {
			next, open = score, false
		}
	}
	middle := float32(sigmoid((Logit(flagged, 1-flagged) + Logit(next, 1-next)) / 2))
	return min(max(middle, math.Nextafter32(next, 1)), flagged)
}
