package rulelearner

import (
	"math"
	"math/bits"

	"github.com/fraudd/fraudd/core/fraud"
)

// tally counts rows, each once: a row that stands for many is no more evidence for that.
type tally struct{ frauds, rows float64 }

func (t *tally) add(s stake) {
	if t.rows++; s.caught > 0 {
		t.frauds++
	}
}

// likelihood is the logarithm of the chance of the rows' labels, at their own fraud rate.
func (t tally) likelihood() (sum float64) {
	for _, n := range []float64{t.frauds, t.rows - t.frauds} {
		if n > 0 {
			sum += n * math.Log(n/t.rows)
		}
	}
	return sum
}

// surprise is the log-likelihood ratio for fraud being commoner in t than in other. Where
// it is not, a comparison passes x with a chance of less than exp(−x).
func (t tally) surprise(other tally) float64 {
	if t.frauds*other.rows <= other.frauds*t.rows {
		return 0
	}
	return t.likelihood() + other.likelihood() - tally{t.frauds + other.frauds, t.rows + other.rows}.likelihood()
}

// beatsChance reports whether a rule is more than the luckiest of all that could have been
// tried. It must stand out from the rows that no rule takes, and from those that each of
// its conditions alone keeps out. The bound is Bonferroni's.
func (s *search) beatsChance(when []fraud.Condition) bool {
	var inside, outside tally
	keptOut := make([]tally, len(when))
	s.mark(when)
	for i, unmet := range s.unmet {
		switch {
		case s.taken[i]:
		case unmet == 0:
			inside.add(s.stakes[i])
		default:
			outside.add(s.stakes[i])
			if bits.OnesCount16(unmet) == 1 {
				keptOut[bits.TrailingZeros16(unmet)].add(s.stakes[i])
			}
		}
	}
	// Neighbouring cuts take nearly the same rows, so n of them are worth about log n tries.
	const risk = 0.05
	choice := math.Log(float64(s.rows.Width) * math.Log(float64(s.rows.N)))
	for _, out := range keptOut {
		if inside.surprise(out) < choice-math.Log(risk) {
			return false
		}
	}
	return inside.surprise(outside) >= float64(len(when))*choice-math.Log(risk)
}
