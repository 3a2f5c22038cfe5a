package htmlreport

import (
	"fmt"
	"math"
	"slices"

	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/training"
)

// sideBySide sets the scorer beside its stages and any that were trained with it.
func (f findings) sideBySide() section {
	peers := slices.Concat([]training.Peer{{Name: f.name(), Report: f.report}}, f.study.Stages)
	for _, other := range f.others {
		if !slices.ContainsFunc(peers, func(p training.Peer) bool { return p.Name == other.Name }) {
			peers = append(peers, other)
		}
	}
	if len(peers) == 1 {
		return section{}
	}
	s := section{Title: "Scorers side by side", Text: []string{"Each scored all of the same rows, on its own."}}
	if f.report.Detection == nil {
		s.Tables = []table{intervals(peers, "Accuracy", func(r *training.Report) (float64, metric.Interval) { return r.Accuracy, r.AccuracyInterval() })}
		return s
	}

	t := intervals(peers, "PR-AUC", func(r *training.Report) (float64, metric.Interval) { return r.PRAUC, r.PRAUCInterval })
	t.Header = slices.Insert(t.Header, len(t.Header)-1, "Recall", "Precision", "Sent to review")
	t.Reading += fmt.Sprintf(" Recall, precision and reviews are in %s mode.", f.Mode)
	for i, p := range peers {
		m := p.In(f.Mode)
		t.Rows[i].Cells = append(t.Rows[i].Cells, figure(m.Recall), figure(m.Precision), percent(m.ReviewRate))
	}
	if f.study.Lead != nil {
		s.Text = append(s.Text, lead(f.study.Lead))
		t.Reading += " The chain's lead is measured on the same draws for both, so its interval is narrower. The best stage was picked on these rows, which favours it."
	}
	pr := prChart()
	pr.Wide = true
	for i, p := range limit(&s, peers, len(inks), "curves") {
		pr.line(p.Name, inks[i], p.Curves.PR...)
	}
	s.Tables, s.Charts = []table{t}, []chart{pr}
	return s
}

// intervals lists one figure of each scorer, and draws them all on one scale.
func intervals(peers []training.Peer, title string, of func(*training.Report) (float64, metric.Interval)) table {
	low := 0.9
	for _, p := range peers {
		value, interval := of(p.Report)
		low = min(low, math.Floor(10*min(value, interval.Low))/10)
	}
	t := table{
		Header:  []string{"Scorer", title, "95% interval", fmt.Sprintf("From %.1g to 1", low)},
		Reading: "Each band is the 95% interval of the dot.",
	}
	for _, p := range peers {
		value, interval := of(p.Report)
		strip := chart{X: linear("", low, 1, false), Y: unit("")}
		strip.band(sky, interval.Low, interval.High)
		strip.dots(marker, "", black, metric.Point{X: value, Y: 0.5})
		t.Rows = append(t.Rows, row{Name: p.Name, Cells: []string{figure(value), span(interval)}, Strip: &strip})
	}
	t.Rows[0].Style = marked
	return t
}
