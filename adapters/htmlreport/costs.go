package htmlreport

import (
	"fmt"
	"math"
	"strings"

	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/policy"
)

const mostCurrencies = 3

// currencies are those that get a tile, a column and a chart.
func (f findings) currencies() []string {
	all := f.study.Costs.Currencies
	return all[:min(len(all), mostCurrencies)]
}

func moneyTitle(title, currency string) string {
	if currency == "" {
		return title
	}
	return title + ", " + currency
}

// load gives a number of rows as work: for each day of a log, or for each thousand rows of a table.
func (f findings) load(rows float64) float64 {
	if f.rows.Days > 0 {
		return rows / float64(f.rows.Days)
	}
	return 1000 * rows / f.study.Costs.Rows
}

func (f findings) loadUnit() string {
	if f.rows.Days > 0 {
		return "a day"
	}
	return "in 1,000 rows"
}

func (f findings) costs() section {
	c := f.study.Costs
	if c == nil {
		return section{}
	}
	s := section{Title: "What it costs", Text: []string{"A lower threshold misses less fraud, and troubles more good customers and reviewers."}}
	switch {
	case len(c.Currencies) == 0:
		s.Text = append(s.Text, "The data gives no plain amounts, so frauds are only counted.")
	case c.AmountColumn != "":
		s.Text = append(s.Text, "Money is read from the column “"+c.AmountColumn+"”.")
	case len(c.Currencies) > 1:
		s.Text = append(s.Text, "Currencies are never added together.")
	}
	limit(&s, c.Currencies, mostCurrencies, "currencies")
	s.Tables, s.Further = []table{f.modeCosts()}, []table{f.thresholdCosts()}
	s.Charts = []chart{f.costChart("Frauds missed", func(t metric.Tally) float64 { return float64(t.Payments) })}
	s.Charts[0].Reading = "Moving right lowers the threshold. Each mode is marked at all that it stops or sends to review."
	if f.hasReviewClass() {
		s.Charts[0].Reading += " It lies off the curve, since it also reviews what the labels call review."
	}
	for _, currency := range f.currencies() {
		s.Charts = append(s.Charts, f.costChart(moneyTitle("Money missed", currency), func(t metric.Tally) float64 { return t.Money[currency] }))
	}
	return s
}

// missedTitles heads the cells of missed.
func (f findings) missedTitles() []string {
	titles := []string{"Frauds missed"}
	for _, currency := range f.currencies() {
		titles = append(titles, moneyTitle("Money missed", currency))
	}
	return titles
}

func (f findings) missed(t metric.Tally) []string {
	cells := []string{count(t.Payments)}
	for _, currency := range f.currencies() {
		cells = append(cells, number(t.Money[currency], 2))
	}
	return cells
}

func (f findings) modeCosts() table {
	t := table{Title: "Each mode", Header: append([]string{"Mode", "Frauds stopped", "Frauds sent to review"}, f.missedTitles()...)}
	t.Header = append(t.Header, "Good "+f.noun()+"s stopped", "Reviews", "Reviews "+f.loadUnit())
	for _, mode := range []policy.Mode{policy.Strict, policy.Standard, policy.Conservative} {
		m := f.study.Costs.Modes[mode]
		cells := append([]string{count(m.Stopped.Payments), count(m.Reviewed.Payments)}, f.missed(m.Missed)...)
		if t.add(string(mode), append(cells, number(m.GoodStopped, 0), number(m.Reviews, 0), rate(f.load(m.Reviews)))...); mode == f.Mode {
			t.last().Style, t.last().Tag = marked, "in use"
		}
	}
	return t
}

func (f findings) thresholdCosts() table {
	t := table{
		Title:   "Each threshold",
		Header:  append(append([]string{"Flag from a score of"}, f.missedTitles()...), "Flagged", "Of them good", "Flagged "+f.loadUnit()),
		Reading: "What is flagged is the review load, if nothing were stopped outright. A threshold that is picked from this table will look better here than on new rows.",
	}
	if f.hasReviewClass() {
		t.Reading += " The modes review by another score, which adds the probability of the review class, so those thresholds are not listed."
	}
	flagged := 0.0
	for _, cost := range f.study.Costs.Ladder {
		var uses []string
		for _, m := range f.report.Modes {
			if m.Thresholds.Fraudulent == cost.Threshold {
				uses = append(uses, string(m.Mode)+" stops")
			}
			if m.Thresholds.Review == cost.Threshold && !f.hasReviewClass() {
				uses = append(uses, string(m.Mode)+" reviews")
			}
		}
		if uses == nil && cost.Flagged == flagged {
			continue // it says nothing new
		}
		t.add(fmt.Sprintf("%.4g", cost.Threshold), append(f.missed(cost.Missed), number(cost.Flagged, 0), number(cost.Good, 0), rate(f.load(cost.Flagged)))...)
		if flagged = cost.Flagged; uses != nil {
			t.last().Style, t.last().Tag = marked, strings.Join(uses, ", ")
		}
	}
	return t
}

func (f findings) hasReviewClass() bool { return len(f.report.Curves.Groups) > 2 }

func (f findings) costChart(title string, of func(metric.Tally) float64) chart {
	costs := f.study.Costs
	point := func(flagged float64, missed metric.Tally) metric.Point {
		return metric.Point{X: f.load(flagged), Y: of(missed)}
	}
	// Nothing more is caught until the next threshold is reached, so the curve is steps.
	steps := []metric.Point{point(0, costs.Frauds)}
	for _, cost := range costs.Curve {
		p := point(cost.Flagged, cost.Missed)
		steps = append(steps, metric.Point{X: p.X, Y: steps[len(steps)-1].Y}, p)
	}
	first := max(f.load(float64(costs.Frauds.Payments))/20, steps[1].X/2)
	x := logarithmic("flagged "+f.loadUnit()+", on a log scale", math.Pow(10, math.Floor(math.Log10(first))), f.load(costs.Rows))
	c := chart{Title: title, X: x.short(), Y: linear("", 0, 1.04*of(costs.Frauds), true).short()}
	c.line("", blue, steps...)
	for i, mode := range policy.Modes() {
		m := costs.Modes[mode]
		c.dots(modeShapes[i], string(mode), modeInks[i], point(m.Flagged(), m.Missed))
	}
	return c
}
