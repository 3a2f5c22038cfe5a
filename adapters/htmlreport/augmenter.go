package htmlreport

import (
	"fmt"
	"math"

	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/training"
)

const (
	mostSnapshots = 120
	// snapshotDots bounds the dots of each kind in all snapshots together.
	snapshotDots = 18_000
)

func augmented(a Augmenter) chapter {
	learning := traces(a.Portrait.Traces, "Where two networks play against each other, their losses should level off, with neither falling to 0.")
	return chapter{
		Kind: "Augmenter", Name: a.Name, Facts: []string{count(a.Rows) + " new rows"},
		Sections: []section{likeness(a.Trial, a.Portrait), snapshots(a.Portrait), learning},
	}
}

func likeness(t *training.Trial, p *training.Portrait) section {
	final := plane("The final rows", p, p.Real, p.Made)
	final.Wide = true
	final.X.Title = fmt.Sprintf("first component, %.0f%% of the variance", 100*p.Explained[0])
	final.Y.Title = fmt.Sprintf("second component, %.0f%%", 100*p.Explained[1])
	final.Reading = "A sample of each kind, on the first two principal components of the real frauds. Good synthetic rows cover the real ones and go nowhere else."
	s := section{Title: "Real against synthetic rows", Charts: []chart{final}}
	if t == nil {
		s.Text = []string{fmt.Sprintf("Their likeness was not measured. That takes a second fit, with some of at least %d frauds held out.", training.FewestToMeasure)}
		return s
	}
	s.Text = []string{fmt.Sprintf("The figures are from a separate fit on %s of the frauds, with %s held out.", count(t.Trained), count(t.HeldOut))}
	novelty := tile{"Novelty", fmt.Sprintf("%.3f", t.Novelty), "1 is best, and 0 is copying"}
	if math.IsNaN(t.Novelty) {
		novelty.Value, novelty.Note = "none", "most of the real frauds repeat each other"
	}
	s.Tiles = []tile{
		{"Shape", fmt.Sprintf("%.3f", t.Shape), "of each column; 1 is best"},
		{"Correlation", fmt.Sprintf("%.3f", t.Correlation), "between columns; 1 is best"},
		{"Detection", fmt.Sprintf("%.3f", t.Detection), "0.5 is best, and 1 is always found out"},
		novelty,
	}
	return s
}

func snapshots(p *training.Portrait) section {
	if len(p.Snapshots) == 0 {
		return section{}
	}
	s := section{
		Title:   "As it learned",
		Reading: "Every panel has the axes of the final rows, and a row beyond them lies on the frame. Synthetic rows that shrink to a clump mean that the augmenter has collapsed.",
	}
	some := metric.Thin(p.Snapshots, mostSnapshots)
	if len(some) < len(p.Snapshots) {
		s.Text = []string{fmt.Sprintf("Only %d of the %s snapshots are drawn, evenly spaced.", len(some), count(len(p.Snapshots)))}
	}
	dots := snapshotDots / len(some)
	for _, snapshot := range some {
		c := plane("After epoch "+count(snapshot.Step), p, metric.Thin(p.Real, dots), metric.Thin(snapshot.Made, dots))
		s.Panels, s.Legend = append(s.Panels, c), c.Legend()
	}
	return s
}

// plane draws rows on axes that depend on the portrait alone.
func plane(title string, p *training.Portrait, genuine, made []metric.Point) chart {
	low, high := bounds(p.Real, p.Made)
	c := chart{Title: title, X: padded(low.X, high.X), Y: padded(low.Y, high.Y)}
	c.dots(discs, "real", blue, genuine...)
	c.dots(specks, "synthetic", red, made...)
	return c
}
