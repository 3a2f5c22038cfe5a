package training

import (
	"errors"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/policy"
)

// Report is how well a scorer did on labelled rows. It has the figures of either a
// fraud scorer or a plain classifier.
type Report struct {
	Rows int `json:"rows"`
	*Detection
	*Classification
}

// AccuracyInterval is that of a plain classifier.
func (r *Report) AccuracyInterval() metric.Interval {
	return metric.Wilson(min(r.Accuracy, 1), float64(r.Rows))
}

// Detection is how well fraud was told from the rest. Each legitimate row counts
// LegitWeight times in every figure.
type Detection struct {
	Frauds        int             `json:"frauds"`
	LegitWeight   float64         `json:"legit_weight"`
	PRAUC         float64         `json:"pr_auc"`
	PRAUCInterval metric.Interval `json:"pr_auc_interval"`
	Modes         []ModeReport    `json:"modes"`
	ROCAUC        float64         `json:"roc_auc"`
	// AlwaysLegitimate is the accuracy of calling no row fraudulent.
	AlwaysLegitimate float64 `json:"always_legitimate_accuracy"`
	Curves           Curves  `json:"-"`
}

// Prevalence is the share of rows that are frauds, and so the PR-AUC of guessing.
func (d *Detection) Prevalence() float64 { return 1 - d.AlwaysLegitimate }

// BeatsChance reports whether the whole interval of the PR-AUC lies clear of guessing. The margin
// is there because a random order scores a little above the prevalence.
func (d *Detection) BeatsChance() bool {
	const margin = 1.25 // in odds
	low, p := d.PRAUCInterval.Low, d.Prevalence()
	return low*(1-p) > margin*p*(1-low)
}

// In returns the figures of one mode.
func (d *Detection) In(mode policy.Mode) ModeReport {
	return d.Modes[slices.Index(policy.Modes(), mode)]
}

// ModeReport judges one mode's fraudulent decisions, and counts its reviews.
type ModeReport struct {
	Mode       policy.Mode       `json:"mode"`
	Thresholds policy.Thresholds `json:"thresholds"`
	Hits
	Accuracy float64 `json:"accuracy"`
	// ReviewRate is the share of rows sent to review, and RecallWithReview the share
	// of frauds that were either stopped or sent there.
	ReviewRate       float64 `json:"review_rate"`
	RecallWithReview float64 `json:"recall_with_review"`
}

// Hits judges the rows that were called one class.
type Hits struct {
	Recall    float64 `json:"recall"`
	Precision float64 `json:"precision"`
	F1        float64 `json:"f1"`
}

func hitsOf(c metric.Confusion) Hits {
	return Hits{Recall: c.Recall(), Precision: c.Precision(), F1: c.F(1)}
}

// Classification is how well a plain classifier did.
type Classification struct {
	// Classes leaves out any that the rows lack.
	Classes  []ClassReport `json:"classes"`
	Accuracy float64       `json:"accuracy"`
	// AlwaysCommonest is the accuracy of always naming the commonest class.
	AlwaysCommonest float64 `json:"always_commonest_accuracy"`
}

// ClassReport judges one class against the rest.
type ClassReport struct {
	Class string  `json:"class"`
	Rows  int     `json:"rows"`
	PRAUC float64 `json:"pr_auc"`
	Hits
	ROCAUC float64 `json:"roc_auc"`
	Curves Curves  `json:"-"`
}

var errOneClass = errors.New("there is nothing to tell apart")

// evaluate judges calibrated scores. thresholds is nil for a plain classifier.
func (s scored) evaluate(thresholds policy.ByMode) (*Report, error) {
	if err := s.checkClasses(); err != nil {
		return nil, err
	}
	counts, report := tally(s.labels, s.classes), &Report{Rows: len(s.labels)}
	if thresholds == nil {
		report.Classification = s.classification(counts)
		return report, nil
	}
	last := len(counts) - 1
	ranking := s.rank(last)
	d := &Detection{
		Frauds: counts[last], LegitWeight: s.legitWeight,
		PRAUC: ranking.PRAUC(), PRAUCInterval: ranking.PRAUCInterval(), ROCAUC: ranking.ROCAUC(),
		Curves: s.fraudCurves(ranking, thresholds[policy.Standard]),
	}
	for _, mode := range policy.Modes() {
		t := thresholds[mode]
		var stopped, held metric.Confusion
		for i, class := range s.labels {
			decision := t.Decide(s.scores.Row(i))
			stopped.Add(decision == fraud.Fraudulent, int(class) == last, s.weight(i))
			held.Add(decision != fraud.Legitimate, int(class) == last, s.weight(i))
		}
		d.AlwaysLegitimate = 1 - stopped.Prevalence()
		d.Modes = append(d.Modes, ModeReport{
			Mode: mode, Thresholds: t, Hits: hitsOf(stopped), Accuracy: stopped.Accuracy(),
			ReviewRate: held.Flagged() - stopped.Flagged(), RecallWithReview: held.Recall(),
		})
	}
	report.Detection = d
	return report, nil
}

func (s scored) classification(counts []int) *Classification {
	rows := float64(len(s.labels))
	c := &Classification{AlwaysCommonest: float64(slices.Max(counts)) / rows}
	called := make([]int, len(s.labels))
	for i := range called {
		called[i] = policy.Likeliest(s.scores.Row(i))
	}
	for class, n := range counts {
		if n == 0 {
			continue
		}
		var confusion metric.Confusion
		for i, truth := range s.labels {
			confusion.Add(called[i] == class, int(truth) == class, 1)
		}
		ranking := s.rank(class)
		c.Accuracy += confusion.Caught / rows
		c.Classes = append(c.Classes, ClassReport{
			Class: s.classes[class], Rows: n, PRAUC: ranking.PRAUC(), Hits: hitsOf(confusion), ROCAUC: ranking.ROCAUC(),
			Curves: s.classCurves(ranking, class),
		})
	}
	return c
}
