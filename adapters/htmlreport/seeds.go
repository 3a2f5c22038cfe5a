package htmlreport

import (
	"fmt"
	"math"
	"slices"

	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/training"
)

const mostSpreads = 24

func seeds(all *training.Seeds) section {
	if all == nil {
		return section{}
	}
	s := section{
		Title: "Seeds",
		Text: []string{fmt.Sprintf("Seeds %d to %d each had their own split and training, and the first gave the model that is kept.",
			all.Seeds[0], all.Seeds[len(all.Seeds)-1])},
		Reading: "Each dot is one seed's figure on its own test rows. A difference between two models that is smaller than the band may be chance.",
	}
	figures := table{Header: []string{"Figure", "Mean", "Deviation", "Lowest", "Highest"}}
	for _, f := range all.Figures {
		figures.add(f.Title, figure(f.Mean), figure(f.Deviation), figure(slices.Min(f.Values)), figure(slices.Max(f.Values)))
	}
	s.Tables = []table{figures}
	for _, f := range limit(&s, all.Figures, mostSpreads, "figures") {
		c := spreadChart(f)
		s.Panels, s.Legend = append(s.Panels, c), c.Legend()
	}
	return s
}

func spreadChart(f training.Spread) chart {
	left, right := 0.5, float64(len(f.Values))+0.5
	low, high := f.Mean-f.Deviation, f.Mean+f.Deviation
	c := chart{Title: f.Title, X: linear("run", left, right, true), Y: padded("", min(low, slices.Min(f.Values)), max(high, slices.Max(f.Values)))}
	c.area("mean ± deviation", sky, metric.Point{X: left, Y: low}, metric.Point{X: right, Y: low}, metric.Point{X: right, Y: high}, metric.Point{X: left, Y: high})
	c.line("mean", grey, metric.Point{X: left, Y: f.Mean}, metric.Point{X: right, Y: f.Mean})
	points := make([]metric.Point, len(f.Values))
	for i, value := range f.Values {
		points[i] = metric.Point{X: float64(i + 1), Y: value}
	}
	c.dots(marker, "one seed", blue, points...)
	return c
}

func recurrence(all *training.Seeds) section {
	if all == nil || len(all.Recurrence) == 0 {
		return section{}
	}
	inputs := table{Header: []string{"Input", "In the rules of", ""}}
	for _, r := range all.Recurrence {
		inputs.Rows = append(inputs.Rows, row{
			Name:  r.Input,
			Cells: []string{fmt.Sprintf("%d of %d seeds", r.Seeds, len(all.Seeds))},
			Bar:   math.Ceil(100 * float64(r.Seeds) / float64(len(all.Seeds))),
		})
	}
	return section{
		Title:  "Inputs that recur",
		Text:   []string{"An input that most seeds put in a rule says something about the data. One that few do may be chance."},
		Tables: []table{inputs},
	}
}
