package feature

import (
	"math"
	"slices"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// Engine folds payments and labels, one at a time and in the order of their
// times, into the features of [Card]. It is not safe for concurrent use.
type Engine struct {
	groups []*group
	now    micros

	// Scratch that would otherwise be allocated for each payment.
	payment  payment
	readings readings
}

// NewEngine returns an engine with no history. A payment without a label counts
// as legitimate once it is labelDelay old, which must not be negative.
func NewEngine(labelDelay time.Duration) *Engine {
	e := &Engine{now: math.MinInt64}
	for i, w := range cardWindows {
		e.groupBy(w.by).add(w.aggregate(w, labelDelay), i)
	}
	return e
}

func (e *Engine) groupBy(by []field) *group {
	for _, g := range e.groups {
		if slices.Equal(g.by, by) {
			return g
		}
	}
	g := newGroup(by)
	e.groups = append(e.groups, g)
	return g
}

// Pay appends the payment's features to row, and adds the payment to the history.
// Each is finite or missing. seq must rise from each payment to the next. The
// windows take a late payment to be as recent as the latest before it.
func (e *Engine) Pay(row []float32, seq uint64, tx *fraud.Transaction) []float32 {
	e.now = max(e.now, tx.Time.UnixMicro())
	e.payment = payment{tx, seq, e.now}
	for _, g := range e.groups {
		g.pay(&e.payment, &e.readings)
	}
	for i := range cardValues {
		value := &cardValues[i]
		x := fraud.Narrow(value.formula(tx, &e.readings))
		for _, made := range value.Makes {
			if fraud.IsMissing(x) {
				row = append(row, fraud.Missing()) // processors differ in the NaN that they make
			} else {
				row = append(row, made.From(x))
			}
		}
	}
	return row
}

// Label tells later payments what became of the one that [Engine.Pay] was given
// as seq. It replaces any earlier label. Only [fraud.Fraudulent] is fraud.
func (e *Engine) Label(seq uint64, label fraud.Decision) {
	for _, g := range e.groups {
		for _, m := range g.members {
			m.label(seq, label)
		}
	}
}
