package htmlreport

import (
	"slices"
	"strings"

	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/training"
)

const (
	mostTraces  = 24
	lossesTitle = "Losses"
)

// traces draws what a plugin reported as it learned: the losses together, and each
// other figure alone.
func traces(all []training.Trace) section {
	if len(all) == 0 {
		return section{}
	}
	s := section{Title: "Training"}
	var losses []training.Trace
	var others []chart
	for _, t := range limit(&s, all, mostTraces, "figures") {
		title, reading := t.Name, "The plugin reported this figure as it learned."
		switch {
		case strings.Contains(strings.ToLower(t.Name), "loss"):
			losses = append(losses, t)
			continue
		case t.Name == "temperature":
			title, reading = "Annealing", "As the temperature falls, soft conditions harden into the crisp ones of the rules."
		case t.Name == "alpha":
			title, reading = "The network's share, α", "The score is α times the network's answer, plus 1 − α times that of the rules."
		}
		c := traceChart(title, reading, t)
		if c.Series[0].Name = ""; title != t.Name {
			c.Y.Title = t.Name
		}
		others = append(others, c)
	}
	for some := range slices.Chunk(losses, len(inks)) {
		s.Charts = append(s.Charts, traceChart(lossesTitle,
			"A loss should settle. One on validation rows that climbs while the others fall is a sign of overfitting.", some...))
	}
	s.Charts = append(s.Charts, others...)
	return s
}

func traceChart(title, reading string, traces ...training.Trace) chart {
	var points [][]metric.Point
	for _, t := range traces {
		points = append(points, t.Points)
	}
	low, high := bounds(points...)
	c := chart{Title: title, Reading: reading, X: linear("epoch or step", low.X, high.X, true), Y: padded("", low.Y, high.Y)}
	for i, t := range traces {
		c.line(t.Name, inks[i], t.Points...)
	}
	return c
}
