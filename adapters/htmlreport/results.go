package htmlreport

import (
	"fmt"
	"slices"

	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/training"
)

const mostClasses = 24

// These follow the order of the modes.
var (
	modeShapes = []shape{halo, marker, square}
	modeInks   = []ink{amber, red, black}
)

// results shows how a scorer did on some rows, which the notes describe.
func results(r *training.Report, notes ...string) []section {
	if r.Detection == nil {
		return classification(r, notes)
	}
	return detection(r, notes)
}

func detection(r *training.Report, notes []string) []section {
	standard, curves := r.Modes[0], r.Curves
	inMode := fmt.Sprintf("in %s mode", standard.Mode)
	s := section{Title: "Results", Text: append([]string{fmt.Sprintf("On %s rows with %s frauds.", count(r.Rows), count(r.Frauds))}, notes...)}
	if r.LegitWeight != 1 {
		s.Text = append(s.Text, fmt.Sprintf("Each legitimate row counts %v times.", r.LegitWeight))
	}
	s.Tiles = []tile{
		{"PR-AUC", figure(r.PRAUC), fmt.Sprintf("95%% interval %.3f to %.3f", r.PRAUCInterval.Low, r.PRAUCInterval.High)},
		{"Recall", figure(standard.Recall), "of the frauds are stopped " + inMode},
		{"Precision", figure(standard.Precision), "of the rows that it stops are frauds"},
		{"ROC-AUC", figure(r.ROCAUC), "0.5 is guessing"},
		{"Accuracy", figure(standard.Accuracy), figure(r.AlwaysLegitimate) + " for “always legitimate”"},
	}

	modes := table{Header: []string{"Mode", "Recall", "Precision", "F1", "Sent to review", "Recall with review", "Review from", "Fraudulent from"}}
	pr, roc := prChart(), rocChart()
	pr.line("", blue, curves.PR...)
	roc.line("", blue, curves.ROC...)
	for i, m := range r.Modes {
		modes.add(string(m.Mode), figure(m.Recall), figure(m.Precision), figure(m.F1), percent(m.ReviewRate), figure(m.RecallWithReview),
			fmt.Sprintf("%.4g", m.Thresholds.Review), fmt.Sprintf("%.4g", m.Thresholds.Fraudulent))
		if m.Recall > 0 {
			pr.dots(modeShapes[i], string(m.Mode), modeInks[i], metric.Point{X: m.Recall, Y: m.Precision})
		}
	}

	scores := scoreChart("Scores by class", "probability of fraud", curves)
	scores.Y.Title = "share of the class"
	scores.Reading = "Each class adds up to 100%, and the less they overlap the better. An upright line is a threshold " + inMode + "."
	if len(curves.Groups) == 2 { // with a review class, that threshold is on another score
		scores.uprights("review from", grey, training.LogOdds(standard.Thresholds.Review))
	}
	scores.uprights("fraudulent from", black, training.LogOdds(standard.Thresholds.Fraudulent))
	s.Tables, s.Charts = []table{modes}, []chart{pr, roc, scores}
	return []section{s}
}

func classification(r *training.Report, notes []string) []section {
	s := section{
		Title: "Results",
		Text:  append([]string{fmt.Sprintf("On %s rows, with each class set against the rest.", count(r.Rows))}, notes...),
		Tiles: []tile{{"Accuracy", figure(r.Accuracy), figure(r.AlwaysCommonest) + " for always the commonest class"}},
	}
	classes := table{Header: []string{"Class", "Rows", "PR-AUC", "Recall", "Precision", "F1", "ROC-AUC"}}
	for _, c := range r.Classes {
		classes.add(c.Class, count(c.Rows), figure(c.PRAUC), figure(c.Recall), figure(c.Precision), figure(c.F1), figure(c.ROCAUC))
	}
	s.Tables = []table{classes}

	scores := section{
		Title:   "Scores by class",
		Reading: "Each panel shows the probability given to one class, for its own rows and for all others. The less they overlap, the better.",
	}
	for some := range slices.Chunk(limit(&s, r.Classes, mostClasses, "classes"), len(inks)) {
		pr, roc := prChart(), rocChart()
		for i, c := range some {
			pr.line(c.Class, inks[i], c.Curves.PR...)
			roc.line(c.Class, inks[i], c.Curves.ROC...)
			scores.Panels = append(scores.Panels, scoreChart(c.Class, "probability", c.Curves))
		}
		s.Charts = append(s.Charts, pr, roc)
	}
	scores.Legend = scores.Panels[0].Legend()
	return []section{s, scores}
}

func withAndWithout(with *training.Report, a *training.Augmentation) section {
	if a == nil || a.TestWithout == nil {
		return section{}
	}
	figures := table{Header: []string{"Trained", "Recall", "Precision", "F1", "PR-AUC"}}
	pr, roc := prChart(), rocChart()
	add := func(name string, ink ink, r *training.Report) {
		m := r.Modes[0]
		figures.add(name, figure(m.Recall), figure(m.Precision), figure(m.F1), figure(r.PRAUC))
		pr.line(name, ink, r.Curves.PR...)
		roc.line(name, ink, r.Curves.ROC...)
	}
	add(fmt.Sprintf("with %s rows from %s", count(a.Rows), a.Augmenter), blue, with)
	add("without", red, a.TestWithout)
	pr.Reading = "The higher curve is the better. With few frauds among the test rows, a small gap is chance."
	return section{
		Title:  "With and without new frauds",
		Text:   []string{fmt.Sprintf("The scorer was trained again on the real rows alone. Both were tested on the same rows, in %s mode.", with.Modes[0].Mode)},
		Tables: []table{figures},
		Charts: []chart{pr, roc},
	}
}

func prChart() chart {
	return chart{
		Title: "Precision and recall", X: unit("recall"), Y: unit("precision"),
		Reading: "Moving right flags more rows. The longer a curve stays near the top, the fewer of them are false alarms.",
	}
}

func rocChart() chart {
	c := chart{
		Title: "ROC", X: unit("false positive rate"), Y: unit("recall"),
		Reading: "The nearer a curve comes to the top left corner, the better. The diagonal is guessing.",
	}
	c.line("", grey, metric.Point{}, metric.Point{X: 1, Y: 1})
	return c
}

func scoreChart(title, score string, c training.Curves) chart {
	return histogram(title, odds(score+", on a scale of log-odds", c.Scores.Low, c.Scores.High), c.Scores, c.Groups)
}
