package policy

import (
	"math"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
)

// Thresholds are the two cuts of one mode. A probability at a cut is over it.
type Thresholds struct {
	// Review applies to [Concern].
	Review float32 `json:"review"`
	// Fraudulent applies to the probability of fraud.
	Fraudulent float32 `json:"fraudulent"`
}

// Decide settles a row from its probabilities, in the order of [fraud.TwoClasses]
// or [fraud.ThreeClasses]. Only a comparison that holds can clear a row, so a NaN
// never does.
func (t Thresholds) Decide(p []float32) fraud.Decision {
	switch {
	case p[len(p)-1] >= t.Fraudulent:
		return fraud.Fraudulent
	case Concern(p) < t.Review:
		return fraud.Legitimate
	}
	return fraud.Review
}

// Concern is the probability that a row is anything but legitimate. It is summed,
// since 1 − P(legitimate) would lose the digits of a small one.
func Concern(p []float32) float32 {
	var sum float32
	for _, x := range p[1:] {
		sum += x
	}
	return sum
}

// Likeliest returns the class that a plain classifier decides on: of several with the
// highest probability, the first.
func Likeliest(p []float32) int { return slices.Index(p, slices.Max(p)) }

// ByMode holds the thresholds of every mode.
type ByMode map[Mode]Thresholds

// Flags reports whether any mode would stop or review a row.
func (m ByMode) Flags(p []float32) bool { return m[Conservative].Decide(p) != fraud.Legitimate }

// ladder is four falling cuts, which count recall β = ½, 1, 2 and 4 times as
// much as precision.
type ladder [4]float32

// modes gives each mode one rung to stop payments at and one to review them at.
func modes(stop ladder, review []float32) ByMode {
	return ByMode{
		Strict:       {Fraudulent: stop[0], Review: review[0]},
		Standard:     {Fraudulent: stop[1], Review: review[1]},
		Conservative: {Fraudulent: stop[2], Review: review[2]},
	}
}

// Unfitted returns the thresholds for a scorer that comes with none: 1/(1+β²),
// the break-even probability when a miss costs β² false alarms.
func Unfitted() ByMode {
	cuts := ladder{0.8, 0.5, 0.2, 1.0 / 17}
	return modes(cuts, cuts[1:])
}

// FitTwoClasses chooses thresholds from held-out scores. Review is the band
// between a mode's own rung and the next one down.
func FitTwoClasses(frauds metric.Ranking) ByMode {
	cuts := fitLadder(frauds)
	return modes(cuts, cuts[1:])
}

// FitThreeClasses is [FitTwoClasses] for labels with a review class, which give
// the lower threshold a ranking of its own, by [Concern].
func FitThreeClasses(frauds, concerns metric.Ranking) ByMode {
	review := fitLadder(concerns)
	return modes(fitLadder(frauds), review[:3])
}

// FitUnlabelled chooses thresholds from held-out scores alone, which it sorts. Each
// rung flags at most a fixed share of the rows.
func FitUnlabelled(scores []float32) ByMode {
	slices.Sort(scores)
	var cuts ladder
	for i, share := range [...]float64{0.0005, 0.002, 0.01, 0.05} {
		highestCleared := scores[len(scores)-1-int(share*float64(len(scores)))]
		cuts[i] = math.Nextafter32(highestCleared, 1)
	}
	return modes(cuts, cuts[1:])
}

// fitLadder finds the cut with the best Fβ for each rung. On few frauds several
// rungs can find the same one, so neighbours are held a factor of two apart in
// odds. That keeps the modes distinct and the review band open.
func fitLadder(r metric.Ranking) ladder {
	var cuts ladder
	cuts[1] = r.BestCut(1)
	cuts[0] = max(r.BestCut(0.5), scaleOdds(cuts[1], 2))
	cuts[2] = min(r.BestCut(2), scaleOdds(cuts[1], 0.5))
	cuts[3] = min(r.BestCut(4), scaleOdds(cuts[2], 0.5))
	return cuts
}

func scaleOdds(p, factor float32) float32 { return p * factor / (1 - p + p*factor) }
