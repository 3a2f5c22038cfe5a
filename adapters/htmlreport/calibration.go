package htmlreport

import (
	"slices"

	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/training"
)

func (f findings) calibration() section {
	bands := f.study.Reliability
	if bands == nil {
		return section{}
	}
	s := section{Title: "Calibration", Text: []string{"If scores are probabilities, then of the " + f.noun() + "s that score 10%, one in ten is a fraud."}}
	switch {
	case f.origin().Unlabelled:
		s.Text = append(s.Text, "This model learned with no labels, so its scores only rank.")
	case slices.ContainsFunc(bands, training.Band.Off):
		s.Text = append(s.Text, "The marked bands are off by more than chance, and by enough to matter.")
	default:
		s.Text = append(s.Text, "No band is clearly off, though one with few frauds could hide much.")
	}
	t := table{Header: []string{"Score", "Rows", "Frauds expected", "Frauds seen", "Mean score", "Share of frauds", "95% interval"}}
	for _, b := range bands {
		if t.add(bandName(b), number(b.Rows, 0), number(b.Expected, 1), count(b.Frauds), roughly(b.Said()), roughly(b.Seen()), between(b.Interval)); b.Off() {
			t.last().Style, t.last().Tag = marked, "off"
		}
	}
	s.Charts, s.Further = []chart{reliabilityChart(bands)}, []table{t}
	return s
}

func bandName(b training.Band) string {
	return between(metric.Interval{Low: float64(b.Low), High: float64(b.High)})
}

// reliabilityChart is in log-odds, where one in ten thousand is as legible as one in two.
func reliabilityChart(bands training.Reliability) chart {
	at := func(p float64) float64 { return float64(training.LogOdds(float32(p))) }
	scale := func(title string) axis {
		a := axis{Title: title, low: at(min(max(bands[0].Said()/2, 1e-5), 0.005)), high: at(0.999)}
		for _, p := range []float64{0.5, 0.01, 0.0001, 0.99, 0.1, 0.9, 0.001} {
			if at(p) >= a.low {
				a.mark(at(p), roughly(p))
			}
		}
		return a
	}
	c := chart{
		Title: "Scores against what happened", Wide: true, X: scale("mean score, on a scale of log-odds"), Y: scale("share that were frauds"),
		Reading: "A well calibrated band's interval crosses the diagonal. Above it, the score understates the risk. A band with no frauds, or nothing else, lies on the frame.",
	}
	var dots, tops []metric.Point
	var bottoms []float64
	for _, b := range bands {
		dots = append(dots, metric.Point{X: at(b.Said()), Y: at(b.Seen())})
		tops, bottoms = append(tops, metric.Point{X: at(b.Said()), Y: at(b.Interval.High)}), append(bottoms, at(b.Interval.Low))
	}
	c.line("a true probability", grey, metric.Point{X: c.X.low, Y: c.X.low}, metric.Point{X: c.X.high, Y: c.X.high})
	c.whiskers("95% interval", blue, tops, bottoms)
	c.dots(marker, "a band of scores", blue, dots...)
	return c
}
