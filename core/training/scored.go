package training

import (
	"fmt"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/scoring"
)

// scored is rows that a model did not learn from, with its scores and the truth.
type scored struct {
	scores  fraud.Scores
	classes fraud.Classes
	labels  []int32
	// groups is each row's account, or for a table a number of its own.
	groups      []int
	legitWeight float64
}

// newScored pairs scores with the rows that they are for.
func newScored(scores fraud.Scores, rows []int, labels *fraud.Labels, history *History, legitWeight float64) scored {
	s := scored{scores: scores, classes: labels.Classes, labels: pick(labels.Of, rows), groups: rows, legitWeight: legitWeight}
	if history != nil {
		s.groups = pick(history.Accounts, rows)
	}
	return s
}

func (s scored) weight(i int) float64 {
	if s.labels[i] == legitimate && s.classes.AboutFraud() {
		return s.legitWeight
	}
	return 1
}

// checkClasses returns an error unless the rows have classes to tell apart.
func (s scored) checkClasses() error {
	counts := tally(s.labels, s.classes)
	switch only := slices.Index(counts, len(s.labels)); {
	case len(s.labels) == 0:
		return fmt.Errorf("%w: there are no rows to evaluate", errOneClass)
	case only >= 0:
		return fmt.Errorf("%w: all %d rows to evaluate are %q", errOneClass, len(s.labels), s.classes[only])
	case s.classes.AboutFraud() && counts[len(counts)-1] == 0:
		return fmt.Errorf("%w: none of the %d rows to evaluate is %q", errOneClass, len(s.labels), fraud.Fraudulent)
	}
	return nil
}

// outcomes judges each row by a figure of its probabilities, against whether its
// class lies from low to high.
func (s scored) outcomes(figure func(p []float32) float32, low, high int) []metric.Outcome {
	outcomes := make([]metric.Outcome, len(s.labels))
	for i, class := range s.labels {
		outcomes[i] = metric.Outcome{
			Score:    figure(s.scores.Row(i)),
			Positive: low <= int(class) && int(class) <= high,
			Weight:   s.weight(i),
			Group:    s.groups[i],
		}
	}
	return outcomes
}

// rank orders the rows by their probability of one class.
func (s scored) rank(class int) metric.Ranking {
	return metric.Rank(s.outcomes(func(p []float32) float32 { return p[class] }, class, class))
}

// calibrate fits a calibration to raw scores, and applies it to them.
func (s scored) calibrate() scoring.Calibration { return s.recalibrate(nil) }

// fewestToRecalibrate is how many rows it takes, on each side of a step, to improve on a
// calibration that was fitted to more.
const fewestToRecalibrate = 10

// recalibrate is calibrate for some of the rows that overall was fitted to.
func (s scored) recalibrate(overall scoring.Calibration) scoring.Calibration {
	last := len(s.classes) - 1
	calibration, counts, upTo := make(scoring.Calibration, last), tally(s.labels, s.classes), 0
	for k := range calibration {
		if upTo += counts[k]; overall != nil && min(upTo, len(s.labels)-upTo) < fewestToRecalibrate {
			calibration[k] = overall[k]
			continue
		}
		logit := func(p []float32) float32 { return float32(scoring.StepLogit(p, k)) }
		calibration[k] = metric.FitPlatt(s.outcomes(logit, k+1, last))
	}
	calibration.Apply(s.scores)
	return calibration
}

// thresholds chooses those of each mode, for calibrated scores.
func (s scored) thresholds() policy.ByMode {
	last := len(s.classes) - 1
	if last == 1 {
		return policy.FitTwoClasses(s.rank(last))
	}
	return policy.FitThreeClasses(s.rank(last), metric.Rank(s.outcomes(policy.Concern, review, last)))
}
