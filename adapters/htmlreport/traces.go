package htmlreport

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/training"
)

const mostTraces = 24

// traces draws what a plugin reported as it learned: the losses together, with the
// given way to read them, and each other figure alone.
func traces(all []training.Trace, lossReading string) section {
	if len(all) == 0 {
		return section{}
	}
	s := section{Title: "Training"}
	var losses []training.Trace
	var known, others []chart
	for _, t := range limit(&s, all, mostTraces, "figures") {
		switch name := strings.ToLower(t.Name); {
		case strings.Contains(name, "loss") || name == "cross_entropy":
			losses = append(losses, t)
		case name == "temperature":
			known = append(known, traceChart("Annealing", "As the temperature falls, soft conditions harden into the crisp ones of the rules.", t))
		case name == "alpha":
			known = append(known, traceChart("The network's share, α", "The rules have the rest of the score.", t))
		default:
			others = append(others, traceChart(t.Name, "The plugin reported this figure as it learned.", t))
		}
	}
	// A total has a shorter name than its parts, and so gets the solid line.
	slices.SortStableFunc(losses, func(a, b training.Trace) int { return cmp.Compare(len(a.Name), len(b.Name)) })
	for some := range slices.Chunk(losses, len(inks)) {
		s.Charts = append(s.Charts, lossChart(lossReading, some))
	}
	s.Charts = slices.Concat(s.Charts, known, others)
	return s
}

func traceChart(title, reading string, t training.Trace) chart {
	low, high := bounds(t.Points)
	c := chart{Title: title, Reading: reading, X: steps(low.X, high.X), Y: padded(low.Y, high.Y)}
	c.line("", blue, t.Points...)
	return c
}

// lossChart has a logarithmic scale if on a linear one the smaller losses would lie flat.
func lossChart(reading string, losses []training.Trace) chart {
	var points []metric.Point
	least := math.Inf(1) // of those above 0
	for _, t := range losses {
		for _, p := range t.Points {
			if points = append(points, p); p.Y > 0 {
				least = min(least, p.Y)
			}
		}
	}
	low, high := bounds(points)
	c := chart{Title: "Losses", Reading: reading, Wide: true, X: steps(low.X, high.X), Y: padded(low.Y, high.Y)}
	if low.Y >= 0 && high.Y > 25*least {
		c.Y = logarithmic("on a log scale; anything lower lies on the frame", max(least, high.Y/1e4)/1.25, high.Y*1.25)
	}
	for i, t := range losses {
		c.line(t.Name, inks[i], t.Points...)
	}
	return c
}

func steps(first, last float64) axis { return linear("epoch or step", first, last, true) }
