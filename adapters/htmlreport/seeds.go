package htmlreport

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/training"
)

func seeds(all *training.Seeds) section {
	if all == nil {
		return section{}
	}
	figures := table{
		Header:  []string{"Figure", "Mean", "Deviation", "From 0 to 1", "Seed by seed"},
		Reading: "Each dot is one seed's figure on the test rows, and the band is the mean ± the deviation. A difference between two models that is smaller than the band may be chance.",
	}
	s := section{Title: "Seeds", Text: []string{
		fmt.Sprintf("Seeds %d to %d each had their own training, and the first gave the model that is kept. Each splits a table anew, while a log keeps its split, so its band leaves out the chance of which rows are tested.", all.Seeds[0], all.Seeds[len(all.Seeds)-1]),
	}}
	for _, f := range all.Figures {
		figures.Rows = append(figures.Rows, spread(f))
	}
	s.Tables = []table{figures}
	return s
}

// spread draws a figure's values if they are shares, and lists them.
func spread(f training.Spread) row {
	strip := newStrip()
	values, points := make([]string, len(f.Values)), make([]metric.Point, len(f.Values))
	for i, value := range f.Values {
		values[i], points[i] = figure(value), metric.Point{X: value, Y: 0.5}
	}
	if slices.Max(f.Values) <= 1 {
		strip.band(sky, f.Mean-f.Deviation, f.Mean+f.Deviation)
		strip.dots(discs, "", black, points...)
	}
	return row{Name: f.Title, Cells: []string{figure(f.Mean), figure(f.Deviation)}, Strip: &strip, Note: strings.Join(values, ", ")}
}

func recurrence(all *training.Seeds) section {
	if all == nil || len(all.Recurrence) == 0 {
		return section{}
	}
	inputs := table{
		Header:  []string{"Input", "In the rules of", "From no seed to all"},
		Reading: "An input that most seeds put in a rule says something about the data. One that few do may be chance.",
	}
	for _, r := range all.Recurrence {
		inputs.Rows = append(inputs.Rows, row{Name: r.Input, Cells: []string{fmt.Sprintf("%d of %d seeds", r.Seeds, len(all.Seeds))}, Strip: bar(float64(r.Seeds) / float64(len(all.Seeds)))})
	}
	return section{Title: "Inputs that recur", Tables: []table{inputs}}
}
