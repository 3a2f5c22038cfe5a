package training

import (
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/policy"
)

// Curves are how well the probability of one class sets its rows apart.
type Curves struct {
	// PR and ROC are weighted as the figures are.
	PR, ROC []metric.Point
	// Scores holds the log-odds of that probability, for each of Groups.
	Scores metric.Histogram
	Groups []string
}

// fraudCurves groups the scores by class, over a span that holds the thresholds.
func (s scored) fraudCurves(ranking metric.Ranking, t policy.Thresholds) Curves {
	scores := s.logOdds(len(s.classes)-1, len(s.classes), func(label int) int { return label })
	histogram := metric.NewHistogram(scores, metric.Extent, LogOdds(t.Review), LogOdds(t.Fraudulent))
	return Curves{PR: ranking.PRCurve(), ROC: ranking.ROCCurve(), Scores: histogram, Groups: s.classes}
}

// classCurves sets one class of a plain classifier against the rest.
func (s scored) classCurves(ranking metric.Ranking, class int) Curves {
	scores := s.logOdds(class, 2, func(label int) int {
		if label == class {
			return 1
		}
		return 0
	})
	return Curves{
		PR: ranking.PRCurve(), ROC: ranking.ROCCurve(),
		Scores: metric.NewHistogram(scores, metric.Extent), Groups: []string{"other classes", "this class"},
	}
}

// logOdds sorts the rows' log-odds of a class into n groups.
func (s scored) logOdds(class, n int, groupOf func(label int) int) [][]float32 {
	groups := make([][]float32, n)
	for i, label := range s.labels {
		g := groupOf(int(label))
		groups[g] = append(groups[g], LogOdds(s.scores.Row(i)[class]))
	}
	return groups
}

// LogOdds places a probability among the scores of [Curves]. A float32 has few digits
// left within a millionth of 1, so both ends stop there.
func LogOdds(p float32) float32 {
	const least = 1e-6
	return float32(metric.Logit(max(p, least), max(1-p, least)))
}
