package training

import "github.com/fraudd/fraudd/core/scoring"

// Extent says how much data some rows are.
type Extent struct {
	// Frauds is 0 for a plain classifier.
	Rows, Frauds int
	// Period is zero, and Days too, for a table.
	Period scoring.Period
	Days   int
	// Simulated says that they look like the payments of fraudd's simulator.
	Simulated bool
}

// Extent describes one part of the split.
func (p *Plan) Extent(rows []int) Extent {
	return extentOf(rows, countClasses(rows, p.Labels), p.Schema.Classes.AboutFraud(), p.history)
}

func extentOf(rows, ofClass []int, aboutFraud bool, h *History) Extent {
	e := Extent{Rows: len(rows)}
	if aboutFraud {
		e.Frauds = ofClass[len(ofClass)-1]
	}
	if h != nil && len(rows) > 0 {
		e.Period, e.Days, e.Simulated = h.period(rows), h.Days(rows), h.simulated
	}
	return e
}
